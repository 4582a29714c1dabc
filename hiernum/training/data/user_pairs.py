"""The user's pairs and triplets: telling which they are, and holding some back."""

import logging
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice
from os import PathLike
from typing import Any

from datasets import Dataset

from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.tables import Pairs, read_pairs
from hiernum.tables.cells import is_id_name, is_number, plain_name
from hiernum.tables.gold_scores import NLI_SCORES, as_similarities
from hiernum.training.data.pair_checks import check_not_labelled
from hiernum.training.data.splits import Correlation, Example, Material, Retrieval, Task, hold_out

logger = logging.getLogger(__name__)

HELD_OUT_SHARE = 0.15
MOST_HELD_OUT = 500
# Held-out texts look for their partners among this many more, lest the task be too easy to tell models apart.
RIVALS = 500
_ROUNDS = 20
_NEGATIVE = re.compile(r"(?:hard )?neg(?:atives?)?\b")


def read_examples(
    source: Any, columns: str | Sequence[str | int] | None, ontology: Ontology | None = None
) -> list[Example]:
    """Scored pairs if there are scores, triplets if a column is named `negative`, and else positive pairs."""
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
        return [Example(*pair, score=score) for pair, score in zip(texts, pairs.scores.tolist(), strict=True)]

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
        Example(first, second, first, negative.strip())
        for header, column in negatives.items() or [("", [""] * len(texts))]
        for (first, second), cell in zip(texts, column, strict=True)
        for negative in (cell.split("|") if plain_name(header) in ("neg", "negatives") else [cell])
    ]


def _read(source: Any, columns: Sequence[str | int], ontology: Ontology | None) -> Pairs:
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
    """A few words over and over, such as "yes" and "no", are labels and not negatives."""
    distinct = {row[2] for row in rows}
    return (
        len(distinct) > min(10, len(rows) // 2)
        and not set(map(plain_name, distinct)) - {""} <= NLI_SCORES.keys()
    )


def split_examples(examples: list[Example], seed: int) -> Material:
    """A pair that is repeated in either order, or a query with all its answers, stays on one side."""
    groups: dict[frozenset[str], list[Example]] = {}
    for example in examples:
        groups.setdefault(_pair(example), []).append(example)
    if examples[0].score is None:
        by_query: dict[frozenset[str], list[Example]] = {}
        for group in groups.values():
            by_query.setdefault(frozenset([group[0].first.casefold()]), []).extend(group)
        groups = by_query
    shuffled = random.Random(seed).sample(list(groups.values()), len(groups))
    tested, validated, trained = hold_out(shuffled, HELD_OUT_SHARE, MOST_HELD_OUT)
    kept = [example for group in trained for example in group]
    table = Dataset.from_dict(dict(zip(Example._fields, zip(*kept, strict=True), strict=True)))
    rivals = [group[0].second for group in trained[:RIVALS]]
    tasks = _tasks(validated, rivals), _tasks(tested, rivals)
    withheld = frozenset(example.first.casefold() for group in tested + validated for example in group)
    return Material(_epochs(table, seed), len(kept), *tasks, withheld)


def without_texts(material: Material, withheld: frozenset[str]) -> Material:
    """Drop the examples that have a withheld text: the user's pairs may be the ontology's synonyms too.

    The examples end if none is left, which shows when they have come round many times without one.
    """

    def allowed() -> Iterator[Example]:
        while found := next(filter(is_allowed, islice(material.examples, _ROUNDS * material.size)), None):
            yield found

    def is_allowed(example: Example) -> bool:
        return len(pair := _pair(example)) == 1 or pair.isdisjoint(withheld)

    return material._replace(examples=allowed())


def _pair(example: Example) -> frozenset[str]:
    return frozenset((example.first.casefold(), example.second.casefold()))


def _epochs(table: Dataset, seed: int) -> Iterator[Example]:
    for epoch in count():
        for batch in table.shuffle(seed=seed + epoch).iter(1024):
            yield from map(Example, *batch.values())


def _tasks(groups: list[list[Example]], rivals: list[str]) -> list[Task]:
    if not groups:
        return []
    if groups[0][0].score is not None:
        rows = [(row.first, row.second, row.score) for group in groups for row in group]
        first, second, scores = map(list, zip(*rows, strict=True))
        return [Correlation("scored pairs", first, second, scores)] if len(set(scores)) > 1 else []
    asked = [group[0] for group in groups]
    queries = {row.first for row in asked}
    others = [text for text in (*(row.negative for row in asked), *rivals) if text and text not in queries]
    documents = list(dict.fromkeys([row.second for row in asked] + others))
    right = [documents.index(row.second) for row in asked]
    return [Retrieval("text finds its partner", [row.first for row in asked], documents, right)]
