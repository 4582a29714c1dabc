"""Finding the header of a table of pairs, and the columns of its two texts and its score."""

import logging
import re
from collections.abc import Sequence
from itertools import pairwise

from hiernum.errors import HiernumError
from hiernum.tables import cells
from hiernum.tables.cells import filled, plain_name
from hiernum.tables.table import Row, Table, transpose

log = logging.getLogger(__name__)

NAME_THEM = "Name the columns with --columns A,B,SCORE (columns= in Python), by name or by position from 1."

_TEXT = re.compile(
    r"(?:sentence|sent|s|text|t|word|w|term|phrase|question|q|string|query|title|name|label|concept|entity|"
    r"item|object|doc|document|предложение|текст|слово|термин|фраза)?"
)
_SIDES = [("1", "2"), ("a", "b"), ("0", "1"), ("left", "right"), ("first", "second"), ("x", "y"), ("а", "б")]
_PARTNERS = [
    ("premise", "hypothesis"),
    ("anchor", "positive"),
    ("query", "positive"),
    ("query", "pos"),
    ("anchor", "target"),
    ("source", "target"),
    ("question", "answer"),
    *(("query", other) for other in ("document", "passage", "answer", "response", "text")),
    ("text", "text pair"),
]
_EVERYDAY = {("left", "right"), ("first", "second"), ("question", "answer")}
# The surest names first. A `label` is often a class, and a `mean` need not be the mean score.
_SCORE_NAMES = [
    re.compile(r"(?:score|similarity|sim|relatedness|sim ?lex|оценка|сходство|близость)s?(?: \d+)?"),
    re.compile(r"(?:.* )?(?:score|similarity|sim|relatedness|rating|оценка)|(?:score|similarity|human)\b.*"),
    re.compile(
        r"(?:gold )?labels?|gold|mean|average|value|target|y|relevance|is duplicate|quality|балл|метка"
    ),
]
_FAILED_SCORE = re.compile(r"\W*(?:n/?a|nan|null|none|inf|tbd|\d.*)?\W*|#.*[!?]", re.IGNORECASE)


