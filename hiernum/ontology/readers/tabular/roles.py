"""Finding the header of a table of concepts, and each column's role: id, label, parent and so on."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from hiernum.errors import HiernumError
from hiernum.ontology.readers.shared import ColumnChoice
from hiernum.ontology.readers.tabular.paths import holds_paths
from hiernum.tables.cells import filled, holds_codes, holds_numbers, is_number, plain_name
from hiernum.tables.headers import check_first_row
from hiernum.tables.table import HeaderTest, Row, Table, has_names, show
from hiernum.text.folding import fold_name

log = logging.getLogger(__name__)

Columns = defaultdict[str, list[tuple[int, str]]]  # by role: each column's index and language
Chosen = list[tuple[str, str, str]]  # by the user: a role, its language, and a column's name or position

# How databases and spreadsheets write that there is no value.
PLACEHOLDERS = frozenset(["-", "null", "none", "nan", "na", "n/a", "#n/a", "\\n"])
NO_PARENT = PLACEHOLDERS | {"0", "0.0", "-1", "root"}

# The first pattern that fits a column's name gives its role. Each role's plainest name is its key.
_ROLES = {
    "parent": r"(?:parents?|broader|super ?class(?:es)?|sub ?class of|is ?a|hypernyms?|родител[ьи])(?: .*)?|"
    r"parentids?|skos broader|rdfs sub class of",
    "children": r"(?:children|narrower|sub ?classes|hyponyms?)(?: .*)?|child ids|skos narrower",
    "wholes": r"(?:is )?part of|holonyms?",
    "causes": r"caused by|results from",
    "effects": r"causes|leads to|results in",
    "synonyms": r"(?:\w+ )?(?:synonyms?|alias(?:es)?|alt(?:ernative)? ?(?:label|name|term)s?|"
    r"синонимы?)(?: \d+)?",
    "definition": r"(?:skos )?definitions?|def|description|gloss|определение|описание",
    "opposites": r"opposites?|antonyms?|антонимы?",
    "equivalents": r"equivalents",
    "obsolete": r"(?:is )?(?:obsolete|deprecated)",
    "language": r"lang|language|язык",
    "path": r"(?:\w+ )?path|breadcrumbs?|путь",
    "level": r"(?:level|tier|l|category|уровень) \d+|(?:sub ?)+category",
    "id": r"(?:(?!alt)\w+ )?(?:id|identifier|code|iri|uri|curie)|код|идентификатор",
    "label": r"(?:\w+ )?(?:label|name|term)|preflabel|title|concept|child|название|термин|понятие",
    "category": r"category|class|категория",
}
# The field of an entry that each kind of link fills, and whether it is the field of the concept named.
LINKS = {
    "parent": ("parents", False),
    "children": ("parents", True),
    "wholes": ("wholes", False),
    "causes": ("causes", False),
    "effects": ("causes", True),
    "opposites": ("opposites", False),
    "equivalents": ("equivalents", False),
}
NAME_THEM = "Name columns of other names with --columns id=A,label=B,parent=C (columns= in Python)."
_ROLE_NAMES = (
    "id, label, parent, synonyms, definition, children, part of, caused by, leads to, opposites, obsolete, "
    "equivalents, language, path and level"
)
_PATTERNS = {role: re.compile(names) for role, names in _ROLES.items()}
_LANGUAGE = re.compile(r"(.+) ((?!id|of|no)[a-z]{2})")


def _role(cell: str) -> tuple[str | None, str]:
    """Return the role that a column's name gives it, and its language if it is named like `label_ru`."""
    name = plain_name(cell)
    tagged = _LANGUAGE.fullmatch(name)
    for stem, language in ([tagged.groups()] if tagged else []) + [(name, "")]:
        for role, pattern in _PATTERNS.items():
            if pattern.fullmatch(stem):
                return role, language
    return None, ""


