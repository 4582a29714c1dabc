"""Ontologies typed as a table of id, label, parent and synonyms, or as a list of `A > B > C` paths."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from hiernum.errors import HiernumError
from hiernum.files import StrPath, read_bytes
from hiernum.ontology.draft import Draft
from hiernum.ontology.names import fold
from hiernum.ontology.readers.formats import FORMATS
from hiernum.tables.cells import filled, holds_codes, is_number, plain_name
from hiernum.tables.delimited import table_lines
from hiernum.tables.reading import open_table, text_of
from hiernum.tables.table import HEAD_ROWS, NoTableError, Row, Table

log = logging.getLogger(__name__)

_EXPECTED = f"hiernum reads {FORMATS}. A table's columns are id, label, parent and synonyms."

# The first pattern that fits a column's name gives its role. Each role's plainest name is its key.
_ROLES = {
    "parent": r"(?:parents?|broader|super ?class(?:es)?|sub ?class of|is ?a|hypernyms?|родител[ьи])(?: .*)?|"
    r"parentids?|skos broader|rdfs sub class of",
    "synonyms": r"(?:\w+ )?(?:synonyms?|alias(?:es)?|alt(?:ernative)? ?(?:label|name|term)s?|"
    r"синонимы?)(?: \d+)?",
    "definition": r"(?:skos )?definitions?|def|description|gloss|определение|описание",
    "opposites": r"opposites?|antonyms?|антонимы?",
    "obsolete": r"(?:is )?(?:obsolete|deprecated)",
    "language": r"lang|language|язык",
    "path": r"(?:\w+ )?path|breadcrumbs?|путь",
    "level": r"(?:level|tier|l|category|уровень) \d+|(?:sub ?)+category",
    "id": r"(?:(?!alt)\w+ )?(?:id|identifier|code|iri|uri|curie)|код|идентификатор",
    "label": r"(?:\w+ )?(?:label|name|term)|preflabel|title|concept|class|child|category|"
    r"название|термин|понятие",
}
_PATTERNS = {role: re.compile(names) for role, names in _ROLES.items()}
_LANGUAGE = re.compile(r"(.+) ((?!id|of|no)[a-z]{2})")
_NO_PARENT = frozenset(["0", "0.0", "-1", "-", "null", "none", "nan", "na", "n/a", "\\n", "root"])
_LISTED_ID = re.compile(r"\s*(\S*\d\S*)\s+[-:–]\s+(.*)")
_LEADING_CELL = re.compile(r'"|[^\s,;]*\d[^\s,;]*[,;]|.*\S\t+\S|\s*[\[{<]')
_TIGHT_ARROW = re.compile(r"[^\W\d] ?>[^\W\d]|[^\W\d]> [^\W\d]")
_MAX_STEPS = 200
_COMMA = re.compile(r",(?!\d)")

Columns = defaultdict[str, list[tuple[int, str]]]  # by role: each column's index and language


def read_table(path: StrPath) -> Draft:
    """This is also the last resort for a file of no known format."""
    try:
        table = _as_list(path) or open_table(path, _is_header, texts=True)
    except NoTableError as error:
        raise HiernumError(f"{error} {_EXPECTED}") from error
    if not table.rows:
        raise HiernumError(f"{path} has no concepts. {_EXPECTED}")
    columns = _find_columns(table)
    reader = _Reader(table, columns)
    reader.read_concepts()
    reader.read_names()
    reader.read_links("parent", "parents")
    reader.read_links("opposites", "opposites")
    return reader.draft


def _as_list(path: StrPath) -> Table | None:
    """A plain list of paths, in which a comma is part of a name."""
    lines = table_lines(text_of(read_bytes(path), path) or "")
    table = Table(str(path), list(zip(lines)), range(1, len(lines) + 1), header=("path",))
    table = table.keep([line.strip() and not line.startswith("#") for line in lines])
    head = [line for (line,) in table.rows[:HEAD_ROWS]]
    if (
        not table.rows
        or not _holds_paths(table.sample[0])
        or 2 * sum(bool(_LEADING_CELL.match(line)) for line in head) > len(head)
        or any(line.startswith('"') and line.endswith('"') for line in head)
        or any(
            _is_header(tuple(re.split(r"[,;|\t]", line)), table.rows[1:5]) for line in head if ">" not in line
        )
    ):
        return None
    return _below_title(table)


def _below_title(table: Table) -> Table:
    """A title is above no other line, and either lacks the id that they have or stands apart."""
    if len(table.rows) < 2:
        return table
    (first,), (second,) = table.rows[:2]
    if (
        ">" in first
        or _LISTED_ID.fullmatch(first)
        or any(row.startswith(first.strip()) for (row,) in table.rows[1:])
    ):
        return table
    if _LISTED_ID.fullmatch(second) or table.lines[1] > table.lines[0] + 1:
        table.report_title(0)
        return table.start_at(1, table.header)
    return table


def _holds_paths(column: Sequence[str]) -> bool:
    paths = sum(">" in cell and "<" not in cell for cell in column)
    return 4 * paths >= len(filled(column)) > 0


def _role(cell: str) -> tuple[str | None, str]:
    """A column's role, and its language if it is named like `label_ru`."""
    name = plain_name(cell)
    tagged = _LANGUAGE.fullmatch(name)
    for stem, language in ([tagged.groups()] if tagged else []) + [(name, "")]:
        for role, pattern in _PATTERNS.items():
            if pattern.fullmatch(stem):
                return role, language
    return None, ""


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    roles = [role for cell in filled(row) if (role := _role(cell)[0])]
    if len(filled(row)) == len(roles) == 1 and all(len(filled(other)) == 1 for other in below):
        return _holds_paths(["".join(other) for other in below]) and not any(
            fold("".join(other)).startswith(fold("".join(row))) for other in below
        )
    return (len(set(roles)) > 1 or roles.count("level") > 1) and not any(map(is_number, row))


