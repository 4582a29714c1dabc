"""What every input is brought to: entities with names, relations and attributes, in an order of their own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from hiernum.alignment.sparse import matrix
from hiernum.errors import HiernumError
from hiernum.text.folding import fold_name

MAX_NAME = 300
Statement = tuple[str, str, str]


@dataclass
class Entity:
    """`names` start with the one that counts most. `label` is shown, and is never a translation."""

    label: str = ""
    names: Sequence[str] = ()
    loose: Sequence[str] = ()  # related, broad or narrow synonyms


@dataclass(eq=False, repr=False)
class Graph:
    """Rows are ordered by names and structure, so that no result follows ids or the order of a file.

    Attributes:
        triples: (count, 3): head, relation and tail.
        attributes: (count, 3): entity, property and the place of a value in `values`.
        ancestors: For an ontology, a one for each concept and each of its proper ancestors.
        aliases: Other ids by which a file of links may name an entity.
    """

    name: str
    ids: list[str]
    entities: list[Entity]
    triples: ndarray
    attributes: ndarray
    values: list[str]
    ancestors: csr_array | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Graph {self.name}: {len(self):,} entities, {len(self.triples):,} triples>"

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self)), strict=True))

    @property
    def relation_count(self) -> int:
        return int(self.triples[:, 1].max(initial=-1)) + 1

    @property
    def property_count(self) -> int:
        return int(self.attributes[:, 1].max(initial=-1)) + 1


def are_ontologies(left: Graph, right: Graph) -> bool:
    return left.ancestors is not None and right.ancestors is not None


def make_graph(
    name: str,
    entities: Mapping[str, Entity],
    triples: Iterable[Statement] = (),
    attributes: Iterable[Statement] = (),
    ancestors: Iterable[tuple[str, str]] | None = None,
) -> Graph:
    """The statements name entities by their keys in `entities`. An attribute's value is a text."""
    if not entities:
        raise HiernumError(f"{name} has no entities to align. Check that it is the right file.")
    ids = sorted(entities)
    rows = dict(zip(ids, range(len(ids)), strict=True))
    kinds: dict[str, int] = {}
    links = _array((rows[h], kinds.setdefault(r, len(kinds)), rows[t]) for h, r, t in triples if h != t)
    facts = [(rows[e], p, value) for e, p, text in attributes if (value := fold_name(text[:MAX_NAME]))]
    values = sorted({value for *_, value in facts})
    places, kinds = dict(zip(values, range(len(values)), strict=True)), {}
    said = _array((row, kinds.setdefault(p, len(kinds)), places[value]) for row, p, value in facts)

    texts = ["\n".join(entities[i].names) + "\t" + "\n".join(entities[i].loose) for i in ids] + values
    colours = np.array([crc32(text.encode(errors="replace")) for text in texts], np.uint64)
    colours, _ = _refined(colours, said + np.array([0, 0, len(ids)]))
    colours, relations = _refined(colours, links)
    _, properties = _refined(colours, said + np.array([0, 0, len(ids)]))
    order = np.argsort(colours[: len(ids)], kind="stable")
    new = np.argsort(order)
    above = None
    if ancestors is not None:
        pairs = new[np.array([(rows[a], rows[b]) for a, b in ancestors], np.int64).reshape(-1, 2)]
        above = matrix(pairs[:, 0], pairs[:, 1], (len(ids), len(ids)))
    return Graph(
        name,
        [ids[row] for row in order],
        [entities[ids[row]] for row in order],
        _distinct(np.stack([new[links[:, 0]], relations[links[:, 1]], new[links[:, 2]]], axis=1)),
        _distinct(np.stack([new[said[:, 0]], properties[said[:, 1]], said[:, 2]], axis=1)),
        values,
        above,
    )


def _array(triples: Iterable[tuple[int, int, int]]) -> ndarray:
    return _distinct(np.fromiter(triples, np.dtype((np.int64, 3))))


def _distinct(triples: ndarray) -> ndarray:
    triples = triples[np.lexsort(triples.T[::-1])]
    return triples[np.diff(triples, axis=0, prepend=-1).any(axis=1)]


def _refined(colours: ndarray, triples: ndarray) -> tuple[ndarray, ndarray]:
    """Each node's hash with its neighbours' taken in (Weisfeiler and Leman), and the relations' ranks."""
    heads, kinds, tails = triples.T
    for _ in range(3):
        relations = np.zeros(kinds.max(initial=-1) + 1, np.uint64)
        np.add.at(relations, kinds, _mixed(_mixed(colours[heads]) + colours[tails]))
        refined = _mixed(colours)
        np.add.at(refined, heads, _mixed(relations[kinds] + colours[tails]))
        np.add.at(refined, tails, _mixed(relations[kinds] - colours[heads]))
        colours = refined
    return colours, np.argsort(np.argsort(relations, kind="stable"))


def _mixed(hashes: ndarray) -> ndarray:
    hashes = (hashes ^ hashes >> 31) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return hashes ^ hashes >> 29
