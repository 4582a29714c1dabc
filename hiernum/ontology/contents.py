"""`Contents`, the plain data of a built ontology, and its stored form, the JSON snapshot."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from hiernum.common.arrays import pairs_array
from hiernum.common.files import StrPath, read_bytes, user_path
from hiernum.common.outputs import replacing
from hiernum.common.versions import check_version
from hiernum.errors import HiernumError
from hiernum.ontology.names import KINDS, LABEL, Fields
from hiernum.storage.hub import model_ontology

RELATIONS = IS_A, PART_OF, CAUSE_EFFECT = "is-a", "part-of", "cause-effect"
FORMAT, VERSION = "hiernum-ontology", 1
_MARK = re.compile(rb'"format"\s*:\s*"%s"' % FORMAT.encode())


@dataclass(frozen=True, slots=True)
class Choices:
    """The options that an ontology was loaded with, so that a new release can be loaded in the same way.

    Attributes:
        individuals, reason, columns, header: The arguments of `Ontology.load`, as JSON values.
        branches: The ids that were given to `Ontology.subset`; empty for the whole ontology.
    """

    individuals: bool = False
    reason: bool = False
    columns: Any = None
    header: bool | None = None
    branches: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Contents:
    """An ontology's data by row, sorted by id. Each array has sorted, distinct pairs of rows: (pairs, 2)."""

    name: str
    language: str | None
    ids: tuple[str, ...]
    names: list[list[Fields]]
    definitions: list[str]
    links: dict[str, ndarray]  # by relation: a concept and its parent, whole or cause; free of cycles
    equivalents: ndarray  # a concept and the first of its equivalents, where that is another
    opposites: ndarray  # both ways
    old_ids: dict[str, int]  # obsolete and alternative ids
    choices: Choices | None = Choices()  # None if read from a snapshot that does not record them
    # Ids that the file accounts for, but that are no concepts here: obsolete ones, individuals, and those
    # under a parent in another branch. A snapshot does not store them.
    left_out: frozenset[str] = frozenset()

    def keep(self, rows: ndarray, branches: Iterable[str] = ()) -> "Contents":
        """Keep the sorted `rows`, which are all the concepts under the ids `branches`, with equivalents."""
        new = np.full(len(self.ids), -1)
        new[rows] = np.arange(len(rows))

        def inside(pairs: ndarray) -> ndarray:
            return new[pairs][(new[pairs] >= 0).all(axis=1)]

        children = np.concatenate([pairs[:, 0] for pairs in self.links.values()])
        return Contents(
            self.name,
            self.language,
            tuple(self.ids[row] for row in rows),
            [self.names[row] for row in rows],
            [self.definitions[row] for row in rows],
            {relation: inside(pairs) for relation, pairs in self.links.items()},
            inside(self.equivalents),
            inside(self.opposites),
            {old: int(new[row]) for old, row in self.old_ids.items() if new[row] >= 0},
            replace(self.choices or Choices(), branches=tuple(sorted(set(branches)))),
            self.left_out.union(self.ids[row] for row in children[new[children] < 0].tolist()),
        )

    def plain(self) -> dict[str, Any]:
        """Return the concepts and their links as JSON values."""
        return {
            "ids": self.ids,
            "names": self.names,
            "definitions": self.definitions,
            "links": {relation: pairs.tolist() for relation, pairs in self.links.items()},
            "equivalents": self.equivalents.tolist(),
            "opposites": self.opposites.tolist(),
            "old_ids": self.old_ids,
        }


