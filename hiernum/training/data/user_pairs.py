"""Reading the user's scored pairs, positive pairs or triplets, and splitting them."""

import logging
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice
from os import PathLike
from typing import Any

import numpy as np

from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.tables import Pairs, read_pairs
from hiernum.tables.cells import is_id_name, is_number, plain_name
from hiernum.tables.gold_scores import NLI_SCORES, as_similarities
from hiernum.training.data.examples import DistillationExample, Example, Pair, PositivePair, ScoredPair
from hiernum.training.data.held_out import CorrelationTask, HeldOutTask, RetrievalTask
from hiernum.training.data.pair_checks import check_not_labelled
from hiernum.training.data.splits import Splits, hold_out

logger = logging.getLogger(__name__)

HELD_OUT_SHARE = 0.15
MOST_HELD_OUT = 500
# A retrieval task gets this many training texts as negatives, or it would be too easy to tell models apart.
EXTRA_NEGATIVES = 500
_MOST_EPOCHS_SKIPPED = 20
_NEGATIVE = re.compile(r"(?:hard )?neg(?:atives?)?\b")


def read_training_pairs(
    source: Any, columns: str | Sequence[str | int] | None, ontology: Ontology | None = None
) -> list[Pair]:
    """Read scored pairs if there are scores, triplets if a column is `negative`, else positive pairs.

    With `ontology`, a column of its concept ids is refused.
    """
    if isinstance(source, list | tuple) and source and all(map(_is_triplet, source)) and _varied(source):
        source = [dict(zip(("anchor", "positive", "negative"), row, strict=True)) for row in source]
    named = columns.split(",") if isinstance(columns, str) else list(columns or ())
    pairs = _read(source, named, ontology)
    name = source if isinstance(source, str | PathLike) else "the table of pairs"
    texts = list(zip(pairs.first, pairs.second, strict=True))
    if pairs.scores is not None:
        if len(set(pairs.scores)) < 2:
            raise HiernumError(
                f"All the scores in {name} are equal, so they teach nothing. Give both alike and unlike "
                "pairs or, if every pair is alike, leave the scores out."
            )
        return [ScoredPair(*pair, score) for pair, score in zip(texts, pairs.scores.tolist(), strict=True)]

    negatives = {
        header: column for header, column in pairs.extra.items() if _NEGATIVE.match(plain_name(header))
    }
    others = [header for header in pairs.extra if not is_id_name(header)]
    # An unread column may be the one that says which pairs are unlike.
    if others and not negatives and not named:
        raise HiernumError(
            f"{name} has no scores, but has a column {others[0]!r}. If that is the score, write it in "
            "numbers and name it with --columns A,B,SCORE (columns= in Python); if it is an unlike text, "
            "head the columns anchor, positive and negative; if every pair is alike, give --columns A,B."
        )
    logger.info(
        "%s has no scores, so its %s are taken to be alike", name, "first two texts" if negatives else "pairs"
    )
    # A cell that held a list has its items joined by bars.
    return [
        PositivePair(first, second, first, negative.strip())
        for header, column in negatives.items() or [("", [""] * len(texts))]
        for (first, second), cell in zip(texts, column, strict=True)
        for negative in (cell.split("|") if plain_name(header) in ("neg", "negatives") else [cell])
    ]


def _read(source: Any, columns: Sequence[str | int], ontology: Ontology | None) -> Pairs:
    """Read the table, with scores that rise with similarity if it has any."""
    try:
        pairs = read_pairs(source, scores=False if len(columns) == 2 else None, columns=columns)
    except HiernumError as error:
        # The texts alone may show why: one of them is an id, or the named score is an NLI label in words.
        texts = partial(read_pairs, source, scores=False, columns=columns[:2] or [1, 2])
        try:
            below_first_row = texts(header=True)
        except HiernumError:
            raise error from None
        check_not_labelled(below_first_row, ontology)
        try:
            pairs = texts()
        except HiernumError:
            raise error from None
        named = {name: cells for name, cells in pairs.extra.items() if name in columns[2:]}
        pairs = as_similarities(replace(pairs, extra=named), source)
        if pairs.scores is None:
            raise
        return pairs
    check_not_labelled(pairs, ontology)
    return as_similarities(pairs, source, named=len(columns) == 3)


