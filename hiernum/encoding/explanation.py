"""Explaining the score of two texts: each route's share, and the concepts that matched."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from hiernum.common.terminal import format_table
from hiernum.routes import correction, hids, scoring
from hiernum.routes.settings import Routes
from hiernum.tagging import Mention, Tagger


@dataclass(frozen=True)
class Phrase:
    """A mention, with its words and its concept's label.

    `remarks` names each reason for which it counts less than in full, as `Mention.remarks` does.
    """

    start: int
    end: int
    text: str
    concept: str
    label: str
    negated: bool
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = self.text if self.text.casefold() == self.label.casefold() else f"{self.text} ({self.label})"
        return "".join(f"[{mark}] " for mark in ("not",) * self.negated + self.remarks) + words


@dataclass(frozen=True)
class Match:
    """A concept of one text, and its best match in the other.

    Attributes:
        relation: "same", "related", "unrelated", "opposite", or "negated" if just one of the two is.
        similarity: Its value in the correction; 0 for opposites, and for a concept against its negation.
        ancestor: The id of the common ancestor that gives the similarity; None if they share only the top.
    """

    first: Phrase
    second: Phrase
    relation: str
    similarity: float
    ancestor: str | None
    ancestor_label: str | None


@dataclass(frozen=True)
class Explanation:
    """The reasons for two texts' score. `print` shows them as tables.

    Attributes:
        score: What `Encoder.score` gives.
        shares: What "text", "channel" and "correction" each add to the score. They sum to it.
        similarities: The similarity behind each share; None if its route is off or a text has no concept.
        coverage: The product of the texts' coverages, which scales the channel's and correction's weights.
        first, second: Every mention in each text.
        matches: Each concept with its best match in the other text.
    """

    score: float
    shares: dict[str, float]
    similarities: dict[str, float | None]
    coverage: float
    first: tuple[Phrase, ...]
    second: tuple[Phrase, ...]
    matches: tuple[Match, ...]

    @property
    def why_no_matches(self) -> str:
        """A sentence that says which text has no concept, to show if `matches` is empty."""
        subject = f"The {'second' if self.first else 'first'} text has no"
        subject = subject if self.first or self.second else "Neither text has a"
        return f"{subject} concept of the ontology, so the text vectors alone give the score."

    def __str__(self) -> str:
        parts = [
            (part, "-" if self.similarities[part] is None else self.similarities[part], share)
            for part, share in self.shares.items()
        ]
        summary = format_table(("part", "similarity", "share"), [*parts, ("score", "", self.score)])
        if not self.matches:
            return f"{summary}\n\n{self.why_no_matches}"
        matches = [
            (m.first, m.second, m.relation, m.similarity, m.ancestor_label or "-") for m in self.matches
        ]
        return (
            f"{summary}\n\n{format_table(('first', 'second', 'relation', 'similarity', 'ancestor'), matches)}"
        )


def explain_pair(
    tagger: Tagger, routes: Routes, first: str, second: str, similarities: scoring.Similarities
) -> Explanation:
    """Explain the score of two texts, given their similarities as arrays of shape (1,)."""
    names = "text", "channel", "correction"
    shares = scoring.shares(tagger.ontology, routes, similarities)
    values = [one.item() for one in similarities[:3]]
    return Explanation(
        scoring.score(tagger.ontology, routes, similarities).item(),
        {name: share.item() for name, share in zip(names, shares, strict=True)},
        {name: None if np.isnan(value) else value for name, value in zip(names, values, strict=True)},
        similarities.coverage.item(),
        *match_concepts(tagger, routes.measure, first, second),
    )


def match_concepts(
    tagger: Tagger, measure: str, first: str, second: str
) -> tuple[tuple[Phrase, ...], tuple[Phrase, ...], tuple[Match, ...]]:
    """Return both texts' mentions, and each concept's best match, shown at its weightiest mention."""
    ontology = tagger.ontology

    def h_id(mention: Mention) -> int:
        return hids.h_id(ontology, mention.concept, mention.negated)

    def phrase(text: str, m: Mention) -> Phrase:
        label = ontology[m.concept].label
        return Phrase(m.start, m.end, text[m.start : m.end], m.concept, label, m.negated, m.remarks)

    texts = first, second
    mentions = [tagger.tag(text) for text in texts]
    h_ids = [
        hids.concepts_of(ontology, text, [(m.start, m.end, h_id(m), m.weight) for m in own])
        for text, own in zip(texts, mentions, strict=True)
    ]
    # A text that is one ambiguous name is shown as its closest sense.
    if all(h_ids) and any(isinstance(own, hids.Senses) for own in h_ids):
        forth, _ = correction.best_matches(ontology, measure, *h_ids)
        row = int(forth.keys.argmax())
        for side, closest in enumerate((row, forth.places[row])):
            if isinstance(h_ids[side], hids.Senses):
                mentions[side] = [replace(mentions[side][0], concept=ontology.ids[h_ids[side][closest] - 1])]

    phrases = [tuple(phrase(text, one) for one in own) for text, own in zip(texts, mentions, strict=True)]
    sides: list[dict[int, Phrase]] = [{}, {}]
    for firsts, own, shown in zip(sides, mentions, phrases, strict=True):
        for mention, found in sorted(zip(own, shown, strict=True), key=lambda pair: -pair[0].weight):
            firsts.setdefault(h_id(mention), found)
    if not all(sides):
        return phrases[0], phrases[1], ()

    forth, back = correction.best_matches(ontology, measure, list(sides[0]), list(sides[1]))
    left, right = (list(side.values()) for side in sides)
    pairs = [*enumerate(forth.places), *((row, column) for column, row in enumerate(back.places))]
    keys = np.concatenate([forth.keys, back.keys])
    best = dict(zip(pairs, zip(keys, correction.match_values(keys), strict=True), strict=True))
    matches = []
    for (row, column), (key, value) in sorted(best.items()):
        a, b = left[row], right[column]
        if key & 1:  # not a contrary match
            relation = "same" if a.concept == b.concept else "related" if value else "unrelated"
        else:
            relation = "opposite" if a.negated == b.negated else "negated"
        ancestor = ontology.common_ancestor(a.concept, b.concept, measure)
        named = (ancestor.id, ancestor.label) if ancestor else (None, None)
        matches.append(Match(a, b, relation, float(value), *named))
    return phrases[0], phrases[1], tuple(matches)
