"""Tokenizing an ontology's names, and listing the other ways in which each can be written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from hiernum.text.folding import FULL_STOP, fold_token
from hiernum.text.languages import FUNCTION_WORDS
from hiernum.text.quantities import is_number, respellings
from hiernum.text.tokens import JOINTS, split

# The kinds of name, best first: a label, an exact synonym, a related, broad or narrow synonym, and a word
# that word vectors added.
LABEL, SYNONYM, LOOSE, NEIGHBOUR = range(4)
KINDS = {"label": LABEL, "synonym": SYNONYM, "loose": LOOSE, "neighbour": NEIGHBOUR}
PARTIAL = 8  # the cost of leaving a word out
_PARTIAL_SURPRISAL = 3
# "Toe nail" and "over folded". A preposition needs a participle: "control over growth" has no overgrowth.
_OPEN_COMPOUND = re.compile(
    r"(eye|ear|toe|finger|thumb|fore|mid|hemi|(?:over|under|up|down)(?=.{4,}(?:ed|ing)$))(.{3,})"
)
_FINAL = frozenset(".!?,;:")
_DROPPED = frozenset([FULL_STOP, "(", ")", "-", ":", "/", ",", "!"])


class NameVariant(NamedTuple):
    """One way to write a name: as listed, or with words joined, split or left out."""

    tokens: list[str]
    text: str  # the name as the ontology has it
    row: int
    kind: int  # a value of KINDS
    language: str
    cost: int = 0  # how far the tokens are from the name's own
    surprisal: float = 0  # of the words left out: see `Substitutions`
    clipped: bool = False  # a name without its last word, or just the first word of its concept's label


def name_variants(names: Iterable[tuple[str, str, str, int]]) -> tuple[list[NameVariant], set[str]]:
    """Return the variants of all names, and the compounds that some name writes as two words.

    `names` are (text, language, kind, row), with each concept's label before its other names.
    """
    own, label = [], ""
    hyphenated: dict[tuple[str, str], None] = {}
    for text, language, kind, row in names:
        if kind == "label":
            label = text
        if text.isascii() and text.replace(" ", "").isalpha():
            tokens = text.split()
        else:
            parts = split(text)
            tokens = parts[1::2]
            while len(tokens) > 1 and tokens[-1][0] in _FINAL:
                tokens.pop()
            for a, gap, b in zip(tokens, parts[2::2], tokens[1:], strict=False):
                if gap in JOINTS and can_join(a, b):
                    hyphenated[a, b] = None
        if tokens:
            clipped = len(tokens) == 1 and label.lower().startswith(text.lower() + " ")
            own.append(NameVariant(tokens, text, row, KINDS[kind], language.partition("-")[0], 0, 0, clipped))
    own += [
        variant._replace(tokens=tokens, cost=1, clipped=False)
        for variant in _with_numbers(own)
        for tokens in respellings(variant.tokens)
    ]
    forms = {
        token: fold_token(token) for token in set(chain.from_iterable(variant.tokens for variant in own))
    }
    halves = _halves(own, hyphenated, {token.lower() for token in forms})
    joints, written_apart = set(halves.values()), set(halves)
    halves = _typed_apart(set(forms.values())) | halves
    firsts = {a for a, _ in joints}
    notable = {token for token, form in forms.items() if form in halves or form in firsts or form in _DROPPED}
    others = [
        NameVariant(tokens, *variant[1:5], variant.cost + cost, _PARTIAL_SURPRISAL if cost == PARTIAL else 0)
        for variant in own
        if len(variant.tokens) == 2 or not notable.isdisjoint(variant.tokens)
        for tokens, cost in _variants(
            variant.tokens, [forms[token] for token in variant.tokens], halves, joints
        )
    ]
    return own + others, written_apart


def can_join(a: str, b: str) -> bool:
    """Return whether two tokens could be written as one word. 2-3 is not 23."""
    return a[-1].isalnum() and b[0].isalnum() and not (a[-1].isdigit() and b[0].isdigit())


def _with_numbers(variants: list[NameVariant]) -> list[NameVariant]:
    """Return the variants that have a number. Speed trick: each distinct token is tested once."""
    numbers = set(filter(is_number, set(chain.from_iterable(variant.tokens for variant in variants))))
    return [variant for variant in variants if not numbers.isdisjoint(variant.tokens)]


def _halves(
    own: list[NameVariant], hyphenated: Iterable[tuple[str, str]], words: set[str]
) -> dict[str, tuple[str, str]]:
    """Map each compound to its two halves, if a name hyphenates it or names write it both ways."""
    pairs = set(chain.from_iterable(pairwise(variant.tokens) for variant in own))
    apart = sorted((a, b) for a, b in pairs if (a + b).lower() in words and _compound(a.lower(), b.lower()))
    return {fold_token(a + b): (fold_token(a), fold_token(b)) for a, b in chain(apart, hyphenated)}


def _typed_apart(forms: set[str]) -> dict[str, tuple[str, str]]:
    """Map each compound that people type as two words, though no name does, to its halves."""
    parted = (parts for form in forms if (parts := _OPEN_COMPOUND.fullmatch(form)))
    return {parts[0]: (parts[1], parts[2]) for parts in parted if parts[2] not in FUNCTION_WORDS}


def _compound(a: str, b: str) -> bool:
    """Return whether two words mean the same when joined. "In activity" is not "inactivity"."""
    return len(a) > 2 < len(b) and (a + b).isalpha() and a not in FUNCTION_WORDS and b not in FUNCTION_WORDS


def _variants(
    tokens: list[str], forms: list[str], halves: dict[str, tuple[str, str]], joints: set[tuple[str, str]]
) -> Iterator[tuple[list[str], int]]:
    """Yield the other ways to write one name, each as (tokens, cost)."""
    short = len(forms) == 2 and len(forms[0]) + len(forms[1]) <= 12 and _compound(*forms)
    for i, pair in enumerate(pairwise(forms)):
        if short or pair in joints:
            yield [*tokens[:i], tokens[i] + tokens[i + 1], *tokens[i + 2 :]], 1
    for i, form in enumerate(forms):
        if form in halves:
            yield [*tokens[:i], *halves[form], *tokens[i + 1 :]], 1
    if not _DROPPED.isdisjoint(forms):
        kept = [token for token, form in zip(tokens, forms, strict=True) if form not in _DROPPED]
        if len(kept) > 1:
            yield kept, 1
    # A final remark, as in "nerve agent (chemistry)". Whether one word can do without it is for `brackets`.
    if forms[-1] == ")" and "(" in forms[2:]:
        yield tokens[: forms.index("(", 2)], PARTIAL
    # "Aplasia/hypoplasia of the radius" covers each alone. Short or signed halves are one thing: Na+/K+.
    if forms[1:2] == ["/"] and len(forms) > 3 and all(len(f) > 4 and f.isalpha() for f in forms[:3:2]):
        yield [tokens[0], "or", *tokens[2:]], 1
        yield [tokens[0], *tokens[3:]], PARTIAL
        yield tokens[2:], PARTIAL