def _find_columns(table: Table) -> Columns:
    columns: Columns = defaultdict(list)
    for index, cell in enumerate(table.header or ()):
        role, language = _role(cell)
        # A file's path, or a count of levels, says nothing about the hierarchy.
        if role != "path" or _holds_paths(table.sample[index]):
            columns[role or "other"].append((index, language))
    if columns["level"]:
        tops = [c for c in columns["label"] if plain_name(table.name(c[0])) == "category"]
        columns["level"], columns["label"] = (
            tops + columns["level"],
            [c for c in columns["label"] if c not in tops],
        )
    for role in ("id", "label", "parent"):
        columns[role] = _plainest(table, columns[role], role)
    if not table.header:
        _guess_roles(table, columns)
    if not (columns["parent"] or columns["path"] or columns["level"]):
        _guess_hierarchy(table, columns)
    named = columns["id"] or columns["label"]
    listed = table.header and named and (columns["synonyms"] or columns["definition"] or not columns["other"])
    if not (columns["path"] or columns["level"] or (named and columns["parent"]) or listed):
        raise HiernumError(
            f"{table.origin} is not an ontology in a known form. {table.describe()}. {_EXPECTED}"
        )
    return columns


def _plainest(table: Table, found: list[tuple[int, str]], role: str) -> list[tuple[int, str]]:
    """Of `id` and `external id`, or of `parent id` and `parent name`, only the first says what is needed."""
    names = {column: plain_name(table.name(column[0])).split() for column in found}
    if role == "parent":
        return [column for column in found if {"id", "ids", "code"} & set(names[column])] or found
    found = sorted(found, key=lambda column: (len(names[column]) - bool(column[1]), names[column] != [role]))
    languages = [language for _, language in found]
    return [column for place, column in enumerate(found) if column[1] not in languages[:place]]


def _guess_roles(table: Table, columns: Columns) -> None:
    """With no header, the order is id, label, parent, synonyms; or label, parent; or id, path."""
    used = [(index, "") for index, column in enumerate(table.sample) if filled(column)]
    if len(used) > 2 or (len(used) == 2 and holds_codes(table.sample[used[0][0]])):
        columns["id"].append(used.pop(0))
    if used and not _holds_paths(table.sample[used[0][0]]):
        columns["label"].append(used.pop(0))
    columns["other"], columns["synonyms"] = used[:1], used[1:2]


def _guess_hierarchy(table: Table, columns: Columns) -> None:
    """A column of another name holds the hierarchy if it has paths, or mostly names other rows."""
    keys = [table.column(index) for index, _ in columns["id"] + columns["label"]]
    known = {cell.strip() for column in keys for cell in column}
    for column in columns["other"] or columns["label"]:
        cells = table.column(column[0])
        others = filled([cell for cell, *own in zip(cells, *keys, strict=True) if cell not in own])
        hits = sum(re.split("[|;]", cell)[0].strip() in known for cell in others)
        has_root = any(not cell.strip() or fold(cell) in _NO_PARENT for cell in cells)
        if _holds_paths(cells):
            columns["path"] = [column]
            columns["label"] = [label for label in columns["label"] if label != column]
        elif has_root and 2 * hits >= len(others) > 0:
            columns["parent"] = [column]
        else:
            continue
        return


