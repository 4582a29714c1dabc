"""Refusing pairs that would teach the model something other than what the user means."""

import math
import random
import re
from collections import Counter
from collections.abc import Sequence

from hiernum.common.metrics import spearman
from hiernum.encoding import Encoder
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.tables import Pairs
from hiernum.tables.cells import holds_phrases
from hiernum.training.data.examples import Pair, ScoredPair

_SAMPLE = 300
# Scores are refused if their correlation with the cosines is below this,
# and this many standard errors below 0.
_LOWEST_CORRELATION, _STANDARD_ERRORS = -0.15, 3
_BETWEEN_IDS = re.compile(r"\s*[|;,]\s*|\s+")
_PREFIXED_ID = re.compile(r"([A-Za-z]\S*[:_/#-])[A-Z]?\d+")


def check_not_labelled(pairs: Pairs, ontology: Ontology | None) -> None:
    """Refuse a table with concept ids in place of one of its texts, since ids would be learnt as text."""
    if ontology is None:
        return
    step = max(1, len(pairs) // _SAMPLE)
    first, second = pairs.first[::step], pairs.second[::step]
    for cells, others in ((second, first), (first, second)):
        if ids := _concept_ids(cells, ontology) or (holds_phrases(others) and _unknown_ids(cells, ontology)):
            raise HiernumError(
                f"The pairs have a column of ids, such as {ids[0]!r:.60}, which would be learnt as text. "
                "Texts labelled with concepts are not pairs, and training from them (--labelled) is not "
                "available yet. For now, replace each id with its concept's label and give that as --pairs, "
                "or give the texts alone as --text (pairs= and text= in Python)."
            )


def _concept_ids(cells: list[str], ontology: Ontology) -> list[str]:
    """Return the cells that hold only the ontology's ids, if most do. An id that is also a name is text."""

    def is_id(text: str) -> bool:
        concept = ontology.get(text) or ontology.get(text.upper())
        return concept is not None and concept not in ontology.find(text)

    found = [cell for cell in cells if is_id(cell) or all(map(is_id, _BETWEEN_IDS.split(cell)))]
    return found if 2 * len(found) > len(cells) else []


def _unknown_ids(cells: list[str], ontology: Ontology) -> list[str]:
    """Return the cells that look like ids, such as CWE-89, if most do and they share a prefix."""
    matches = map(_PREFIXED_ID.fullmatch, cells)
    found = [match for match in matches if match and not ontology.find(match[0])]
    most = max(Counter(match[1] for match in found).values(), default=0)
    varied = len({match[0] for match in found}) > 1
    return [match[0] for match in found] if varied and 2 * most > len(cells) else []


def check_direction(pairs: Sequence[Pair], encoder: Encoder) -> None:
    """Refuse scores that clearly fall as the untrained encoder's cosines rise."""
    scored = [pair for pair in pairs if isinstance(pair, ScoredPair)]
    rows = random.Random(0).sample(scored, min(len(scored), _SAMPLE))
    if not rows:
        return
    first, second = [row.first for row in rows], [row.second for row in rows]
    vectors = encoder.parts(first + second, check_script=False).text
    cosines = (vectors[: len(rows)] * vectors[len(rows) :]).sum(axis=1)
    correlation = spearman(cosines, [row.score for row in rows]) or 0.0
    # Pairs that share a text are not independent evidence.
    size = min(len(set(first)), len(set(second)))
    # Fisher's transformation, which has a standard error of 1 / sqrt(size - 3).
    limit = math.tanh(-_STANDARD_ERRORS / math.sqrt(size - 3)) if size > 5 else -math.inf
    if correlation < min(limit, _LOWEST_CORRELATION):
        raise HiernumError(
            f"The pairs' scores run against the base's own similarities (Spearman {correlation:.2f}), as "
            "distances, ranks and NLI's class numbers do. Training takes a higher score for more alike. If a "
            "lower one is, head the column `distance`; write NLI's labels as entailment, neutral and "
            "contradiction. If the scores are right, give --trust-scores (trust_scores=True in Python)."
        )
