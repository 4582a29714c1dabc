"""Pairs of texts that the ontology says belong together, and tasks from the concepts that are held back."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, cycle

from hiernum.ontology import Concept, Ontology
from hiernum.training.data.splits import LEAST_TO_TEST, Example, Material, Retrieval, hold_out
from hiernum.training.recipe import MIX

# Of the concepts, for validation and again for the test.
HELD_OUT_SHARE = 0.08
MOST_HELD_OUT = 400
MOST_LIST_QUERIES = 100
MOST_DEFINITION_WORDS = 32
# Examples come this many at a time from neighbouring concepts, so that each is a hard negative for the rest.
CLUSTER = 3
# An example of a rare kind comes at most this many times as often as one of the most plentiful.
MOST_REPEATS = 6
_SEPARATORS = ("; ", ", ", ". ")


class Curriculum:
    """An ontology, split by concept. Of a held-out concept, training sees only the label, in passing."""

    def __init__(
        self, ontology: Ontology, seed: int, ignore: Iterable[str] = (), taught: Iterable[str] = ()
    ) -> None:
        """`ignore`: names to leave out. `taught`: texts that training sees elsewhere, which no task asks."""
        self._ontology = ontology
        self._random = random.Random(seed)
        concepts = list(ontology.values())
        self._random.shuffle(concepts)
        self._tested, self._validated, self._kept = hold_out(concepts, HELD_OUT_SHARE, MOST_HELD_OUT)
        held = self._tested + self._validated
        self._withheld = {name.casefold() for name in ignore}
        self._taught = {text.casefold() for text in taught}
        self._unseen = {concept.id: self._own_synonyms(concept) for concept in held}
        self.withheld_names = set(chain.from_iterable(self._unseen.values()))
        self._withheld |= {text.casefold() for text in self.withheld_names}
        self._withheld |= {_definition(concept).casefold() for concept in held}

    def material(self, mix: Mapping[str, float] = MIX) -> Material:
        """`mix`: how often each kind of example comes, of the kinds that are to be had."""
        test, validation = self._tasks(self._tested, mix), self._tasks(self._validated, mix)
        # Siblings come together and, where there is no hierarchy, names that begin alike.
        ordered = sorted(self._kept, key=lambda concept: (concept.parents[:1], concept.label))
        makers: dict[str, Callable[[Concept], list[Example]]] = {
            "synonym": self._synonyms,
            "definition": self._definitions,
            "parent": self._parents,
            "opposite": self._opposites,
        }
        facts = {kind: self._clusters(map(make, ordered)) for kind, make in makers.items() if mix.get(kind)}
        size = len(self._kept) + sum(map(len, chain(*facts.values())))
        return Material(self._examples(facts, mix), size, validation, test)

    def names(self, concept: Concept) -> list[str]:
        """The label, and then those exact synonyms and translations that training may see."""
        return [concept.label, *filter(self._may_use, concept.synonyms)]

    def relative(self, concept: Concept) -> Concept:
        """A parent, child or sibling, but no opposite; the concept itself if it has none."""
        pick = self._random.choice
        near = pick([concept.parents, concept.children]) or concept.parents or concept.children
        if not near:
            return concept
        relative = self._ontology[pick(near)]
        if relative.id in concept.parents and self._random.random() < 0.5:
            relative = self._ontology[pick(relative.children)]
        return concept if relative.id in concept.opposites else relative

    def _synonyms(self, concept: Concept) -> list[Example]:
        return [Example(name, concept.label, concept.id) for name in self.names(concept)[1:]]

    def _definitions(self, concept: Concept) -> list[Example]:
        text = _definition(concept)
        return [Example(text, concept.label, concept.id)] if self._may_use(text) else []

    def _parents(self, concept: Concept) -> list[Example]:
        return [Example(concept.label, self._ontology[parent].label, parent) for parent in concept.parents]

    def _opposites(self, concept: Concept) -> list[Example]:
        """A name is nearer to another of its concept's, or to the definition, than to an opposite's."""
        names = self.names(concept) if concept.opposites else []
        described = [one.first for one in self._definitions(concept)] if len(names) == 1 else []
        pick = self._random.choice
        return [
            Example(name, pick(alike), concept.id, pick(self.names(self._ontology[other])))
            for other in concept.opposites
            for name in names
            if (alike := [text for text in names if text != name] or described)
        ]

    def _clusters(self, by_concept: Iterable[list[Example]]) -> list[list[Example]]:
        clusters = []
        # One example of each concept at a time, so that a cluster is about different concepts.
        for layer in _layers([self._random.sample(own, len(own)) for own in by_concept if own]):
            clusters += [layer[start : start + CLUSTER] for start in range(0, len(layer), CLUSTER)]
        self._random.shuffle(clusters)
        return clusters

    def _examples(self, facts: dict[str, list[list[Example]]], mix: Mapping[str, float]) -> Iterator[Example]:
        streams = {kind: cycle(clusters) for kind, clusters in facts.items() if clusters}
        most = max((len(facts[kind]) / mix[kind] for kind in streams), default=0)
        weights = {kind: min(mix[kind], MOST_REPEATS * len(facts[kind]) / most) for kind in streams}
        weights["list"] = mix.get("list", 0) if streams else 1
        while True:
            (kind,) = self._random.choices(list(weights), list(weights.values()))
            if kind in streams:
                yield from next(streams[kind])
            else:
                for concept in self._random.choices(self._kept, k=CLUSTER):
                    yield Example(*self._lists(concept), f"list {concept.id}")

    def _tasks(self, concepts: list[Concept], mix: Mapping[str, float]) -> list[Retrieval]:
        # Relatives are the documents that are hard to tell from the right one.
        rivals = [self.relative(concept) for concept in concepts for _ in range(4)]
        labels = list(dict.fromkeys(concept.label for concept in (*concepts, *rivals)))
        place = {label: row for row, label in enumerate(labels)}
        synonyms = [
            (self._random.choice(self._unseen[c.id]), place[c.label]) for c in concepts if self._unseen[c.id]
        ]
        definitions = [
            (_definition(c), place[c.label])
            for c in concepts
            if c.definition and c.definition.casefold() not in self._taught
        ]
        lists = [self._lists(concept) for concept in concepts[:MOST_LIST_QUERIES] if mix.get("list")]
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
            if len(asked) >= LEAST_TO_TEST
        ]

    def _own_synonyms(self, concept: Concept) -> list[str]:
        """Those that have one right answer, and that are more than the label in another letter case."""
        return [
            name
            for name in filter(self._may_use, concept.synonyms)
            if name.casefold() != concept.label.casefold()
            and name.casefold() not in self._taught
            and len(self._ontology.find(name)) == 1
        ]

    def _may_use(self, text: str) -> bool:
        return bool(text) and text.casefold() not in self._withheld

    def _lists(self, concept: Concept) -> tuple[str, str]:
        """One case as two people might list it: in other words, more or less exactly, and in part."""
        case = [concept]
        for _ in range(self._random.randint(2, 9)):
            # The things of a real case come in clusters.
            near = self._random.random() < 0.4
            case.append(self.relative(self.relative(case[-1])) if near else self._random.choice(self._kept))
        return self._account(case), self._account(case)

    def _account(self, case: list[Concept]) -> str:
        told = self._random.sample(case, max(2, round(len(case) * self._random.uniform(0.4, 0.8))))
        told = [self.relative(concept) if self._random.random() < 0.5 else concept for concept in told]
        names = dict.fromkeys(self._random.choice(self.names(concept)) for concept in told)
        return self._random.choice(_SEPARATORS).join(names)


def _layers(lists: list[list[Example]]) -> Iterator[list[Example]]:
    """The last of each list, then the last of what is left, and so on."""
    while lists:
        yield [own.pop() for own in lists]
        lists = [own for own in lists if own]


def _definition(concept: Concept) -> str:
    return " ".join(concept.definition.split()[:MOST_DEFINITION_WORDS])
