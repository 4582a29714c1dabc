"""Reading folders in the layouts of the DBP15K and OpenEA benchmarks."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from hiernum.alignment.graphs import Entity, Graph, make_graph
from hiernum.alignment.io.graph_reader import graph_of_statements, names_in_iris
from hiernum.common.files import StrPath, decode, read_bytes, user_path
from hiernum.errors import HiernumError
from hiernum.ontology.readers.rdf.triples import Term
from hiernum.tables.delimited import split_lines

logger = logging.getLogger(__name__)

_LITERAL = re.compile(r'"(.*)"(?:@([\w-]+)|\^\^\S+)?\s*\.?')
_CLOSED_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*+"(?:@[\w-]+|\^\^\S+)? *\t')
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')


def read_folder(path: StrPath) -> tuple[Graph, Graph]:
    """Read the two graphs of a benchmark folder. Its links are not read."""
    folder = user_path(path)
    for first, read in ("ent_ids_1", _read_dbp15k), ("rel_triples_1", _read_openea):
        if _find(folder, first):
            return read(folder, 1), read(folder, 2)
    raise HiernumError(
        f"{path} is not a folder with ent_ids_1 (as in DBP15K) or rel_triples_1 (as in OpenEA). "
        "Give such a folder, or two files."
    )


def _read_dbp15k(folder: Path, side: int) -> Graph:
    ids: dict[str, str] = {}
    for where, (number, iri) in _records(folder, f"ent_ids_{side}", 2, required=True):
        if ids.setdefault(number, iri) != iri:
            raise HiernumError(f"{where}: the id {number} is given twice. Keep one of the two lines.")

    def known(number: str, where: str) -> str:
        if number not in ids:
            raise HiernumError(
                f"{where}: {number!r} is not in ent_ids_{side}. Add it there, or drop the line."
            )
        return ids[number]

    entities = {
        iri: Entity(name, [name] if name else []) for iri, name in names_in_iris(ids.values()).items()
    }
    for where, (number, name) in _records(folder, f"names_{side}", 2, ends_in_text=True):
        entity = entities[known(number, where)]
        entity.names = [name, *entity.names] if name else entity.names
    rows = _records(folder, f"triples_{side}", 3)
    graph = make_graph(
        f"{folder.name} {side}", entities, ((known(h, at), r, known(t, at)) for at, (h, r, t) in rows)
    )
    graph.aliases = ids
    return graph


def _read_openea(folder: Path, side: int) -> Graph:
    statements: dict[str, list[tuple[str, Term]]] = {}
    for _, (head, relation, tail) in _records(folder, f"rel_triples_{side}", 3, required=True):
        statements.setdefault(relation, []).append((head, tail))
    for _, (head, relation, text) in _records(folder, f"attr_triples_{side}", 3, ends_in_text=True):
        quoted = _LITERAL.fullmatch(text)
        statements.setdefault(relation, []).append(
            (head, (quoted[1], quoted[2] or "") if quoted else (text, ""))
        )
    given = {iri: name for _, (iri, name) in _records(folder, f"names_{side}", 2, ends_in_text=True) if name}
    return graph_of_statements(f"{folder.name} {side}", statements, given)


def _find(folder: Path, name: str) -> Path | None:
    return next((file for file in (folder / name, folder / f"{name}.gz") if file.is_file()), None)


def _records(
    folder: Path, name: str, width: int, *, required: bool = False, ends_in_text: bool = False
) -> Iterator[tuple[str, list[str]]]:
    """Yield each line's location and its `width` cells.

    With `ends_in_text`, the last cell is free text, which may be blank or, in a minority of lines, hold tabs.
    """
    file = _find(folder, name)
    if file is None and required:
        raise HiernumError(f"{folder} lacks the file {name}. Fetch the folder again.")
    path = str(file)
    lines = split_lines(decode(read_bytes(path), path)) if file else []
    rows = {n: _cells(line.strip()) for n, line in enumerate(lines, 1) if line.strip()}
    mostly_long = 2 * sum(len(cells) > width for cells in rows.values()) > len(rows)
    joined = []
    for number, cells in rows.items():
        if ends_in_text and len(cells) == width - 1:
            cells.append("")
        elif ends_in_text and len(cells) > width:
            text = "\t".join(cells[width - 1 :])
            if not (mostly_long or _CLOSED_LITERAL.match(text)):
                cells[width - 1 :] = [text]
                joined.append(number)
        if len(cells) != width:
            raise HiernumError(
                f"{path}, line {number}: expected {width} cells between tabs, not {lines[number - 1][:80]!r}."
            )
        yield f"{path}, line {number}", cells
    if joined:
        logger.warning(
            "%s, line %d: the cells past column %d are read as part of its text (such lines: %d).",
            *(path, joined[0], width, len(joined)),
        )


def _cells(line: str) -> list[str]:
    """Split at tabs, and undo a spreadsheet's quoting. Quotes around only a name are a part of it."""
    cells = [cell.strip() for cell in line.removesuffix("\t.").split("\t")]
    if '"' not in line:
        return cells
    return [
        quoted[1].replace('""', '"')
        if (quoted := _QUOTED_CELL.fullmatch(cell)) and (line[0] == '"' or '"' in quoted[1])
        else cell
        for cell in cells
    ]
