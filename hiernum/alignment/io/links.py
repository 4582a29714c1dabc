"""Reading known links, as seeds or as a reference: tables, SSSOM, the OAEI format, and RDF."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy import ndarray

from hiernum.alignment.graphs import Graph
from hiernum.alignment.io.match_writer import Correspondence
from hiernum.alignment.io.verdicts import NOT_SAME, SAME, rejected_rows
from hiernum.common.arrays import pairs_array
from hiernum.common.files import StrPath, ending, read_bytes, using_header
from hiernum.errors import HiernumError
from hiernum.ontology.names import unwrap_id
from hiernum.ontology.readers import read_with_triples
from hiernum.ontology.readers.detect import OWN_ENDINGS
from hiernum.ontology.readers.rdf.properties import curie
from hiernum.ontology.readers.rdf.triples import OWL, RDF, SKOS, relative
from hiernum.ontology.readers.xmlfile import XmlFile
from hiernum.tables.cells import filled, plain_name, to_number
from hiernum.tables.delimited import read_delimited, split_lines
from hiernum.tables.reading import parse_table, text_of
from hiernum.tables.records import looks_like_json, read_object
from hiernum.tables.table import HEAD_ROWS, Row, Table, show
from hiernum.text.folding import fold_name

logger = logging.getLogger(__name__)

_EQUAL = OWL + "sameAs", OWL + "equivalentClass", SKOS + "exactMatch"
_PREDICATE_COLUMNS = "predicate id", "predicate", "relation"
_ESCAPED_LETTERS = re.compile(r"(?:%[89A-F][\dA-F])+")
_HEADING = re.compile(r"[^\W\d][^\d:/]*\d?")
_COMMENT = re.compile(r'"?#(?:[\s#]|$|[\w-]+:(?:[\s,;]|$))|[\s,;]*$')  # but "#Dog" is an id
_COLUMNS = (
    *(("subject id", "object id"), ("left", "right"), ("source", "target"), ("subject", "object")),
    *(("entity 1", "entity 2"), ("src entity", "tgt entity"), ("id 1", "id 2")),
)


@dataclass(frozen=True)
class Links:
    """Known links between two graphs."""

    pairs: ndarray  # (count, 2): rows of the two graphs
    unknown: int  # links that name something which the graphs lack


def read_links(source: Any, left: Graph, right: Graph) -> Links:
    """Read links from a file, a data frame, a mapping or pairs of ids, and look their entities up.

    A link whose ids only fit from right to left is reversed. One that fits both ways follows the majority.
    """
    if isinstance(source, Links):
        return source
    name = str(source) if isinstance(source, str | os.PathLike) else "The list of links"
    with using_header(False):  # a header is recognised below, as cells that are ids of neither graph
        stated = list(dict.fromkeys(_read_id_pairs(source, name, (left, right))))
    orientations = [
        [(_find_row(left, link[side]), _find_row(right, link[1 - side])) for link in stated]
        for side in (0, 1)
    ]
    orientations.sort(key=lambda rows: -sum(None not in pair for pair in rows))
    rows = [second if first == (None, None) else first for first, second in zip(*orientations, strict=True)]
    unknown = [link for link, pair in zip(stated, rows, strict=True) if None in pair]
    if len(unknown) == len(stated):
        found = f"Its first is {stated[0]}" if stated else "It has none that says two things are the same"
        raise HiernumError(
            f"{name} has no link between {left.name} and {right.name}. {found}; "
            f"expected two ids such as {(min(left.ids), min(right.ids))}."
        )
    if unknown:
        logger.warning("%s has links to unknown entities (%d), such as %s.", name, len(unknown), unknown[0])
    return Links(pairs_array([(a, b) for a, b in rows if a is not None and b is not None]), len(unknown))


def read_seeds(source: Any, left: Graph, right: Graph) -> ndarray:
    """Read links as (seeds, 2) graph rows, and refuse them unless they are one to one."""
    pairs = read_links(source, left, right).pairs
    for side, graph in enumerate((left, right)):
        if (counts := np.bincount(pairs[:, side])).max() > 1:
            raise HiernumError(
                f"The seeds give {graph.ids[counts.argmax()]!r} {counts.max()} partners, and matches are "
                "one to one. Keep one."
            )
    return pairs


def _is_heading(cells: Sequence[str], graphs: Sequence[Graph]) -> bool:
    return all(
        _HEADING.fullmatch(cell) and _find_row(graph, cell) is None for cell in cells for graph in graphs
    )


def _find_row(graph: Graph, stated: str) -> int | None:
    """Return the row of the entity with this id, in any of its usual spellings, or None."""
    letters = _ESCAPED_LETTERS.sub(lambda found: unquote(found[0]), stated)
    for form in stated, curie(stated), unwrap_id(stated), relative(stated), letters, unquote(stated):
        if (row := graph.rows.get(graph.aliases.get(form, form))) is not None:
            return row
    return None


def _read_id_pairs(source: Any, name: str, graphs: Sequence[Graph]) -> Iterator[tuple[str, str]]:
    """Detect the source's format, and return the two ids of each link as they are written."""
    if not isinstance(source, str | os.PathLike):
        items: Any = source.items() if isinstance(source, dict) else source
        if hasattr(items, "columns") or not isinstance(items, Iterable):
            return _in_table(read_object(source), {}, graphs)
        rows = [(x.left, x.right) if isinstance(x, Correspondence) else x for x in items]
        return _in_table(replace(read_object(rows), origin=name), {}, graphs)
    text = text_of(data := read_bytes(source), source)
    if text is not None and re.match(r"\s*<(?:\?xml|!|rdf:RDF|Alignment)", text):
        cells = list(_in_oaei(XmlFile(data, source)))
        return iter(cells) if cells else _in_rdf(source)
    if ending(source)[1:] in OWN_ENDINGS:
        return _in_rdf(source)
    if text is None or looks_like_json(text):
        return _in_table(parse_table(data, text, source, _is_header), {}, graphs)
    lines = split_lines(text)
    comments = list(takewhile(_COMMENT.match, lines))
    table = read_delimited("\n".join(lines[len(comments) :]), name, _is_header)
    is_spaced = max(map(len, table.rows), default=0) == 1
    rows = [tuple("".join(row).split()) if is_spaced else _split_again(row) for row in table.rows]
    numbers = [line + len(comments) for line in table.lines]
    return _in_table(replace(table, rows=rows, lines=numbers), _prefixes(comments), graphs)