def _is_triplet(row: object) -> bool:
    return (
        isinstance(row, list | tuple) and len(row) == 3 and isinstance(row[2], str) and not is_number(row[2])
    )


def _varied(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the third cells are varied enough to be negatives, not labels such as "yes"."""
    distinct = {row[2] for row in rows}
    return (
        len(distinct) > min(10, len(rows) // 2)
        and not set(map(plain_name, distinct)) - {""} <= NLI_SCORES.keys()
    )


def split_pairs(examples: list[Pair], seed: int) -> Splits:
    """Split the pairs. A pair repeated in either order, or a query with its answers, stays together."""
    groups: dict[frozenset[str], list[Pair]] = {}
    for example in examples:
        groups.setdefault(_pair_key(example), []).append(example)
    if isinstance(examples[0], PositivePair):
        by_query: dict[frozenset[str], list[Pair]] = {}
        for group in groups.values():
            by_query.setdefault(frozenset([group[0].first.casefold()]), []).extend(group)
        groups = by_query
    shuffled = random.Random(seed).sample(list(groups.values()), len(groups))
    tested, validated, trained = hold_out(shuffled, HELD_OUT_SHARE, MOST_HELD_OUT)
    kept = [example for group in trained for example in group]
    negatives = [group[0].second for group in trained[:EXTRA_NEGATIVES]]
    tasks = _tasks(validated, negatives), _tasks(tested, negatives)
    withheld = frozenset(example.first.casefold() for group in tested + validated for example in group)
    return Splits(_epochs(kept, seed), len(kept), *tasks, withheld)


def without_texts(splits: Splits, withheld: frozenset[str]) -> Splits:
    """Drop the examples that have a withheld text: the user's pairs may be the ontology's synonyms too.

    The examples end if many epochs pass without one that is allowed.
    """

    def allowed() -> Iterator[Example]:
        while found := next(
            filter(is_allowed, islice(splits.examples, _MOST_EPOCHS_SKIPPED * splits.size)), None
        ):
            yield found

    def is_allowed(example: Example) -> bool:
        if isinstance(example, DistillationExample):
            return True
        return len(pair := _pair_key(example)) == 1 or pair.isdisjoint(withheld)

    return splits._replace(examples=allowed())


def _pair_key(example: Pair) -> frozenset[str]:
    return frozenset((example.first.casefold(), example.second.casefold()))


def _epochs(pairs: list[Pair], seed: int) -> Iterator[Pair]:
    """Yield the pairs for ever, shuffled anew for each epoch."""
    for epoch in count():
        order = np.random.default_rng(seed + epoch).permutation(len(pairs))
        yield from map(pairs.__getitem__, order.tolist())


def _tasks(groups: list[list[Pair]], negatives: list[str]) -> list[HeldOutTask]:
    """Make a correlation task of held-out scored pairs, or a retrieval task of positive pairs."""
    if not groups:
        return []
    if rows := [row for group in groups for row in group if isinstance(row, ScoredPair)]:
        first, second, scores = map(list, zip(*rows, strict=True))
        return [CorrelationTask("scored pairs", first, second, scores)] if len(set(scores)) > 1 else []
    asked = [row for row, *_ in groups if isinstance(row, PositivePair)]
    queries = {row.first for row in asked}
    others = [text for text in (*(row.negative for row in asked), *negatives) if text and text not in queries]
    documents = list(dict.fromkeys([row.second for row in asked] + others))
    right = [documents.index(row.second) for row in asked]
    return [RetrievalTask("text finds its partner", [row.first for row in asked], documents, right)]