def is_pair_header(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row is a header. It takes known names, so a first row with a bad score is reported."""
    names = [plain_name(cell) for cell in row]
    partners = _partners(names, any_stem=False)
    if is_everyday_pair(row) and not cells.holds_phrases([cell for other in below for cell in filled(other)]):
        return False
    if any(map(cells.is_number, row)):
        # Raters' columns may be numbered, beside the one that holds their mean.
        return bool(partners) and any(_score_rank(cell) in (0, 1) for cell in row)
    if partners and any(not name.isalpha() for name in (names[i] for i in partners[0])):
        return True
    over_numbers = [
        cell for cell, column in zip(row, transpose(below), strict=False) if cells.holds_numbers(column)
    ]
    failed = over_numbers and all(map(_FAILED_SCORE.fullmatch, over_numbers))
    if len(filled(row)) < 2 or (failed and row[0].strip()):
        return False
    return bool(
        partners
        or (over_numbers and _partners(names, any_stem=True))
        or (len(filled(row)) > 2 and any(_score_rank(cell) is not None for cell in over_numbers))
        or (len(filled(row)) > 2 and any(cells.is_id_name(cell) for cell in filled(over_numbers)))
    )


def is_everyday_pair(row: Row) -> bool:
    """Tell whether the row is two names of columns that a list of word pairs may hold as well."""
    return tuple(map(plain_name, filled(row))) in _EVERYDAY


def _partners(names: list[str], *, any_stem: bool) -> list[tuple[int, int]]:
    """Return the pairs of columns whose names go together, such as `text a` and `text b`.

    With `any_stem`, the shared part of the names need not be a known word for a text.
    """
    wanted = list(_PARTNERS)
    for name in names:
        words = name.split()
        for one, other in _SIDES:
            if words[-1:] == [one]:
                stem, partner = words[:-1], [*words[:-1], other]
            elif words[:1] == [one]:
                stem, partner = words[1:], [other, *words[1:]]
            else:
                continue
            if any_stem or _TEXT.fullmatch(" ".join(stem)):
                wanted.append((name, " ".join(partner)))
    return [
        (i, j)
        for one, other in wanted
        if one in names and other in names
        for i, name in enumerate(names)
        for j, partner in enumerate(names)
        if (name, partner) == (one, other)
    ]


def _score_rank(cell: str) -> int | None:
    """Return how surely a name means the score, 0 being the surest, or None if it does not."""
    return next((rank for rank, name in enumerate(_SCORE_NAMES) if name.fullmatch(plain_name(cell))), None)


def find_texts(table: Table) -> tuple[int, int]:
    """Return the indices of the two columns of text, found by name or else by content."""
    names = [plain_name(cell) for cell in table.header or ()]
    ids = {i for i, name in enumerate(names) if name and cells.is_id_name(name)}
    for any_stem in (False, True):
        found = [pair for pair in _partners(names, any_stem=any_stem) if not ids & set(pair)]
        if len(found) > 1:
            found = [pair for pair in found if all(cells.holds_texts(table.sample[i]) for i in pair)]
        if len(found) == 1:
            return found[0]
    texts = [i for i, column in enumerate(table.sample) if i not in ids and cells.holds_texts(column)]
    if len(texts) > 2:
        words = [i for i in texts if not cells.holds_codes(table.sample[i])]
        alike = len({cells.holds_phrases(table.sample[i]) for i in words}) == 1
        if len(words) == 2 and alike and words[1] == words[0] + 1:
            texts = words
    if len(texts) == 2:
        return texts[0], texts[1]
    if table.unit == "item" and not names and table.width in (2, 3) and texts in ([], [0], [1], [0, 1, 2]):
        return 0, 1  # A tuple is (text, text, score) even where a text is empty or a number.
    if table.width < 2:
        raise HiernumError(
            f"{table.origin} has one column, and a pair needs two texts. {table.describe()}. "
            "Put a tab or a comma between the texts."
        )
    raise HiernumError(
        f"{table.origin}: expected two columns of text and found {len(texts)}. "
        f"{table.describe()}. {NAME_THEM}"
    )


def find_score(table: Table, texts: Sequence[int], *, required: bool) -> int | None:
    """Return the index of the column of scores, or None if there is none and it is not `required`."""
    others = [i for i in range(table.width) if i not in texts]
    numeric = [i for i in others if cells.holds_numbers(table.sample[i])]
    ranks = {i: rank for i in others if table.header and (rank := _score_rank(table.header[i])) is not None}
    # A column called `score` is the score whatever it holds, so that its bad values get reported.
    named = [i for i in ranks if i in numeric or (ranks[i] == 0 and filled(table.sample[i]))]
    found = [i for i in named if ranks[i] == min(ranks[j] for j in named)]
    if not ranks:
        found = _unnamed_scores(table, numeric, texts)
    if len(found) > 1:
        raise HiernumError(
            f"{table.origin}: the score could be column {' or '.join(repr(table.name(i)) for i in found)}. "
            f"{table.describe()}. {NAME_THEM}"
        )
    if found or not required:
        return found[0] if found else None
    if ranks or (others == [2] and not table.header):
        return min(ranks, key=ranks.__getitem__, default=2)
    raise HiernumError(f"{table.origin} has no column of scores. {table.describe()}. Add one. {NAME_THEM}")


def _unnamed_scores(table: Table, numeric: list[int], texts: Sequence[int]) -> list[int]:
    """Return the columns of numbers that are not ids, years or row numbers."""
    if table.header:
        numeric = [i for i in numeric if not cells.is_id_name(table.header[i]) or (not table.header[i] and i)]
    found = [i for i in numeric if not _holds_ids(table.sample[i], leading=i < min(texts))]
    if not found and not table.header and numeric[-1:] == [max(texts) + 1]:
        return numeric[-1:]
    if len(found) == 1 and table.header:
        log.warning("%s: the scores are taken from column %r.", table.origin, table.name(found[0]))
    return found


def _holds_ids(column: Row, *, leading: bool) -> bool:
    """Tell whether a column's numbers look like ids. A `leading` column stands before the texts."""
    numbers = [cell for cell in filled(column) if cells.is_number(cell)]
    if not all(cell.isdecimal() and len(cell) < 100 for cell in numbers):
        return False
    values = list(map(int, numbers))
    padded = any(len(cell) > 1 and cell[0] == "0" for cell in numbers)
    rising = all(a < b for a, b in pairwise(values)) and (leading or len(values) > 5)
    scattered = leading and len(values) > 10 and len(set(values)) == len(values)
    return padded or rising or scattered or max(values) >= 1000
