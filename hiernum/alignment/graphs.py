"""The graph that every input is converted to: named entities, relations and attributes."""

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
    """The names of an entity.

    Attributes:
        label: The name that is shown. It is never a translation.
        names: The exact names, the main one first.
        loose: Related, broad or narrow synonyms.
    """

    label: str = ""
    names: Sequence[str] = ()
    loose: Sequence[str] = ()


@dataclass(eq=False, repr=False)
class Graph:
    """A knowledge graph or an ontology, with one row for each entity.

    Rows are in a canonical order, set by names and structure, so that no result depends on ids or on the
    order of a file.

    Attributes:
        triples: (count, 3) head, relation and tail.
        attributes: (count, 3) entity, property and index into `values`.
        ancestors: For an ontology, (concepts, concepts): row c marks the proper ancestors of c.
        aliases: Other ids by which a file of links may name an entity.
        opposites: (pairs, 2) the entities that an ontology declares to be opposites.
    """

    name: str
    ids: list[str]
    entities: list[Entity]
    triples: ndarray
    attributes: ndarray
    values: list[str]
    ancestors: csr_array | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    opposites: ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64))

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
    """Build a `Graph` in canonical order.

    Args:
        name: What messages call the graph.
        entities: The entities by id.
        triples: Head id, relation and tail id. Self-loops are dropped.
        attributes: Entity id, property and text.
        ancestors: For an ontology, the ids of each concept and each of its proper ancestors.
    """
    if not entities:
        raise HiernumError(f"{name} has no entities to align. Check that it is the right file.")
    ids = sorted(entities)
    rows = dict(zip(ids, range(len(ids)), strict=True))
    kinds: dict[str, int] = {}
    links = _triple_array(
        (rows[h], kinds.setdefault(r, len(kinds)), rows[t]) for h, r, t in triples if h != t
    )
    facts = [(rows[e], p, value) for e, p, text in attributes if (value := fold_name(text[:MAX_NAME]))]
    values = sorted({value for *_, value in facts})
    places, kinds = dict(zip(values, range(len(values)), strict=True)), {}
    attribute_rows = _triple_array(
        (row, kinds.setdefault(p, len(kinds)), places[value]) for row, p, value in facts
    )

    texts = ["\n".join(entities[i].names) + "\t" + "\n".join(entities[i].loose) for i in ids] + values
    colours = np.array([crc32(text.encode(errors="replace")) for text in texts], np.uint64)
    colours, _ = _refine_colours(colours, attribute_rows + np.array([0, 0, len(ids)]))
    colours, relations = _refine_colours(colours, links)
    _, properties = _refine_colours(colours, attribute_rows + np.array([0, 0, len(ids)]))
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
        _distinct(
            np.stack(
                [new[attribute_rows[:, 0]], properties[attribute_rows[:, 1]], attribute_rows[:, 2]], axis=1
            )
        ),
        values,
        above,
    )


def _triple_array(triples: Iterable[tuple[int, int, int]]) -> ndarray:
    return _distinct(np.fromiter(triples, np.dtype((np.int64, 3))))


def _distinct(triples: ndarray) -> ndarray:
    triples = triples[np.lexsort(triples.T[::-1])]
    return triples[np.diff(triples, axis=0, prepend=-1).any(axis=1)]


def _refine_colours(colours: ndarray, triples: ndarray) -> tuple[ndarray, ndarray]:
    """Hash each node with its neighbours (Weisfeiler-Leman). Return the hashes and the relations' ranks."""
    heads, kinds, tails = triples.T
    for _ in range(3):
        relations = np.zeros(kinds.max(initial=-1) + 1, np.uint64)
        np.add.at(relations, kinds, _mix_bits(_mix_bits(colours[heads]) + colours[tails]))
        refined = _mix_bits(colours)
        np.add.at(refined, heads, _mix_bits(relations[kinds] + colours[tails]))
        np.add.at(refined, tails, _mix_bits(relations[kinds] - colours[heads]))
        colours = refined
    return colours, np.argsort(np.argsort(relations, kind="stable"))


def _mix_bits(hashes: ndarray) -> ndarray:
    hashes = (hashes ^ hashes >> 31) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return hashes ^ hashes >> 29