def _split_again(row: Row) -> Row:
    """Split a row that was typed with another separator than the file's. A title has spaces, and ids none."""
    if len(cells := filled(row)) == 1:
        parts = tuple(re.split(r" *[\t;,|] *", cells[0]))
        if not any(" " in part for part in parts):
            return parts
    return row


def _in_oaei(file: XmlFile) -> Iterator[tuple[str, str]]:
    for _, records in file.records():
        for cell in (cell for record in records for cell in record.iterfind(".//{*}Cell")):
            ends = [cell.find(f"{{*}}entity{side}") for side in (1, 2)]
            a, b = ("" if end is None else end.get(f"{{{RDF}}}resource", "") for end in ends)
            is_denied = to_number(cell.findtext("{*}measure", "")) == 0
            if a and b and cell.findtext("{*}relation", "=").strip() == "=" and not is_denied:
                yield a, b


def _in_rdf(path: StrPath) -> Iterator[tuple[str, str]]:
    triples = read_with_triples(path)[1]
    return ((a, b) for predicate in _EQUAL for a, b in triples[predicate] if isinstance(b, str))


def _in_table(table: Table, prefixes: dict[str, str], graphs: Sequence[Graph]) -> Iterator[tuple[str, str]]:
    """Yield the links in the columns with known names, or else the first two. Report every other row."""
    body, columns = _below_header(table, graphs)
    header = list(map(plain_name, body.header or ()))
    relation = next((header.index(name) for name in _PREDICATE_COLUMNS if name in header), None)
    denied = _denied_rows(body, columns, relation, graphs)

    def expanded(cell: str) -> str:
        prefix, _, local = cell.partition(":")
        return prefixes[prefix] + local if prefix in prefixes else cell.removeprefix("<").removesuffix(">")

    left_out: defaultdict[str, list[int]] = defaultdict(list)
    for place, row in enumerate(body.rows):
        cells = [cell.strip() for cell in row]
        ends = _ends(row, columns)
        if relation is not None and relation < len(cells):
            is_same = bool(SAME.fullmatch(cells[relation]))
        else:
            is_same = not any(map(NOT_SAME.fullmatch, cells))
        if len(ends) < 2 or "sssom:NoTermFound" in ends:
            left_out["lack one of the two ids"] += [place] if any(cells) else []
        elif not is_same:
            left_out["have another relation than = or skos:exactMatch"].append(place)
        elif place in denied or dict(zip(header, cells, strict=False)).get("predicate modifier"):
            left_out["are not marked as right"].append(place)
        else:
            yield expanded(ends[0]), expanded(ends[1])
    for reason, places in left_out.items():
        if places:
            shown = "; ".join(f"{body.unit} {body.lines[i]}: {show(body.rows[i][:4])}" for i in places[:5])
            logger.warning("%s: rows that %s are no links (%d): %s.", body.origin, reason, len(places), shown)


