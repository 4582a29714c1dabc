"""Pairs of texts that the ontology says belong together, and tasks made of those that are held back."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

from datasets import Dataset

from hiernum.ontology import Concept, Ontology

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 500
# Fewer queries than this say nothing.
LEAST_QUERIES = 5
MOST_LIST_QUERIES = 200
MOST_DEFINITION_WORDS = 48
# How many of every ten examples are of each kind, while all the kinds are to be had.
_MIX = {"synonym": 4, "definition": 2, "parent": 1, "list": 3}
_SEPARATORS = ("; ", ", ", ". ")


@dataclass(frozen=True)
class Retrieval:
    """Each query should find the document at its place in `right`."""

    name: str
    queries: list[str]
    documents: list[str]
    right: list[int]


class Curriculum:
    """An ontology, split by concept. Of a held-out concept, training sees only the label, in passing."""

    def __init__(self, ontology: Ontology, seed: int) -> None:
        self._ontology = ontology
        self._random = random.Random(seed)
        concepts = list(ontology.values())
        self._random.shuffle(concepts)
        count = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(concepts)))
        count = count if count >= LEAST_QUERIES else 0
        self._held_out, self._kept = concepts[:count], concepts[count:]
        self._labels = {concept.label.casefold() for concept in concepts}
        self.withheld_names = {name for concept in self._held_out for name in self._other_names(concept)}
        self._withheld = {text.casefold() for text in self.withheld_names}
        self._withheld |= {_definition(concept).casefold() for concept in self._held_out}

    @cached_property
    def _facts(self) -> dict[str, list[tuple[str, str, str]]]:
        """By kind: two texts, and the concept that they are about."""
        facts = {
            "synonym": [(name, c.label, c.id) for c in self._kept for name in self._names(c)[1:]],
            "definition": [
                (_definition(c), c.label, c.id) for c in self._kept if self._may_use(_definition(c))
            ],
            "parent": [(c.label, self._ontology[p].label, p) for c in self._kept for p in c.parents],
        }
        for kind in facts.values():
            self._random.shuffle(kind)
        return {kind: found for kind, found in facts.items() if found}

    def __len__(self) -> int:
        """About how many different examples there are."""
        return len(self._kept) + sum(map(len, self._facts.values()))

    def examples(self, count: int) -> Dataset:
        """Columns `first`, `second`, and `subject`, which is equal in examples about the same concept."""
        streams: dict[str, Iterator[tuple[str, str, str]]] = {k: cycle(v) for k, v in self._facts.items()}
        streams["list"] = ((*self._lists(concept), f"list {concept.id}") for concept in cycle(self._kept))
        kinds = cycle(kind for kind, share in _MIX.items() if kind in streams for _ in range(share))
        rows = [next(streams[next(kinds)]) for _ in range(count)]
        return Dataset.from_dict(
            dict(zip(("first", "second", "subject"), zip(*rows, strict=True), strict=True))
        )

    def held_out_tasks(self) -> list[Retrieval]:
        # Relatives are the documents that are hard to tell from the right one.
        rivals = [self._relative(concept) for concept in self._held_out for _ in range(4)]
        labels = list(dict.fromkeys(concept.label for concept in (*self._held_out, *rivals)))
        place = {label: row for row, label in enumerate(labels)}
        synonyms = [
            (self._random.choice(names), place[concept.label])
            for concept in self._held_out
            if (names := self._other_names(concept))
        ]
        definitions = [(_definition(c), place[c.label]) for c in self._held_out if c.definition]
        lists = [self._lists(concept) for concept in self._held_out[:MOST_LIST_QUERIES]]
        tasks = {
            "unseen synonym finds its label": (synonyms, labels),
            "definition finds its label": (definitions, labels),
            "list finds its rewording": (
                [(a, row) for row, (a, _) in enumerate(lists)],
                [b for _, b in lists],
            ),
        }
        return [
            Retrieval(name, [query for query, _ in asked], documents, [right for _, right in asked])
            for name, (asked, documents) in tasks.items()
            if len(asked) >= LEAST_QUERIES
        ]

    def _other_names(self, concept: Concept) -> list[str]:
        """Its exact synonyms and labels in other languages, unless they are some concept's label."""
        names = (name.text for name in concept.names if name.kind != "loose")
        return list(dict.fromkeys(name for name in names if name.casefold() not in self._labels))

    def _names(self, concept: Concept) -> list[str]:
        """The names that training may see, the label first."""
        return [concept.label, *filter(self._may_use, self._other_names(concept))]

    def _may_use(self, text: str) -> bool:
        return bool(text) and text.casefold() not in self._withheld

    def _relative(self, concept: Concept) -> Concept:
        """A parent, child or sibling; the concept itself if it has none."""
        near = self._random.choice([concept.parents, concept.children]) or concept.parents or concept.children
        if not near:
            return concept
        relative = self._ontology[self._random.choice(near)]
        if relative.id in concept.parents and self._random.random() < 0.5:
            relative = self._ontology[self._random.choice(relative.children)]
        return concept if relative.id in concept.opposites else relative

    def _lists(self, concept: Concept) -> tuple[str, str]:
        """One case as two people might list it: in other words, more or less exactly, and in part."""
        case = [concept]
        for _ in range(self._random.randint(2, 9)):
            # The things of a real case come in clusters.
            near = self._random.random() < 0.4
            case.append(self._relative(self._relative(case[-1])) if near else self._random.choice(self._kept))
        return self._account(case), self._account(case)

    def _account(self, case: list[Concept]) -> str:
        told = self._random.sample(case, max(2, round(len(case) * self._random.uniform(0.4, 0.8))))
        told = [self._relative(concept) if self._random.random() < 0.5 else concept for concept in told]
        names = dict.fromkeys(self._random.choice(self._names(concept)) for concept in told)
        return self._random.choice(_SEPARATORS).join(names)


def _definition(concept: Concept) -> str:
    return " ".join((concept.definition or "").split()[:MOST_DEFINITION_WORDS])