def write_snapshot(contents: Contents, path: StrPath) -> None:
    header = {"format": FORMAT, "version": VERSION, "name": contents.name, "language": contents.language}
    if contents.choices:
        header["choices"] = asdict(contents.choices)
    text = json.dumps(header | contents.plain(), ensure_ascii=False, separators=(",", ":"))
    with replacing(path) as scratch:
        # A lone surrogate has no UTF-8 form, and its backslash form is its JSON escape.
        scratch.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def find_snapshot(source: StrPath) -> Path | None:
    """Return the snapshot file that `source` is or, as a model folder, holds. Otherwise return None."""
    path = user_path(source)
    try:
        if path.is_dir():
            if (path / "config.json").exists() and (snapshot := model_ontology(path)):
                return snapshot
            path /= "ontology.json"
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            head = stream.read(256)
    except OSError:
        return None  # the readers say what is wrong with a path
    return (
        path if _MARK.search(head) or (".json" in path.suffixes and _MARK.search(read_bytes(path))) else None
    )


def read_snapshot(path: Path) -> Contents:
    """Read a snapshot, and refuse one that is damaged or of a newer version."""
    try:
        saved = json.loads(read_bytes(path))
        _expect(
            saved["format"] == FORMAT and type(saved["version"]) is int and saved["version"] >= 1, "format"
        )
        check_version(saved["version"], VERSION, f"The snapshot {path}")
        return _checked(saved)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise HiernumError(
            f"{path} is a damaged ontology snapshot ({type(error).__name__}: {error}). "
            "Copy it again, or save it anew from the ontology."
        ) from error


def _checked(saved: dict[str, Any]) -> Contents:
    """Convert a snapshot's JSON to `Contents`. Raise ValueError if a field is not valid."""
    ids, definitions, old_ids = saved["ids"], saved["definitions"], saved["old_ids"]
    names = [list(map(tuple, own)) for own in saved["names"]]

    def rows(values: list[Any], field: str) -> ndarray:
        array = np.array(values)
        fits = not array.size or (array.dtype.kind == "i" and array.min() >= 0 and array.max() < len(ids))
        _expect(fits, field)
        return array

    def pairs(values: list[Any], field: str) -> ndarray:
        array = rows(values, field)
        _expect(not array.size or array.shape[1:] == (2,), field)
        return pairs_array(array)

    _expect(type(saved["name"]) is str and isinstance(saved["language"], str | None), "name")
    _expect(_are_texts(ids) and ids == sorted(ids) and 0 < len(set(ids)) == len(ids), "ids")
    _expect(_are_texts(definitions) and len(definitions) == len(ids), "definitions")
    _expect(len(names) == len(ids) and all(own[0][2] == LABEL for own in names), "names")
    _expect(all(type(t) is type(tag) is str and k in KINDS for own in names for t, tag, k in own), "names")
    _expect(bool(saved["links"]) and set(saved["links"]) <= set(RELATIONS), "links")
    _expect(rows(list(old_ids.values()), "old_ids").ndim == 1 and old_ids.keys().isdisjoint(ids), "old_ids")
    links = {r: pairs(saved["links"][r], "links") for r in RELATIONS if r in saved["links"]}
    equivalents, opposites = (pairs(saved[field], field) for field in ("equivalents", "opposites"))
    others, firsts = equivalents.T
    _expect((firsts < others).all() and not np.isin(firsts, others).any(), "equivalents")
    mutual = np.array_equal(opposites, pairs_array(opposites[:, ::-1]))
    _expect(mutual and (opposites[:, 0] != opposites[:, 1]).all(), "opposites")
    return Contents(
        saved["name"],
        saved["language"],
        tuple(ids),
        names,
        definitions,
        links,
        equivalents,
        opposites,
        old_ids,
        _choices(saved["choices"]) if "choices" in saved else None,
    )


def _choices(saved: dict[str, Any]) -> Choices:
    individuals, reason, branches = saved["individuals"], saved["reason"], saved["branches"]
    _expect(type(individuals) is type(reason) is bool and _are_texts(branches), "choices")
    _expect(isinstance(header := saved.get("header"), bool | None), "choices")
    return Choices(individuals, reason, saved["columns"], header, tuple(branches))


def _are_texts(values: object) -> bool:
    return isinstance(values, list) and set(map(type, values)) <= {str}


def _expect(holds: object, field: str) -> None:
    if not holds:
        raise ValueError(f"{field!r} is not valid")
