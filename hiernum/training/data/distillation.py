"""Distillation data: a teacher's scores of texts, as targets for the student's cosines.

The texts are cut into groups of related ones, and the teacher scores each group once. A batch takes some
clusters of neighbours from a group, and the student learns from all the pairs among them.
"""

from __future__ import annotations

import logging
import random
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from hiernum.common.arrays import top_k
from hiernum.encoding import Encoder
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.training.data.examples import DistillationExample
from hiernum.training.data.held_out import CorrelationTask, HeldOutTask
from hiernum.training.data.splits import Splits, hold_out

if TYPE_CHECKING:
    from hiernum.sources import Source

logger = logging.getLogger(__name__)

# Keyed by the teacher's `quick_matrix`: the most texts that it scores, and the most in a group.
MOST_TEXTS = {True: 40_000, False: 5000}
GROUP = {True: 2500, False: 32}
OWN_TEXTS = 20_000
HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 500
# A cluster is a text, some of its nearest by the teacher, and some that only the base takes to be near.
NEAREST, FROM_TEACHER, FROM_BASE = 10, 4, 1
_PROBES = 16


class DistillationSet(NamedTuple):
    """A teacher, and the distinct texts that it scores."""

    teacher: Source
    texts: list[str]

    @classmethod
    def of(cls, teacher: Source, texts: list[str], ontology: Ontology, seed: int) -> DistillationSet:
        """Sample the user's texts or, if there are none, the teacher's words and the ontology's labels."""
        most, rng = MOST_TEXTS[teacher.quick_matrix], random.Random(seed)
        if not texts:
            texts = teacher.objects(min(most, OWN_TEXTS))
            labels = [concept.label for concept in ontology.values()]
            texts += rng.sample(labels, min(len(labels), min(most, OWN_TEXTS) - len(texts)))
        distinct = sorted({text.strip() for text in texts} - {""})
        if len(distinct) > most:
            logger.info("The teacher is asked about %s of the %s texts", f"{most:,}", f"{len(distinct):,}")
        return cls(teacher, rng.sample(distinct, min(most, len(distinct))))

    def signature(self) -> list[object]:
        """Return the texts and a few of the teacher's scores, for the run's fingerprint."""
        probes = self.texts[:_PROBES]
        return [self.texts, self.teacher.score_matrix(probes, probes).round(2).tolist()]


class _Group(NamedTuple):
    """Some texts, as indices into the distillation set, and their scores, each of shape (texts, texts)."""

    places: NDArray[np.int64]
    teacher: NDArray[np.float32]
    base: NDArray[np.float32]