class _Reader:
    """Fills a draft, column by column."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self.columns, self.draft = table, columns, Draft()
        self.ids: list[str] = []  # of each row
        self.by_label: defaultdict[str, set[str]] = defaultdict(set)
        self.languages = self._first("language")

    def _first(self, role: str) -> list[str]:
        if not self.columns[role]:
            return [""] * len(self.table.rows)
        return [cell.strip() for cell in self.table.column(self.columns[role][0][0])]

    def _cells(self, role: str) -> Iterator[tuple[int, str, str]]:
        """The row, text and language of each filled cell."""
        for index, language in self.columns[role]:
            for row, cell in enumerate(self.table.column(index)):
                if cell and (text := cell.strip()):
                    yield row, text, language or self.languages[row]

    def read_concepts(self) -> None:
        ids, labels = self._first("id"), self._first("label")
        if self.columns["level"] or (self.columns["path"] and not self.columns["parent"]):
            self._read_paths(ids, labels)
            return
        by_label = (
            {fold(label): own for own, label in zip(ids, labels, strict=True) if own} if "" in ids else {}
        )
        for row, (own, label) in enumerate(zip(ids, labels, strict=True)):
            if not (own or label or row):
                raise HiernumError(f"{self.table.where(row)} has neither an id nor a label. Give it one.")
            # A row with neither goes on with the concept above, as under merged cells.
            self.ids.append(own or (by_label.setdefault(fold(label), label) if label else self.ids[-1]))
            self.draft.entries[self.ids[-1]]

    def _read_paths(self, ids: list[str], labels: list[str]) -> None:
        paths = self._levels() if self.columns["level"] else self._split_paths(ids)
        if self.columns["label"]:
            # Beside a label, the path may end at the concept or at its parent.
            paths = [
                p if not n or (p and fold(p[-1]) == fold(n)) else [*p, n]
                for p, n in zip(paths, labels, strict=True)
            ]
        given: dict[str, str] = {}
        for row, (own, path) in enumerate(zip(ids, paths, strict=True)):
            if not path or not all(path) or len(path) > _MAX_STEPS:
                raise HiernumError(
                    f"{self.table.where(row)}: expected 1 to {_MAX_STEPS} names from the top down, "
                    f"with none left empty, not {' > '.join(path)!r:.100}. Correct the row."
                )
            if own:
                given.setdefault(" > ".join(path).casefold(), own)
        seen = set()
        for row, (own, path) in enumerate(zip(ids, paths, strict=True)):
            self.ids.append(child := own or given.setdefault((whole := " > ".join(path)).casefold(), whole))
            for depth in range(len(path), 0, -1):
                self._label(row, child, path[depth - 1], "")
                if depth == 1:
                    break
                parent = given.setdefault((above := " > ".join(path[: depth - 1])).casefold(), above)
                self.draft.entries[child].parents.append(parent)
                if above in seen:
                    break
                seen.add(above)
                child = parent

    def _split_paths(self, ids: list[str]) -> list[list[str]]:
        """Each row's names from the top down. An id before the path, as in `12 - A > B`, goes into `ids`."""
        cells = self._first("path")
        listed = [_LISTED_ID.fullmatch(cell) for cell in cells]
        if not self.columns["id"] and 2 * sum(map(bool, listed)) > len(cells):
            for row, match in enumerate(listed):
                if not match:
                    raise HiernumError(
                        f"{self.table.where(row)}: expected `id - A > B` as on other lines, not "
                        f"{cells[row]!r:.100}. Add the id, or start the line with # if it is a note."
                    )
                ids[row], cells[row] = match.groups()
        arrow = (
            " > "
            if any(" > " in cell for cell in cells) and not any(map(_TIGHT_ARROW.search, cells))
            else ">"
        )
        return [
            [name.strip() for name in f"{cell} ".removesuffix(" > ").split(arrow)] if cell else []
            for cell in cells
        ]

    def _levels(self) -> list[list[str]]:
        """A level left blank before a filled one repeats the row above, as in an indented sheet."""
        paths: list[list[str]] = []
        for cells in zip(*(self.table.column(index) for index, _ in self.columns["level"]), strict=True):
            names = [cell.strip() for cell in cells]
            while names and not names[-1]:
                names.pop()
            indent = next((depth for depth, name in enumerate(names) if name), 0)
            above = paths[-1][:indent] if paths else []
            paths.append(above + names[len(above) :])
        return paths

    def _label(self, row: int, own: str, text: str, language: str) -> None:
        labels = self.draft.entries[own].labels
        for other, tag in labels:
            if tag == language and fold(other) == fold(text):
                return
            if tag == language:
                raise HiernumError(
                    f"{self.table.where(row)}: the id {own!r} is labelled {text!r} here and {other!r} above. "
                    "Give each concept its own id, and put further names in a column called synonyms."
                )
        labels.append((text, language))
        self.by_label[fold(text)].add(own)

    def read_names(self) -> None:
        entries = self.draft.entries
        for row, text, language in self._cells("label"):
            self._label(row, self.ids[row], text, language)
        split = self._synonym_splitter()
        for row, text, language in self._cells("synonyms"):
            entries[self.ids[row]].synonyms += [(name, language) for name in filled(split(text))]
        for row, text, language in self._cells("definition"):
            entries[self.ids[row]].definitions.append((text, language))
        for row, text, _ in self._cells("obsolete"):
            entries[self.ids[row]].obsolete = fold(text) in ("true", "yes", "y", "x", "1", "да")

    def _synonym_splitter(self) -> Callable[[str], list[str]]:
        """One mark separates names in a whole table: a bar if it has any, else a semicolon, else a comma."""
        texts = "".join(text for role in ("synonyms", "parent") for _, text, _ in self._cells(role))
        # A table with a column of numbers was written by `hiernum inspect`, which uses bars.
        if "|" in texts or "numbers" in (self.table.header or ()):
            return re.compile(r"[|\n]").split
        names = [plain_name(self.table.name(index)) for index, _ in self.columns["synonyms"]]
        if ";" in texts or all(re.search(r"(?:synonym|alias|label|name|term|синоним)\b", n) for n in names):
            return re.compile(r"[;\n]").split
        label = next((text for _, text, _ in self._cells("label") if _COMMA.search(text)), None)
        for row, text, _ in self._cells("synonyms") if label else ():
            if _COMMA.search(text):
                raise HiernumError(
                    f"{self.table.where(row)}: {text!r} may be several synonyms, or one name with a comma "
                    f"like the label {label!r}. Put | between synonyms, or after a single one."
                )
        return re.compile(rf"{_COMMA.pattern}|\n").split

    def read_links(self, role: str, field: str) -> None:
        entries, unknown = self.draft.entries, []
        # A spreadsheet turns 01 into 1, and a data frame turns 1 into 1.0.
        for own in entries:
            if own.isdecimal():
                self.by_label[own.lstrip("0")].add(own)
        for row, text, _ in self._cells(role):
            for name in self._split_links(text):
                found = self._find(name)
                if len(found) > 1:
                    found -= {self.ids[row]}
                if len(found) > 1:
                    raise HiernumError(
                        f"{self.table.where(row)}: {name!r} names several concepts "
                        f"({', '.join(sorted(found)[:5])}). Write the id of the one that is meant."
                    )
                if not found and fold(name) not in _NO_PARENT:
                    unknown.append((row, name))
                    found = {name}
                    if ":" not in name:
                        self._label(row, name, name, "")
                getattr(entries[self.ids[row]], field).extend(found)
        if unknown:
            log.warning(
                "%s: %r has no row of its own, and is taken for a concept at the top (such links: %d).",
                *(self.table.where(unknown[0][0]), unknown[0][1], len(unknown)),
            )

    def _split_links(self, text: str) -> list[str]:
        """A mark separates links unless it is part of a known name."""
        if self._find(text):
            return [text]
        if len(parts := re.split(r"[|\n]" if "|" in text else r"[;\n]", text)) > 1:
            return filled(parts)
        if any(map(self._find, parts := filled(text.split(",")))):
            return parts
        return text.split() if all(part in self.draft.entries for part in text.split()) else [text]

    def _find(self, name: str) -> set[str]:
        if name in self.draft.entries:
            return {name}
        whole = name.removesuffix(".0").lstrip("0")
        return set(
            self.by_label.get(fold(name)) or (self.by_label.get(whole) if whole.isdecimal() else None) or ()
        )
