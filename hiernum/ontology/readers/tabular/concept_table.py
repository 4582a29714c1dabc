"""Ontologies typed as a table of id, label, parent and synonyms, or as a list of `A > B > C` paths."""

import logging
import re
from ast import literal_eval
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from hiernum.common.files import StrPath, read_bytes
from hiernum.errors import HiernumError
from hiernum.ontology.build import TRIVIAL
from hiernum.ontology.draft import Draft
from hiernum.ontology.readers.shared import FORMATS, ColumnChoice, refuse_columns
from hiernum.ontology.readers.tabular.dictionary import is_dictionary, read_dictionary
from hiernum.ontology.readers.tabular.paths import as_list, join_levels, split_ids, split_paths
from hiernum.ontology.readers.tabular.roles import (
    LINKS,
    NAME_THEM,
    NO_PARENT,
    PLACEHOLDERS,
    Columns,
    find_columns,
    header_test,
    is_header,
    is_own_table,
    parse_columns,
)
from hiernum.ontology.readers.tabular.typos import misspelt_names, near_names
from hiernum.tables.cells import TOTAL, filled
from hiernum.tables.reading import parse_table, text_of
from hiernum.tables.table import NoTableError, Table
from hiernum.text.folding import fold_name

log = logging.getLogger(__name__)

MAX_STEPS = 200  # in a path
_MANY_WITHOUT_ROWS = 10
_EXPECTED = f"hiernum reads {FORMATS}. A table's columns are id, label, parent and synonyms."
_CODE = re.compile(r"(?=.*\d)[\w.+-]+|#.*[!?]")  # or an error of a spreadsheet
_BAR = re.compile(r"[|\n]")
_SEMICOLON = re.compile(r";(?![^;()]{0,20}(?:;[^;()]{0,20}){0,3}\))|\n")  # but not the one in t(9;22)
_ESCAPE = r"\\(?:[\\'\"nrt]|u[0-9a-f]{4})"
_ITEM = rf"'(?:[^'\\\n\r\0]|{_ESCAPE})*+'|\"(?:[^\"\\\n\r\0]|{_ESCAPE})*+\"|0|[1-9][0-9]{{0,17}}+"
_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM})(?:[,\s]++|(?=\])))*+\]")


def read_table(path: StrPath, choice: ColumnChoice = None, data: bytes | None = None) -> Draft:
    """Read a table of concepts, from `data` if given. It is the last resort for a file of no known format."""
    chosen = parse_columns(choice)
    data = read_bytes(path) if data is None else data
    try:
        text = text_of(data, path)
        if is_dictionary(text or ""):
            refuse_columns(path, choice)
            return read_dictionary(text or "", str(path))
        listed = None if chosen else as_list(text or "", str(path), is_header)
        table = listed or parse_table(data, text, path, header_test(chosen), texts=not chosen)
    except NoTableError as error:
        raise HiernumError(f"{error} {_EXPECTED}") from error
    if not table.rows:
        raise HiernumError(f"{path} has no concepts. {_EXPECTED}")
    if (columns := find_columns(table, chosen)) is None:
        raise HiernumError(
            f"{table.origin} is not an ontology in a known form. {table.describe()}. {_EXPECTED} {NAME_THEM}"
        )
    reader = _ConceptTableReader(table, columns)
    reader.read_concepts()
    reader.read_names()
    reader.read_links()
    return reader.draft


def _written_list(text: str) -> list[str] | None:
    """Parse a cell such as `['a', 'b']`, which is how a data frame saves a list. Return None for others."""
    if not _LIST.fullmatch(text):
        return None
    return filled([str(literal_eval(item)) for item in re.findall(_ITEM, text)])


def _loose_id(text: str) -> str:
    """Normalise an id: a spreadsheet turns 01 into 1, a data frame 1 into 1.0, and people vary the case."""
    whole = fold_name(text).removesuffix(".0")
    return whole.lstrip("0") if whole.isdecimal() else fold_name(text)


