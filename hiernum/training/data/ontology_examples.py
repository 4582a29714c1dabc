"""Positive pairs made from an ontology, and retrieval tasks made from its held-out concepts."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, cycle

from hiernum.ontology import Concept, Ontology
from hiernum.training.data.examples import PositivePair
from hiernum.training.data.held_out import RetrievalTask
from hiernum.training.data.splits import LEAST_TO_TEST, Splits, hold_out
from hiernum.training.recipe import MIX

# The share of the concepts in the validation split, and again in the test split.
HELD_OUT_SHARE = 0.08
MOST_HELD_OUT = 400
MOST_LIST_QUERIES = 100
MOST_DEFINITION_WORDS = 32
# Examples come this many at a time from neighbouring concepts, so that each is a hard negative for the rest.
CLUSTER = 3
# An example of a rare kind comes at most this many times as often as one of the most plentiful.
MOST_REPEATS = 6
_SEPARATORS = ("; ", ", ", ". ")


class ExampleSampler:
    """Splits an ontology by concept, and samples training examples from it.

    Of a held-out concept, training sees no more than the label, in the examples of other concepts.

    Args:
        ontology: The ontology to sample from.
        seed: Decides the split and the examples.
        ignore: Names to leave out.
        seen_elsewhere: Texts that training sees in other inputs, and that are therefore no task's query.

    Attributes:
        withheld_names: The synonyms of held-out concepts that training must not see.
    """

    def __init__(
        self, ontology: Ontology, seed: int, ignore: Iterable[str] = (), seen_elsewhere: Iterable[str] = ()
    ) -> None:
        self._ontology = ontology
        self._rng = random.Random(seed)
        concepts = list(ontology.values())
        self._rng.shuffle(concepts)
        self._tested, self._validated, self._trained = hold_out(concepts, HELD_OUT_SHARE, MOST_HELD_OUT)
        held = self._tested + self._validated
        self._withheld = {name.casefold() for name in ignore}
        self._seen_elsewhere = {text.casefold() for text in seen_elsewhere}
        self._unseen = {concept.id: self._testable_synonyms(concept) for concept in held}
        self.withheld_names = set(chain.from_iterable(self._unseen.values()))
        self._withheld |= {text.casefold() for text in self.withheld_names}
        self._withheld |= {_definition(concept).casefold() for concept in held}

    def splits(self, mix: Mapping[str, float] = MIX) -> Splits:
        """Return the splits. `mix` weighs each kind of example, of those that the ontology can give."""
        test, validation = self._tasks(self._tested, mix), self._tasks(self._validated, mix)
        # Siblings come together and, where there is no hierarchy, names that begin alike.
        ordered = sorted(self._trained, key=lambda concept: (concept.parents[:1], concept.label))
        makers: dict[str, Callable[[Concept], list[PositivePair]]] = {
            "synonym": self._synonyms,
            "definition": self._definitions,
            "parent": self._parents,
            "opposite": self._opposites,
        }
        by_kind = {kind: self._clusters(map(make, ordered)) for kind, make in makers.items() if mix.get(kind)}
        size = len(self._trained) + sum(map(len, chain(*by_kind.values())))
        return Splits(self._examples(by_kind, mix), size, validation, test)

    def names(self, concept: Concept) -> list[str]:
        """Return the label, and then the exact synonyms and translations that training may see."""
        return [concept.label, *filter(self._may_use, concept.synonyms)]

    def relative(self, concept: Concept) -> Concept:
        """Draw a parent, child or sibling. If there is none, or it is an opposite, return the concept."""
        pick = self._rng.choice
        near = pick([concept.parents, concept.children]) or concept.parents or concept.children
        if not near:
            return concept
        relative = self._ontology[pick(near)]
        if relative.id in concept.parents and self._rng.random() < 0.5:
            relative = self._ontology[pick(relative.children)]
        return concept if relative.id in concept.opposites else relative

    def _synonyms(self, concept: Concept) -> list[PositivePair]:
        return [PositivePair(name, concept.label, concept.id) for name in self.names(concept)[1:]]

    def _definitions(self, concept: Concept) -> list[PositivePair]:
        text = _definition(concept)
        return [PositivePair(text, concept.label, concept.id)] if self._may_use(text) else []

    def _parents(self, concept: Concept) -> list[PositivePair]:
        return [
            PositivePair(concept.label, self._ontology[parent].label, parent) for parent in concept.parents
        ]

    def _opposites(self, concept: Concept) -> list[PositivePair]:
        """Pair each name with another name or the definition, with an opposite as the hard negative."""
        names = self.names(concept) if concept.opposites else []
        described = [one.first for one in self._definitions(concept)] if len(names) == 1 else []
        pick = self._rng.choice
        return [
            PositivePair(name, pick(alike), concept.id, pick(self.names(self._ontology[other])))
            for other in concept.opposites
            for name in names
            if (alike := [text for text in names if text != name] or described)
        ]

    def _clusters(self, by_concept: Iterable[list[PositivePair]]) -> list[list[PositivePair]]:
        """Group the examples of neighbouring concepts into clusters, and shuffle the clusters."""
        clusters = []
        # One example of each concept at a time, so that a cluster is about different concepts.
        for layer in _layers([self._rng.sample(own, len(own)) for own in by_concept if own]):
            clusters += [layer[start : start + CLUSTER] for start in range(0, len(layer), CLUSTER)]
        self._rng.shuffle(clusters)
        return clusters

    def _examples(
        self, by_kind: dict[str, list[list[PositivePair]]], mix: Mapping[str, float]
    ) -> Iterator[PositivePair]:
        """Yield clusters for ever, drawing the kind of each by `mix`."""
        streams = {kind: cycle(clusters) for kind, clusters in by_kind.items() if clusters}
        most = max((len(by_kind[kind]) / mix[kind] for kind in streams), default=0)
        weights = {kind: min(mix[kind], MOST_REPEATS * len(by_kind[kind]) / most) for kind in streams}
        weights["list"] = mix.get("list", 0) if streams else 1
        while True:
            (kind,) = self._rng.choices(list(weights), list(weights.values()))
            if kind in streams:
                yield from next(streams[kind])
            else:
                for concept in self._rng.choices(self._trained, k=CLUSTER):
                    yield PositivePair(*self._list_pair(concept), f"list {concept.id}")

    def _tasks(self, concepts: list[Concept], mix: Mapping[str, float]) -> list[RetrievalTask]:
        """Make the synonym, definition and list tasks of held-out concepts, where there are enough."""
        # The labels of relatives are the hard negatives.
        negatives = [self.relative(concept) for concept in concepts for _ in range(4)]
        labels = list(dict.fromkeys(concept.label for concept in (*concepts, *negatives)))
        place = {label: row for row, label in enumerate(labels)}
        synonyms = [
            (self._rng.choice(self._unseen[c.id]), place[c.label]) for c in concepts if self._unseen[c.id]
        ]
        definitions = [
            (_definition(c), place[c.label])
            for c in concepts
            if c.definition and c.definition.casefold() not in self._seen_elsewhere
        ]
        lists = [self._list_pair(concept) for concept in concepts[:MOST_LIST_QUERIES] if mix.get("list")]
        tasks = {
            "unseen synonym finds its label": (synonyms, labels),
            "definition finds its label": (definitions, labels),
            "list finds its rewording": (
                [(a, row) for row, (a, _) in enumerate(lists)],
                [b for _, b in lists],
            ),
        }
        return [
            RetrievalTask(name, [query for query, _ in queries], documents, [right for _, right in queries])
            for name, (queries, documents) in tasks.items()
            if len(queries) >= LEAST_TO_TEST
        ]

    def _testable_synonyms(self, concept: Concept) -> list[str]:
        """Return the synonyms that name only this concept, and differ from its label beyond case."""
        return [
            name
            for name in filter(self._may_use, concept.synonyms)
            if name.casefold() != concept.label.casefold()
            and name.casefold() not in self._seen_elsewhere
            and len(self._ontology.find(name)) == 1
        ]

    def _may_use(self, text: str) -> bool:
        return bool(text) and text.casefold() not in self._withheld

    def _list_pair(self, concept: Concept) -> tuple[str, str]:
        """Draw a set of concepts around this one, and list it twice, as two people might."""
        case = [concept]
        for _ in range(self._rng.randint(2, 9)):
            # The things of a real case come in clusters.
            near = self._rng.random() < 0.4
            case.append(self.relative(self.relative(case[-1])) if near else self._rng.choice(self._trained))
        return self._describe(case), self._describe(case)

    def _describe(self, case: list[Concept]) -> str:
        """List some of the concepts under random names, replacing about half by relatives."""
        listed = self._rng.sample(case, max(2, round(len(case) * self._rng.uniform(0.4, 0.8))))
        listed = [self.relative(concept) if self._rng.random() < 0.5 else concept for concept in listed]
        names = dict.fromkeys(self._rng.choice(self.names(concept)) for concept in listed)
        return self._rng.choice(_SEPARATORS).join(names)


def _layers(lists: list[list[PositivePair]]) -> Iterator[list[PositivePair]]:
    """Yield the last item of each list, then the last of what is left, and so on."""
    while lists:
        yield [own.pop() for own in lists]
        lists = [own for own in lists if own]


def _definition(concept: Concept) -> str:
    return " ".join(concept.definition.split()[:MOST_DEFINITION_WORDS])