def _below_header(table: Table, graphs: Sequence[Graph]) -> tuple[Table, list[int]]:
    """Return the rows under the header, and the columns of the two ids.

    A header has known names, or else is a first row of words that are ids of neither graph.
    """
    top = [table.header] if table.header else []
    rows = [*top, *table.rows]
    start = next((place for place, row in enumerate(rows[:HEAD_ROWS]) if _is_header(row, [])), len(top) - 1)
    header = list(map(plain_name, rows[start])) if start >= 0 else []
    names = next((names for names in _COLUMNS if set(names) <= set(header)), ())
    columns = list(map(header.index, names)) or _first_columns(rows)
    full = [place for place, row in enumerate(rows[:HEAD_ROWS]) if len(_ends(row, columns)) == 2]
    if start < 0 and len(full) > 1 and _is_heading(_ends(rows[full[0]], columns), graphs):
        logger.info("%s: read as a header: %s.", table.origin, show(rows[start := full[0]]))
    return table.start_at(start + 1 - len(top), rows[start] if start >= 0 else None), columns


def _ends(row: Row, columns: list[int]) -> list[str]:
    return filled([row[column] for column in columns if column < len(row)])


def _denied_rows(body: Table, columns: list[int], relation: int | None, graphs: Sequence[Graph]) -> set[int]:
    """Return the rows that any further column rejects."""

    @cache
    def names() -> set[str]:
        return {
            fold_name(text) for graph in graphs for one in graph.entities for text in (one.label, *one.names)
        }

    marks = [len(filled(row)) > 1 for row in body.rows]
    links, places = body.keep(marks), np.flatnonzero(marks).tolist()
    header = (body.header or ()) + ("",) * (width := max(map(len, links.rows), default=0))
    links, denied = replace(links, header=header), set()
    for index in sorted(set(range(width)) - {*columns, relation}):
        is_index = index < min(columns) and not header[index] and "".join(links.column(index)).isdecimal()
        if not is_index and plain_name(header[index]) != "predicate modifier":
            denied |= rejected_rows(links, index, lambda cell: fold_name(cell) in names())
    return {places[row] for row in denied}


def _first_columns(rows: Sequence[Row]) -> list[int]:
    """Return the first two columns that are not empty, skipping a data frame's unnamed index."""
    full = [row for row in rows if len(filled(row)) > 1]
    columns = sorted({column for row in full for column, cell in enumerate(row) if cell.strip()})
    is_numbered = (
        columns[2:]
        and columns[0] == 0
        and not full[0][0].strip()
        and all(row[0].strip().isdecimal() for row in full[1:])
    )
    return columns[1:3] if is_numbered else columns[:2]


def _is_header(row: Row, _: Sequence[Row]) -> bool:
    names = set(map(plain_name, row))
    return any(names.issuperset(columns) for columns in _COLUMNS)


def _prefixes(comments: list[str]) -> dict[str, str]:
    """Read the `curie_map` of an SSSOM header, whose lines a spreadsheet may have quoted and padded."""
    found = (re.match(r"""["#]+\s+["']*([\w.-]+)["']*:\s+["']*(\w+:[^\s"']+)""", line) for line in comments)
    return {line[1]: line[2].rstrip(",;") for line in found if line}