def parse_columns(choice: ColumnChoice) -> Chosen:
    """Parse the `columns` option. A role may come several times, and an empty column switches it off.

    >>> parse_columns("id=1, label_de=Name, kurz,parent=")
    [('id', '', '1'), ('label', 'de', 'Name, kurz'), ('parent', '', '')]
    """
    if not choice:
        return []
    if isinstance(choice, Mapping):
        items = [(k, one) for k, v in choice.items() for one in (v if isinstance(v, list | tuple) else [v])]
    elif isinstance(choice, str) and "=" in choice.partition(",")[0]:
        items = [item.partition("=")[::2] for item in re.split(r",(?=[^,=]*=)", choice.rstrip(", "))]
    else:
        raise HiernumError(f"Expected an ontology's columns as id=A,label=B,parent=C, not {choice!r}.")
    chosen = []
    for key, column in items:
        role, language = ("level", "") if plain_name(str(key)) == "level" else _role(str(key))
        if role is None or role == "category":
            raise HiernumError(f"A column cannot have the role {key!r}. Choose from {_ROLE_NAMES}.")
        chosen.append((role, language, "" if column is None else str(column).strip()))
    return chosen


def header_test(chosen: Chosen) -> HeaderTest:
    """Return a test that passes a row with the chosen columns' names, or one that `is_header` passes."""
    wanted = [column for _, _, column in chosen if column]
    return lambda row, below: has_names(row, wanted) or is_header(row, below)


