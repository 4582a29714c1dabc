"""Reading gold scores as they are meant, so that a higher score always means more alike."""

import logging
import re
from dataclasses import replace
from os import PathLike

import numpy as np

from hiernum.errors import HiernumError
from hiernum.tables.cells import plain_name
from hiernum.tables.pairs import Pairs

log = logging.getLogger(__name__)

_DISTANCE = re.compile(
    r"\b(?:dist|distances?|dissim|dissimilarity|divergence|unrelatedness|расстояние|дистанция|distanz|abstand)\b"
)
# These may rise or fall with similarity.
_UNCLEAR = re.compile(r"\b(?:rank|ranks|ranking|position|place|order|diff|difference|ранг|место|rang)\b")
_CLASS = re.compile(r"\b(?:labels?|class|category|gold|nli|entailment|метка)\b")
NLI_SCORES = {
    "entailment": 1.0,
    "entails": 1.0,
    "neutral": 0.5,
    "contradiction": 0.0,
    "not entailment": 0.0,
    "non entailment": 0.0,
}
_UNLABELLED = {"", "-", "-1"}


def as_similarities(pairs: Pairs, origin: object = None, named: bool = False) -> Pairs:
    """Return the pairs with scores that rise with similarity, or refuse scores that could mean either.

    Distances are negated. NLI's labels, as words, become 1, 0.5 and 0, and unlabelled pairs are left out.
    Ranks, and classes that are written as numbers, are refused.

    Args:
        pairs: The pairs as they were read.
        origin: What the pairs were read from. A path is named in messages.
        named: Whether the user named the score's column, and so said that a `label` of 0, 1 and 2 is a scale.

    >>> as_similarities(Pairs(["a", "a"], ["b", "c"], extra={"label": ["neutral", "entailment"]})).scores
    array([0.5, 1. ])
    """
    where = origin if isinstance(origin, str | PathLike) else "the table of pairs"
    if pairs.scores is None:
        return _with_nli_scores(pairs, where)
    if len(pairs.names) < 3:
        return pairs
    header = pairs.names[2]
    *texts, name = map(plain_name, pairs.names)
    if _UNCLEAR.search(name):
        raise HiernumError(
            f"In {where}, a higher {header!r} may mean more alike or less. Head the column `distance` if the "
            "most alike pairs have the lowest numbers, or `score` if they have the highest."
        )
    if _DISTANCE.search(name):
        log.info("In %s, a lower %r is taken to mean more alike", where, header)
        return replace(pairs, scores=-pairs.scores, names=(*pairs.names[:2], "score"))
    values = set(pairs.scores.tolist())
    if values <= {-1, 0, 1, 2, 3} and "score" not in name and "similarity" not in name:
        is_nli = set(texts) == {"premise", "hypothesis"}
        three_classes = len(values - {-1}) == 3 or values == {-1, 0, 1}
        if is_nli or (three_classes and _CLASS.search(name) and not named):
            raise HiernumError(
                f"In {where}, the numbers in {header!r} may be classes and not scores: in most NLI data 0 is "
                "entailment, 2 is contradiction and -1 is no label. Write such labels as the words "
                "entailment, neutral and contradiction. If a higher number does mean more alike, head the "
                "column `score`"
                + ("." if is_nli else " or name it with --columns A,B,SCORE (columns= in Python).")
            )
    return pairs


def _with_nli_scores(pairs: Pairs, where: object) -> Pairs:
    """Take scores from a column of NLI's labels, if there is one. A gold column goes before a rater's."""
    for header in sorted(pairs.extra, key=lambda header: "gold" not in header.casefold()):
        labels = {
            row: plain_name(cell)
            for row, cell in enumerate(pairs.extra[header])
            if cell.strip() not in _UNLABELLED
        }
        if labels and set(labels.values()) <= NLI_SCORES.keys():
            log.info(
                "In %s, %r ranks entailment above neutral above contradiction (unlabelled and left out: %d)",
                where,
                header,
                len(pairs) - len(labels),
            )
            return Pairs(
                [pairs.first[row] for row in labels],
                [pairs.second[row] for row in labels],
                np.array([NLI_SCORES[label] for label in labels.values()]),
                {name: [column[row] for row in labels] for name, column in pairs.extra.items()},
            )
    return pairs