class _ConceptTableReader:
    """Fills a draft, column by column."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self.columns, self.draft = table, columns, Draft(cut_cycles=not is_own_table(table))
        self.ids: list[str] = []  # of each row
        self.by_label: defaultdict[str, set[str]] = defaultdict(set)
        self.by_loose_id: dict[str, set[str]] = {}
        self.languages = self._first("language")

    def _first(self, role: str) -> list[str]:
        """Return the cells of the first column with this role, or blanks if there is none."""
        if not self.columns[role]:
            return [""] * len(self.table.rows)
        return [cell.strip() for cell in self.table.column(self.columns[role][0][0])]

    def _cells(self, role: str) -> Iterator[tuple[int, str, str]]:
        """Yield the row, text and language of each filled cell in the columns with this role."""
        for index, language in self.columns[role]:
            for row, cell in enumerate(self.table.column(index)):
                if cell and (text := cell.strip()):
                    yield row, text, language or self.languages[row]

    def _values(self, role: str) -> list[tuple[int, str, str]]:
        """Return `_cells` without placeholders. `NA` is a name in one row, and a missing value in several."""
        cells = list(self._cells(role))
        counts = Counter(text for _, text, _ in cells if text.lower() in PLACEHOLDERS)
        missing = {text for text, count in counts.items() if count > 1 or not text.isalpha()}
        return [cell for cell in cells if cell[1] not in missing]

    def read_concepts(self) -> None:
        """Give each row an id, and each id an entry."""
        ids, labels = self._first("id"), self._first("label")
        if self.columns["level"] or (self.columns["path"] and not self.columns["parent"]):
            self._read_paths(ids, labels)
            return
        if len(ids) > 1 and all(labels[:-1]) and not labels[-1] and TOTAL.fullmatch(ids[-1]):
            raise HiernumError(
                f"{self.table.where(-1)} is a total, not a concept. Delete it, or give it a label."
            )
        by_label = (
            {fold_name(label): own for own, label in zip(ids, labels, strict=True) if own}
            if "" in ids
            else {}
        )
        for row, (own, label) in enumerate(zip(ids, labels, strict=True)):
            if not (own or label or row):
                raise HiernumError(f"{self.table.where(row)} has neither an id nor a label. Give it one.")
            # A row with neither goes on with the concept above, as under merged cells.
            self.ids.append(own or (by_label.setdefault(fold_name(label), label) if label else self.ids[-1]))
            self.draft.entries[self.ids[-1]]

    def _read_paths(self, ids: list[str], labels: list[str]) -> None:
        """Make a concept of each step of each row's path, under the step before it."""
        if self.columns["level"]:
            paths = join_levels([self.table.column(index) for index, _ in self.columns["level"]])
        else:
            cells = self._first("path")
            ids, cells = (ids, cells) if self.columns["id"] else split_ids(self.table, cells)
            paths = split_paths(cells)
        if self.columns["label"]:
            # Beside a label, the path may end at the concept or at its parent.
            paths = [
                p if not n or (p and fold_name(p[-1]) == fold_name(n)) else [*p, n]
                for p, n in zip(paths, labels, strict=True)
            ]
        given: dict[str, str] = {}
        for row, (own, path) in enumerate(zip(ids, paths, strict=True)):
            if not path or not all(path) or len(path) > MAX_STEPS:
                raise HiernumError(
                    f"{self.table.where(row)}: expected 1 to {MAX_STEPS} names from the top down, "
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

    def _label(self, row: int, own: str, text: str, language: str) -> None:
        """Label the concept `own`. Refuse a second, different label in one language."""
        labels = self.draft.entries[own].labels
        for other, tag in labels:
            if tag == language and fold_name(other) == fold_name(text):
                return
            if tag == language:
                raise HiernumError(
                    f"{self.table.where(row)}: the id {own!r} is labelled {text!r} here and {other!r} above. "
                    "Give each concept its own id, and put further names in a column called synonyms."
                )
        labels.append((text, language))
        self.by_label[fold_name(text)].add(own)

    def read_names(self) -> None:
        entries = self.draft.entries
        for row, text, language in self._cells("label"):
            self._label(row, self.ids[row], text, language)
        self._read_synonyms()
        for row, text, language in self._values("definition"):
            entries[self.ids[row]].definitions.append((text, language))
        for row, text, _ in self._cells("obsolete"):
            entries[self.ids[row]].obsolete = fold_name(text) in ("true", "yes", "y", "x", "1", "да")

    def _read_synonyms(self) -> None:
        """Split a cell at its bars, or else at its semicolons. A comma is part of a name."""
        commas, has_lists = [], is_own_table(self.table)
        for row, text, language in self._values("synonyms"):
            if (names := _written_list(text)) is None:
                names = filled((_BAR if "|" in text or is_own_table(self.table) else _SEMICOLON).split(text))
            if names != [text]:
                has_lists = True
            elif "," in text:
                commas.append((row, text))
            self.draft.entries[self.ids[row]].synonyms += [(name, language) for name in names]
        if commas and not has_lists:
            log.warning(
                "%s: %r is read as one name (such cells: %d). Put | between synonyms.",
                *(self.table.where(commas[0][0]), commas[0][1], len(commas)),
            )

    def read_links(self) -> None:
        """Read the columns of links. A linked name without a row becomes a concept, unless it is a typo."""
        entries, unknown = self.draft.entries, []
        for role, (field, is_reversed) in LINKS.items():
            for row, text, _ in self._cells(role):
                for name in self._split_links(text):
                    if not (found := self._linked(row, name)):
                        if fold_name(name) in NO_PARENT or name in TRIVIAL:
                            continue
                        unknown.append((row, found := name))
                        entries[name]
                        if ":" not in name:
                            self._label(row, name, name, "")
                    owner, target = (found, self.ids[row]) if is_reversed else (self.ids[row], found)
                    getattr(entries[owner], field).append(target)
        if unknown:
            self._check_spelling(unknown)
            log.warning(
                "%s: %r has no row of its own, and is taken for a concept (such names: %d).",
                *(self.table.where(unknown[0][0]), unknown[0][1], len(unknown)),
            )

    def _check_spelling(self, unknown: list[tuple[int, str]]) -> None:
        """Refuse a linked name without a row if it is another concept's synonym, or a typo of its name or id.

        Where no root has a row, such names are expected, and only one near another parent is suspect.
        """
        entries, wanted = self.draft.entries, {fold_name(name): (row, name) for row, name in unknown}
        parents = Counter(parent for entry in entries.values() for parent in entry.parents)
        are_few = len(wanted) <= _MANY_WITHOUT_ROWS
        if not are_few:  # then they are left out on purpose, and a slip is made once
            wanted = {typed: (row, name) for typed, (row, name) in wanted.items() if parents[name] < 2}
        has_root = any(not entries[own].parents for own in self.ids)
        if has_root and are_few and self.columns["id"] and self.columns["label"]:
            self._refuse_codes(unknown)
        owners: defaultdict[str, set[str]] = defaultdict(set)
        for own in entries if has_root else parents:
            for text, _ in (own, ""), *entries[own].labels, *entries[own].synonyms:
                owners[fold_name(text)].add(own)
        # Two names without rows, such as `wine` and `pine`, are as likely to be two groups.
        rows = set(self.ids)
        with_rows = [text for text, own in owners.items() if are_few and not rows.isdisjoint(own)]
        same = zip(wanted, wanted, strict=True)
        for typed, near in chain(same, near_names(wanted, owners), misspelt_names(wanted, with_rows)):
            row, name = wanted[typed]
            for own in sorted(owners.get(near, set()) - {name, self.ids[row]}):
                if name not in entries[own].parents and (has_root or typed != near):
                    label = entries[own].labels[0][0] if entries[own].labels else own
                    raise HiernumError(
                        f"{self.table.where(row)}: no concept is called {name!r}, but {label!r} (id {own!r}) "
                        f"is close. Correct the name or, if it is another concept, give {name!r} a row."
                    )

    def _refuse_codes(self, unknown: list[tuple[int, str]]) -> None:
        """Refuse an unknown name with the form of an id. A CURIE may be another ontology's, and passes."""
        in_capitals = all(map(str.isupper, self.ids))
        for row, name in unknown:
            if _CODE.fullmatch(name) or (in_capitals and name.isupper() and name.isalpha()):
                raise HiernumError(
                    f"{self.table.where(row)}: no concept has the id {name!r}. Correct it, or give it a row."
                )

    def _linked(self, row: int, name: str) -> str | None:
        """Return the id that a name in this row's links means, or None. Refuse an ambiguous name."""
        found = self._find(name)
        if len(found) > 1 and len(found := found - {self.ids[row]}) > 1:
            raise HiernumError(
                f"{self.table.where(row)}: {name!r} names several concepts "
                f"({', '.join(sorted(found)[:5])}). Write the id of the one that is meant."
            )
        return next(iter(found), None)

    def _split_links(self, text: str) -> list[str]:
        """Split a cell into linked names, at separators that are not part of a known name."""
        if self._find(text):
            return [text]
        if (listed := _written_list(text)) is not None:
            return listed
        if len(parts := re.split(r"[|\n]" if "|" in text else r"[;\n]", text)) > 1:
            return filled(parts)
        if any(map(self._find, parts := filled(text.split(",")))):
            return parts
        return text.split() if all(part in self.draft.entries for part in text.split()) else [text]

    def _find(self, name: str) -> set[str]:
        """Return the ids that a name may mean: as an id, else as a label, else as a loosely written id."""
        if name in self.draft.entries:
            return {name}
        if not self.by_loose_id:
            for own in self.draft.entries:
                self.by_loose_id.setdefault(_loose_id(own), set()).add(own)
        return self.by_label.get(fold_name(name)) or self.by_loose_id.get(_loose_id(name), set())
