"""`Ontology`, a mapping from ids to concepts, and `Concept`, a view of one of its rows."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any, TypeVar, overload

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from hiernum.common.arrays import Adjacency, pairs_array
from hiernum.common.files import StrPath, has_header, user_path, using_encoding, using_header
from hiernum.common.runtime import gc_paused
from hiernum.errors import HiernumError
from hiernum.ontology.build import build_contents, chosen_relations
from hiernum.ontology.bundled import resolve_bundled
from hiernum.ontology.contents import IS_A, Choices, Contents, find_snapshot, read_snapshot, write_snapshot
from hiernum.ontology.draft import Draft
from hiernum.ontology.hierarchy import Hierarchy
from hiernum.ontology.names import KINDS, LOOSE, Name, language_tag
from hiernum.ontology.numbers import Numbers
from hiernum.ontology.similarity import MEASURES, Measure
from hiernum.text.folding import fold_name

_Default = TypeVar("_Default")


class UnknownConcept(HiernumError, KeyError):
    """An id that the ontology does not have. It is also a KeyError, as a mapping's must be."""

    __str__ = HiernumError.__str__  # KeyError would put the message in quotes


class Concept:
    """One concept of an `Ontology`. Its links are tuples of ids, over the relations chosen at loading."""

    __slots__ = ("_ontology", "_row")

    def __init__(self, ontology: Ontology, row: int) -> None:
        self._ontology, self._row = ontology, row

    @property
    def id(self) -> str:
        """A CURIE for an OBO term, and otherwise the IRI or id that the file gives."""
        return self._ontology.ids[self._row]

    @property
    def label(self) -> str:
        """The preferred name."""
        return self._ontology.contents.names[self._row][0][0]

    @property
    def names(self) -> tuple[Name, ...]:
        """Every name with its language and kind, the label first."""
        return tuple(map(Name._make, self._ontology.contents.names[self._row]))

    @property
    def synonyms(self) -> tuple[str, ...]:
        """The other names that mean the same, translations among them. Loose synonyms are only in `names`."""
        names = self._ontology.contents.names[self._row]
        return tuple(dict.fromkeys(text for text, _, kind in names if kind != LOOSE))[1:]

    @property
    def definition(self) -> str:
        """The definition, or "" if there is none."""
        return self._ontology.contents.definitions[self._row]

    @property
    def parents(self) -> tuple[str, ...]:
        """The ids of the concepts directly above, sorted."""
        return self._ids(self._ontology.hierarchy.parents[self._node])

    @property
    def children(self) -> tuple[str, ...]:
        """The ids of the concepts directly below, sorted."""
        return self._ids(self._ontology.hierarchy.children[self._node])

    @property
    def equivalents(self) -> tuple[str, ...]:
        """The ids of the other concepts that share this one's numbers, sorted."""
        return tuple(other for other in self._ids([self._node]) if other != self.id)

    @property
    def opposites(self) -> tuple[str, ...]:
        """The ids of the concepts that the ontology states to be opposites, sorted."""
        return self._ids(self._ontology._opposites[self._node])

    @property
    def numbers(self) -> Numbers:
        """The hierarchical numbers, one for each path from the top, as a lazy sorted sequence."""
        return Numbers(self._ontology.hierarchy, self._node)

    @property
    def _node(self) -> int:
        return self._ontology.hierarchy.nodes.item(self._row)

    def _ids(self, nodes: list[int]) -> tuple[str, ...]:
        members, ids = self._ontology.hierarchy.members, self._ontology.ids
        return tuple(sorted(ids[row] for node in nodes for row in members[node]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Concept) and (self.id, self.names) == (other.id, other.names)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Concept({self.id!r}, {self.label!r})"


class Ontology(Mapping[str, Concept]):
    """A read-only mapping from id to `Concept`, sorted by id. Threads can share one.

    A concept's *row* is its index in `ids`, and in every array. An obsolete or alternative id is not `in` the
    ontology, but stands for its concept wherever an id is taken. Make one with `load`.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents, self.hierarchy = contents, Hierarchy(contents)
        self.name, self.ids, self.language = contents.name, contents.ids, contents.language
        self.relations = tuple(contents.links)
        self._rows = contents.old_ids | dict(zip(self.ids, range(len(self.ids)), strict=True))
        self._measures: dict[str, Measure] = {}

    @classmethod
    def load(
        cls,
        source: Any = None,
        *,
        language: str | None = None,
        relations: str | Iterable[str] | None = None,
        individuals: bool = False,
        reason: bool = False,
        columns: str | Mapping[str, Any] | None = None,
        header: bool | None = None,
        encoding: str | None = None,
    ) -> Ontology:
        """Read an ontology and number its concepts.

        Args:
            source: A file or folder, a snapshot or model folder, an `rdflib.Graph`, an owlready2 ontology or
                an `Ontology`. None or "political-news" gives the bundled ontology.
            language: Keep only the names in this language and those without a tag. None keeps all.
            relations: The links that numbers follow: any of "is-a" (the default), "part-of" and
                "cause-effect".
            individuals: Make named individuals concepts, under their classes.
            reason: Add what the HermiT reasoner infers from an OWL ontology. This needs Java.
            columns: A table's columns by name or by position from 1, as {"id": "code", "label": 2} or
                "id=code,label=2".
            header: Whether a table's first row is a header, where its names do not show that.
            encoding: The encoding of a file that is not UTF-8.
        """
        chosen = None if relations is None else chosen_relations(relations)
        source = resolve_bundled(source)
        is_path = isinstance(source, str | PathLike)
        with gc_paused(), using_encoding(encoding), using_header(header):
            if is_path and (snapshot := find_snapshot(source)):
                source = cls(read_snapshot(snapshot))
            if not isinstance(source, Ontology):
                from hiernum.ontology.readers import read

                name = user_path(source).absolute().name if is_path else "the ontology"
                draft = read(source, reason=reason, columns=columns)
                contents = build_contents(draft, name, language, chosen or (IS_A,), individuals)
                stored = columns if isinstance(columns, str | None) else dict(columns)
                choices = Choices(bool(individuals), bool(reason), stored, has_header.get())
                return cls(replace(contents, choices=choices))
        same_language = language is None or language_tag(language) == source.language
        if individuals or reason or columns or not same_language or chosen not in (None, source.relations):
            raise HiernumError(
                f"This copy of {source.name} is already numbered, and its names and links cannot be chosen "
                "again. Leave the options out, or give them with the ontology's own file."
            )
        return source

    @classmethod
    def from_draft(
        cls,
        draft: Draft,
        *,
        language: str | None = None,
        relations: str | Iterable[str] = (IS_A,),
        individuals: bool = False,
        name: str = "the ontology",
    ) -> Ontology:
        """Build an ontology from statements that a reader, or your own code, has collected.

        Args:
            draft: The statements about each id.
            language: As in `load`.
            relations: As in `load`.
            individuals: As in `load`.
            name: What messages call the ontology.
        """
        with gc_paused():
            return cls(build_contents(draft, name, language, chosen_relations(relations), individuals))

    def save(self, path: StrPath) -> None:
        """Write a JSON snapshot, which `load` turns into the same rows, names and numbers.

        Args:
            path: The file to write.
        """
        write_snapshot(self.contents, path)

    def row(self, concept: str) -> int:
        """Return a concept's index in `ids`, and so in every array.

        Args:
            concept: An id, which may be an obsolete or alternative one.
        """
        try:
            return self._rows[concept]
        except (KeyError, TypeError):
            named = self.find(concept) if isinstance(concept, str) else []
            fix = f"That is a name of {named[0].id!r}." if named else "To look up a name, use find."
            raise UnknownConcept(f"{self.name} has no live concept with the id {concept!r}. {fix}") from None

    def find(self, name: str) -> list[Concept]:
        """Return the concepts that have a name: first as their label, then synonym, then loose synonym.

        Args:
            name: The name, in any letter case and spacing.
        """
        return [Concept(self, row) for row in dict.fromkeys(self.rows_by_name.get(fold_name(name), ()))]

    def subset(self, ids: str | Iterable[str]) -> Ontology:
        """Return a new ontology of some concepts and all below them, numbered anew.

        Args:
            ids: The id at the top of each branch to keep.
        """
        ids = [ids] if isinstance(ids, str) else list(ids)
        nodes = self.hierarchy.branches(self._nodes_of_ids(ids))
        if not len(nodes):
            raise HiernumError(f"A subset of {self.name} needs the id of at least one concept.")
        return Ontology(self.contents.keep(self.hierarchy.concept_rows(nodes), [self[one].id for one in ids]))

    def similarity(self, a: str, b: str, measure: str = "best-pair") -> float:
        """Return the similarity of two concepts, from their places in the hierarchy.

        Args:
            a: A concept's id.
            b: Another's.
            measure: "best-pair" or "information", in 0..1; or "paper", the paper's S, which can pass 1.
        """
        nodes = self.hierarchy.nodes
        return self._measure(measure).single(nodes.item(self.row(a)), nodes.item(self.row(b)))

    def similarity_matrix(self, a: Iterable[str], b: Iterable[str], measure: str = "best-pair") -> ndarray:
        """Return the similarity of every pair of ids, as float64 of shape (len(a), len(b)).

        Args:
            a: The ids of the result's rows.
            b: The ids of its columns.
            measure: As in `similarity`.
        """
        return self._measure(measure).matrix(self._nodes_of_ids(a), self._nodes_of_ids(b))

    @property
    def checksum(self) -> str:
        """A short hash of the ids in their order, which is all that H-ids depend on."""
        return hashlib.sha256("\n".join(self.ids).encode()).hexdigest()[:16]

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the ids, names and links, without the definitions. Saved models store it."""
        plain = self.contents.plain()
        kept = [plain[field] for field in ("ids", "names", "links", "equivalents", "opposites")]
        return hashlib.sha256(json.dumps(kept).encode()).hexdigest()

    def similarity_of_rows(self, a: ArrayLike, b: ArrayLike, measure: str = "best-pair") -> ndarray:
        """Return the similarity of every pair of rows, as float64 of shape (n, m).

        Args:
            a: Indices into `ids`, of shape (n,).
            b: Indices into `ids`, of shape (m,).
            measure: As in `similarity`.
        """
        return self._measure(measure).matrix(self._nodes_of_rows(a), self._nodes_of_rows(b))

    def paired_similarity(self, a: ArrayLike, b: ArrayLike, measure: str = "best-pair") -> ndarray:
        """Return the similarity of `a[i]` and `b[i]` for each i, as float64 of shape (n,).

        Args:
            a: Indices into `ids`, of shape (n,).
            b: Indices into `ids`, of shape (n,).
            measure: As in `similarity`.
        """
        first, second = self._nodes_of_rows(a), self._nodes_of_rows(b)
        if len(first) != len(second):
            raise HiernumError(
                f"Pairs need equally many rows on each side, not {len(first)} and {len(second)}."
            )
        return self._measure(measure).paired(first, second)

    def common_ancestor(self, a: str, b: str, measure: str = "best-pair") -> Concept | None:
        """Return the shared ancestor that gives the similarity, or None for the top above several roots.

        Args:
            a: A concept's id.
            b: Another's.
            measure: As in `similarity`. The paper's S sums over all shared ancestors, so "paper" gives the
                ancestor that "best-pair" does.
        """
        rows = self.row(a), self.row(b)
        chosen = self._measure("best-pair" if measure == "paper" else measure)
        members = self.hierarchy.members[chosen.best(*map(self.hierarchy.nodes.item, rows))[1]]
        return Concept(self, next((row for row in rows if row in members), members[0])) if members else None

    @cached_property
    def ancestry(self) -> tuple[ndarray, ndarray, ndarray]:
        """Every concept's ancestors in CSR form, as `offsets, rows, distances`.

        `offsets` has the shape (concepts + 1,). `rows[offsets[r] : offsets[r + 1]]` are row r itself, its
        equivalents and its ancestors. The same slice of `distances` has the steps on the shortest path to
        each.
        """
        table, members = self.hierarchy.shortest, self.hierarchy.members
        owners, entries = table.entries(self.hierarchy.nodes)
        ancestors = table.ancestors[entries]
        times = members.sizes[ancestors]
        offsets = owners.repeat(times).searchsorted(np.arange(len(self) + 1))
        return offsets, members.of(ancestors), table.steps[entries].repeat(times).astype(np.int64)

    @cached_property
    def information(self) -> ndarray:
        """Intrinsic information content, of shape (concepts,): 1 at the leaves, 0 at a single root."""
        return self.hierarchy.information[self.hierarchy.nodes]

    @cached_property
    def deepest(self) -> int:
        """The length of the longest number."""
        return int(self.hierarchy.lengths.max())

    @cached_property
    def counterparts(self) -> ndarray:
        """The pairs of rows that are opposites, in both orders, of shape (pairs, 2)."""
        members, pairs = self.hierarchy.members, self.hierarchy.nodes[self.contents.opposites].tolist()
        return pairs_array((x, y) for a, b in pairs for x in members[a] for y in members[b])

    @cached_property
    def opposite_codes(self) -> tuple[ndarray, ndarray]:
        """Two arrays for looking opposites up.

        The first, of shape (concepts,), tells whether a row has an opposite. The second, of shape (pairs,),
        is sorted and holds each pair of `counterparts` as first * len(self) + second.
        """
        first, second = self.counterparts.T
        return np.bincount(first, minlength=len(self)) > 0, first * len(self) + second

    @cached_property
    def rows_by_name(self) -> dict[str, list[int]]:
        """The rows that have each name, keyed by `fold_name`, in the order that `find` gives."""
        rows: dict[str, list[int]] = {}
        with gc_paused():
            for wanted in KINDS:
                for row, names in enumerate(self.contents.names):
                    for text, _, kind in names:
                        if kind == wanted:
                            rows.setdefault(fold_name(text), []).append(row)
        return rows

    @cached_property
    def _opposites(self) -> Adjacency:
        return Adjacency(self.hierarchy.nodes[self.contents.opposites], self.hierarchy.count)

    def _measure(self, name: str) -> Measure:
        if name not in self._measures:
            if name not in MEASURES:
                raise HiernumError(f"There is no measure {name!r}. Choose one of {', '.join(MEASURES)}.")
            self._measures[name] = MEASURES[name](self.hierarchy)
        return self._measures[name]

    def _nodes_of_ids(self, ids: str | Iterable[str]) -> ndarray:
        ids = [ids] if isinstance(ids, str) else list(ids)
        try:
            rows = list(map(self._rows.__getitem__, ids))
        except (KeyError, TypeError):
            rows = list(map(self.row, ids))  # slower, and says which id is wrong
        return self.hierarchy.nodes[np.array(rows, np.int64)]

    def _nodes_of_rows(self, rows: ArrayLike) -> ndarray:
        array = np.asarray(rows)
        if array.shape == (0,):
            return array.astype(np.int64)
        if array.ndim != 1 or array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= len(self.ids):
            raise HiernumError(f"Expected a list of rows of {self.name}: integers from 0 to {len(self) - 1}.")
        return self.hierarchy.nodes[array]

    def __getitem__(self, concept: str) -> Concept:
        return Concept(self, self.row(concept))

    @overload
    def get(self, concept: str) -> Concept | None: ...
    @overload
    def get(self, concept: str, default: _Default) -> Concept | _Default: ...
    def get(self, concept: str, default: object = None) -> object:
        """Return the concept with an id, or `default`.

        Args:
            concept: An id, which may be an obsolete or alternative one.
            default: What to return for an unknown id.
        """
        return self[concept] if concept in self._rows else default

    def __contains__(self, concept: object) -> bool:
        return concept in self._rows and concept not in self.contents.old_ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, Ontology) and self.contents.plain() == other.contents.plain()
        )

    def __hash__(self) -> int:
        return hash((len(self), self.ids[0], self.ids[-1]))

    def __reduce__(self) -> tuple[type[Ontology], tuple[Contents]]:
        return type(self), (self.contents,)

    def __repr__(self) -> str:
        return f"<Ontology {self.name}: {len(self):,} concepts over {', '.join(self.relations)}>"