def is_header(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row names two or more roles, or is the heading of a list of paths."""
    kinds = [kind for kind in map(_role, filled(row)) if kind[0]]
    roles = [role for role, _ in kinds]
    if len(filled(row)) == len(roles) == 1 and all(len(filled(other)) == 1 for other in below):
        return holds_paths(["".join(other) for other in below]) and not any(
            fold_name("".join(other)).startswith(fold_name("".join(row))) for other in below
        )
    return (len(set(kinds)) > 1 or roles.count("level") > 1) and not any(map(is_number, row))


def find_columns(table: Table, chosen: Chosen) -> Columns | None:
    """Give each column its role: the chosen one, or else that of its name. None if there are no concepts."""
    given: Columns = defaultdict(list)
    places = iter(table.locate_all([column for _, _, column in chosen if column]))
    for own, language, column in chosen:
        given[own] += [(next(places), language)] if column else []
    taken = {index for found in given.values() for index, _ in found}
    columns: Columns = defaultdict(list)
    for index, cell in enumerate(table.header or ()):
        role, language = _role(cell)
        # A file's path, or a count of levels, says nothing about the hierarchy.
        if index not in taken and (role != "path" or holds_paths(table.sample[index])):
            columns[role or "other"].append((index, language))
    columns |= given
    # Alone, a category is the concept. Beside levels or another name, it is what the concept is under.
    categories = columns.pop("category", [])
    if columns["level"]:
        columns["level"][:0] = categories
    elif not columns["label"]:
        columns["label"] = categories
    elif categories and not (columns["parent"] or columns["path"]):
        columns["path" if holds_paths(table.sample[categories[0][0]]) else "parent"] = categories[:1]
    for role in ("id", "label", "parent"):
        columns[role] = given.get(role, _plainest(table, columns[role], role))
    if not table.header and not chosen:
        _guess_roles(table, columns)
    if "parent" not in given and not any(
        columns[role] for role in (*LINKS, "path", "level") if role not in ("opposites", "equivalents")
    ):
        _guess_hierarchy(table, columns)
    linked = any(columns[role] for role in LINKS)
    listed = table.header and (columns["synonyms"] or columns["definition"] or not columns["other"])
    named = columns["id"] or columns["label"]
    is_ontology = columns["path"] or columns["level"] or (named and (linked or listed or chosen))
    if not is_ontology:
        return None
    check_first_row(table, suspect=_may_be_header(table, columns), advice=f" {NAME_THEM}")
    _report_unread(table, columns, given)
    return columns


def _may_be_header(table: Table, columns: Columns) -> bool:
    """Tell whether the first row has a role's name beside other words, or a parent that no row has."""
    if not table.may_have_header or len(first := filled(table.rows[0])) < 2:
        return False
    known = {
        fold_name(cell.strip())
        for index, _ in columns["id"] + columns["label"]
        for cell in table.column(index)
    }
    parents = [table.column(index) for index, _ in columns["parent"]]
    return any(_role(cell)[0] for cell in first) or any(
        fold_name(cell) not in known | NO_PARENT and column.count(cell) == 1
        for column in parents
        for cell in filled(column[:1])
    )


def _report_unread(table: Table, columns: Columns, given: Columns) -> None:
    """Name the columns that are not read, and refuse the table if its labels may be in one of them."""
    read = {index for role, found in columns.items() if role != "other" for index, _ in found}
    unread = [i for i in range(table.width) if i not in read and any(map(str.strip, table.column(i)))]
    names = [index for role in ("label", "path", "level") for index, _ in columns[role]]
    if columns["id"] and "label" not in given and _lacks_labels(table, columns["id"][0][0], names):
        texts = [i for i in unread if not holds_numbers(table.column(i))]
        if "definition" not in given:
            texts += [i for i, _ in columns["definition"] if _may_hold_labels(table, i, columns["id"][0][0])]
        if texts:
            own = table.name(columns["id"][0][0])
            likeliest = max(texts, key=lambda index: len(set(table.sample[index])))
            raise HiernumError(
                f"{table.origin} has few or no labels in a column called label, and they may be in "
                f"{show([table.name(index) for index in texts])}. Name their column, as in "
                f'--columns "label={table.name(likeliest)}" (columns= in Python), or give "label={own}" '
                "if the ids are the labels."
            )
    if unread and not is_own_table(table):
        log.warning(
            "%s: these columns are not read: %s. To read one, give its role, as in --columns "
            '"synonyms=%s" (columns= in Python).',
            *(table.origin, ", ".join(repr(table.name(index)) for index in unread), table.name(unread[0])),
        )


def _lacks_labels(table: Table, ids: int, names: list[int]) -> bool:
    """Tell whether most ids have nothing in any of the columns `names`."""
    own = table.column(ids)
    labelled = {
        one for index in names for one, cell in zip(own, table.column(index), strict=True) if cell.strip()
    }
    return 2 * len(labelled) < len(set(own))


def _may_hold_labels(table: Table, definitions: int, ids: int) -> bool:
    """Tell whether a column read as definitions may be the labels of codes.

    Letters alone make a code too, as in `ANIM`. So the ids count as names only if they are written as words
    are, and the other column is headed `definition` or holds sentences.
    """
    texts, own = filled(table.sample[definitions]), filled(table.sample[ids])
    are_words = not holds_codes(own) and 2 * sum(map(str.isupper, own)) < len(own)
    defines = "definition" in plain_name(table.name(definitions)) or all(text[-1] == "." for text in texts)
    return bool(texts) and not (are_words and defines)


def is_own_table(table: Table) -> bool:
    """Tell whether `hiernum inspect` wrote the table, with bars between values and cycles for equivalents."""
    return "numbers" in (table.header or ())


def _plainest(table: Table, found: list[tuple[int, str]], role: str) -> list[tuple[int, str]]:
    """Keep the best columns for a role: `id` over `external id`, and `parent id` over `parent name`."""
    names = {column: plain_name(table.name(column[0])).split() for column in found}
    if role == "parent":
        return [column for column in found if {"id", "ids", "code"} & set(names[column])] or found
    found = sorted(found, key=lambda column: (len(names[column]) - bool(column[1]), names[column] != [role]))
    languages = [language for _, language in found]
    return [column for place, column in enumerate(found) if column[1] not in languages[:place]]


def _guess_roles(table: Table, columns: Columns) -> None:
    """Give roles by position, without a header: id, label, parent, synonyms; label, parent; or id, path."""
    used = [(index, "") for index, column in enumerate(table.sample) if filled(column)]
    if len(used) > 2 or (len(used) == 2 and holds_codes(table.sample[used[0][0]])):
        columns["id"].append(used.pop(0))
    if used and not holds_paths(table.sample[used[0][0]]):
        columns["label"].append(used.pop(0))
    columns["other"], columns["synonyms"] = used[:1], used[1:2]


def _guess_hierarchy(table: Table, columns: Columns) -> None:
    """Take a column of unknown name for the hierarchy if it has paths, or mostly names other rows."""
    keys = [table.column(index) for index, _ in columns["id"] + columns["label"]]
    known = {cell.strip() for column in keys for cell in column}
    for column in columns["other"] or columns["label"]:
        cells = table.column(column[0])
        others = filled([cell for cell, *own in zip(cells, *keys, strict=True) if cell not in own])
        hits = sum(re.split("[|;]", cell)[0].strip() in known for cell in others)
        has_root = any(not cell.strip() or fold_name(cell) in NO_PARENT for cell in cells)
        if holds_paths(cells):
            columns["path"] = [column]
            columns["label"] = [label for label in columns["label"] if label != column]
        elif has_root and 2 * hits >= len(others) > 0:
            columns["parent"] = [column]
            if table.header:
                log.warning("%s: the parents are taken from column %r.", table.origin, table.name(column[0]))
        else:
            continue
        return