def split_distillation(
    dataset: DistillationSet, student: Encoder, size: int, seed: int, verbose: bool
) -> Splits:
    """Have the teacher score the texts, and split them. Held-out texts are in no training batch.

    Each `size` consecutive examples are one batch, and must be used together.
    """
    teacher, texts = dataset
    rng = np.random.default_rng(seed)
    logger.info("Asking %s about %s texts", teacher.name, f"{len(texts):,}")
    vectors = student.parts(texts, progress=verbose, check_script=False).text
    parts = list(_bisect(vectors, np.arange(len(texts)), GROUP[teacher.quick_matrix]))
    # Random groups show the student how far apart the topics are.
    if len(parts) > 1:
        parts += np.array_split(rng.permutation(len(texts)), len(parts))[: -(-len(parts) // 8)]
    groups = []
    for places in tqdm(parts, "Asking the teacher", unit="group", disable=not verbose, delay=2):
        own = [texts[place] for place in places]
        scores = np.asarray(teacher.score_matrix(own, own), np.float32)
        np.fill_diagonal(scores, np.nan)
        groups.append(_Group(places, scores, vectors[places] @ vectors[places].T))
    _to_cosines(groups, teacher.name)

    tested, validated, trained = hold_out(list(range(len(texts))), HELD_OUT_SHARE, MOST_HELD_OUT)
    validation = _tasks(groups, texts, validated, tested, rng)
    test = _tasks(groups, texts, tested, validated, rng)
    kept = [_restrict(group, np.isin(group.places, trained)) for group in groups]
    kept = [group for group in kept if len(group.places)]
    if not kept:
        raise _too_few(teacher.name)
    return Splits(_examples(kept, texts, size, rng), len(trained), validation, test)


def _bisect(vectors: NDArray, places: NDArray, most: int) -> Iterator[NDArray]:
    """Halve the texts along their first principal component, until no part has more than `most`."""
    if len(places) <= most:
        yield places
        return
    centred = vectors[places] - vectors[places].mean(axis=0)
    direction = centred[0]
    for _ in range(8):
        direction = centred @ direction @ centred
        direction /= np.abs(direction).max() or 1
    for half in np.array_split(places[(centred @ direction).argsort(kind="stable")], 2):
        yield from _bisect(vectors, half, most)


def _to_cosines(groups: list[_Group], name: str) -> None:
    """Map the teacher's scores onto the base's cosines by quantile, so that only their order counts."""
    given = np.sort(np.concatenate([group.teacher[~np.isnan(group.teacher)] for group in groups]))
    if not len(given) or given[0] == given[-1]:
        raise _too_few(name)
    cosines = np.sort(np.concatenate([group.base[~np.isnan(group.teacher)] for group in groups]))
    # The few highest scores matter most, so the knots lie closest there.
    from_top = np.r_[np.geomspace(1, len(given), 100), np.linspace(1, len(given), 50)].astype(np.int64)
    knots = np.unique(given[-from_top])
    middles = (given.searchsorted(knots) + given.searchsorted(knots, "right") - 1) // 2
    for group in groups:
        group.teacher[:] = np.interp(group.teacher, knots, cosines[middles])


def _too_few(name: str) -> HiernumError:
    return HiernumError(
        f"The teacher {name} puts no two pairs of the texts in order. Give texts that it covers as --text "
        "(text= in Python) or, if it is a table of scores, give it as --pairs (pairs=)."
    )


def _restrict(group: _Group, wanted: NDArray[np.bool_]) -> _Group:
    """Keep the wanted texts that the teacher scores with another wanted one."""
    rows = np.flatnonzero(wanted & (~np.isnan(group.teacher) & wanted).any(axis=1))
    return _Group(group.places[rows], *(scores[np.ix_(rows, rows)] for scores in group[1:]))


def _nearest(scores: NDArray) -> NDArray[np.int64]:
    """Return the indices of a text's nearest neighbours, from its scores of shape (texts,)."""
    count = min(NEAREST, len(scores) - 1)
    return top_k(scores, count)


def _examples(
    groups: list[_Group], texts: list[str], size: int, rng: np.random.Generator
) -> Iterator[DistillationExample]:
    """Yield batches of `size` for ever. A pair of texts from different draws has no target."""
    while True:
        targets, batch = np.full((size, size), np.nan, np.float32), list[str]()
        while room := size - len(batch):
            group = groups[rng.integers(len(groups))]
            rows = _clusters(group, room, rng)
            span = slice(len(batch), len(batch) + len(rows))
            targets[span, span] = group.teacher[np.ix_(rows, rows)]
            batch += [texts[place] for place in group.places[rows]]
        yield from (DistillationExample(text, row) for text, row in zip(batch, targets, strict=True))


def _clusters(group: _Group, count: int, rng: np.random.Generator) -> list[int]:
    """Draw up to `count` rows of a group: random texts, each with some of its neighbours."""
    rows: dict[int, None] = {}
    for row in rng.permutation(len(group.places)):
        by_teacher, by_base = (rng.permutation(_nearest(scores[row])) for scores in group[1:])
        rows |= dict.fromkeys([row, *by_teacher[:FROM_TEACHER], *by_base[:FROM_BASE]])
        if len(rows) >= count:
            break
    return list(rows)[:count]


def _tasks(
    groups: list[_Group], texts: list[str], asked: list[int], withheld: list[int], rng: np.random.Generator
) -> list[HeldOutTask]:
    """Pair each asked text with a neighbour by the teacher, one by the base, and a random text."""
    pairs = {}
    for group in groups:
        allowed = ~np.isin(group.places, withheld)
        for row in np.flatnonzero(np.isin(group.places, asked)):
            choices = _nearest(group.teacher[row]), _nearest(group.base[row]), np.arange(len(allowed))
            for column in map(rng.choice, choices):
                if allowed[column] and not np.isnan(score := group.teacher[row, column]):
                    pairs[texts[group.places[row]], texts[group.places[column]]] = float(score)
    if len(set(pairs.values())) < 2:
        return []
    first, second = map(list, zip(*pairs, strict=True))
    return [CorrelationTask("agrees with the teacher", first, second, list(pairs.values()))]
