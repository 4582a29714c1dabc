"""Finding the links that a further column of a table rejects, and refusing one that cannot be understood."""

import re
from collections import Counter
from collections.abc import Callable

from hiernum.errors import HiernumError
from hiernum.tables.cells import filled, holds_numbers, plain_name, to_number
from hiernum.tables.table import Table, show

_SAME = (
    r"==?|≡|<=?>|(?:.*[:#/])?(?:same ?(?:as)?|eq|equals?|equiv(?:alent|alence)?(?: ?(?:class|property|to))?|"
    r"identical|match|exact[ _-]?(?:match)?)>?"
)
_NOT_SAME = r"[<>]=?|!=|≠|(?:.*[:#])?(?:(?:broad|narrow|close|related)[ _-]?match|subclassof|differentfrom)>?"
_YES = r"y(?:es)?|true|ok|correct|right|(?:accept|approv|confirm)(?:e|ed)?|да|верно|[+✓✔]"
_NO = r"no?|false|wrong|incorrect|reject(?:ed)?|no[nt]?[ _-]?(?:a )?match|нет|неверно|[✗✘]"
_REMARK = r"(?:(?:[.,;:!]| [-–—(]).*)?"  # as in "No, another animal"
SAME = re.compile(rf"{_SAME}|(?:{_YES}){_REMARK}", re.IGNORECASE)
NOT_SAME = re.compile(_NOT_SAME, re.IGNORECASE)
_REJECTS = re.compile(rf"{_NOT_SAME}|(?:{_NO}){_REMARK}", re.IGNORECASE)

# Names of columns. In the first kind, `yes` marks the rows that are no links.
_DENYING = re.compile(
    r"(?:is )?(?:wrong|incorrect|reject|exclude|ignore|skip|delete|error|false|not\b|negat).*"
)
_CONFIDENCE = re.compile(r"(?:.* )?(?:confidence|conf|score|measure|probability|similarity|weight)")
_OF_AN_ENTITY = re.compile(
    r"(?:subject|object|left|right|source|target|predicate) (?:label|name|id|type|category|source|match).*"
)
# SSSOM's other columns, and their like.
_DESCRIPTIVE = re.compile(
    r"(?:.* )?(?:id|name|note|comment|description|date|author|reviewer|by|source|version|tool|provider|"
    r"justification|cardinality|license|title|preprocessing|string|rule|other|also)s?|"
    r"(?:author|creator|reviewer) label|similarity measure|curation rule text|issue tracker(?: item)?"
)


def rejected_rows(links: Table, index: int, is_entity: Callable[[str], bool]) -> set[int]:
    """Return the rows that a column does not confirm. Refuse it if it may hold verdicts in unknown words.

    Args:
        links: A table with a link in every row.
        index: A column other than those of the two ids.
        is_entity: Tells whether a cell is the name of an entity.
    """
    name = plain_name("".join((links.header or ())[index : index + 1]))
    if _OF_AN_ENTITY.fullmatch(name):
        return set()
    cells = [cell.strip() for cell in links.column(index)]
    values = {number for number in map(to_number, cells) if number is not None}
    is_numeric = holds_numbers(cells) and bool(values)
    is_descriptive = bool(_DESCRIPTIVE.fullmatch(name))
    is_fraction = is_numeric and all(abs(value) <= 1 for value in values)
    if is_numeric and not is_descriptive:
        signs = [
            cell if (number := to_number(cell)) is None else "yes" if number > 0 else "no" for cell in cells
        ]
        if _CONFIDENCE.fullmatch(name) or (not name and is_fraction and not values <= {-1, 0, 1}):
            return {row for row, sign in enumerate(signs) if _REJECTS.fullmatch(sign)}
        if values <= {-1, 0, 1}:
            cells = signs
    yes, no = ({row for row, cell in enumerate(cells) if word.fullmatch(cell)} for word in (SAME, _REJECTS))
    if _DENYING.fullmatch(name):
        return {row for row, cell in enumerate(cells) if cell} - no
    if yes and 2 * (len(yes) + len(no)) > len(filled(cells)):
        return set(range(len(cells))) - yes
    rest = [cell for row, cell in enumerate(cells) if row not in no]
    if is_descriptive or not any(rest):
        return no
    if min(values) <= 0 if is_fraction else _are_categories(rest) and not all(map(is_entity, filled(rest))):
        raise HiernumError(
            f"{links.origin}: column {links.name(index)!r} may say which links are right, in terms that "
            f"hiernum does not know: {show(list(dict.fromkeys(cells))[:4])}. If it does, write yes or no in "
            "each of its cells. If not, delete the column or head it `note`."
        )
    return no


def _are_categories(cells: list[str]) -> bool:
    """Tell whether the cells sort their rows into a few groups, as verdicts do. A blank is a value too."""
    counts = Counter(cell.casefold() for cell in cells)
    are_remarks = len(counts) == len(cells) > 2 and any(" " in cell for cell in cells)
    return len(counts) > 1 and not are_remarks and 2 * sum(n for _, n in counts.most_common(3)) > len(cells)
