"""A text as the lexicon sees it, and the runs of its tokens that are names."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count, pairwise
from operator import add
from typing import NamedTuple

from hiernum.tagging.comparison import Match, Needs
from hiernum.tagging.english import TELLTALES
from hiernum.tagging.lexicon import LARGEST_BAG, Lexicon
from hiernum.tagging.names import closes
from hiernum.tagging.tokens import BREAK, FULL_STOP, JOINTS, split

_BORDERS = frozenset([";", ".", FULL_STOP, BREAK])
_LANGUAGE_WINDOW = 12


class Span(NamedTuple):
    """Tokens `first` to `stop` are a name. Coordination leaves out the tokens in `skipped`."""

    first: int
    stop: int
    match: Match
    skipped: range = range(0)


class Passage:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.lexicon = text, lexicon
        parts = split(text)
        if not JOINTS.isdisjoint(parts):
            parts = self._close_up(parts)
        self.tokens = parts[1::2]
        self.words = lexicon.words(self.tokens)
        self.weights = [word.weight for word in self.words]
        self.shape = "".join([word.role for word in self.words])
        self._offsets = list(accumulate(map(len, parts)))

    def characters(self, first: int, stop: int) -> tuple[int, int]:
        return self._offsets[2 * first], self._offsets[2 * stop - 1]

    def spans(self) -> list[Span]:
        """Every unbroken run of tokens that is a name, each with its best match."""
        codes = [word.code for word in self.words]
        runs = {(i, i + 1) for i in compress(count(), map(self.lexicon.singles.__contains__, codes))}
        runs.update(self._sequences(codes), self._bags())
        spans = []
        for first, stop in runs:
            start, end = self.characters(first, stop)
            for match in self.lexicon.match(self.text[start:end], self.tokens[first:stop]):
                if not match.needs or self._shows(Needs(match.needs), first, stop):
                    spans.append(Span(first, stop, match))
                    break
        return spans

    def _sequences(self, codes: list[int]) -> Iterator[tuple[int, int]]:
        lengths, sequences = self.lexicon.lengths, self.lexicon.sequences
        for i in compress(count(), map(lengths.__contains__, pairwise(codes))):
            for length in lengths[codes[i], codes[i + 1]]:
                if i + length <= len(codes) and tuple(codes[i : i + length]) in sequences:
                    yield i, i + length

    def _bags(self) -> Iterator[tuple[int, int]]:
        pairs, bags = self.lexicon.pairs, self.lexicon.bags
        places, weights = list(compress(count(), self.weights)), list(filter(None, self.weights))
        for i in compress(count(), map(pairs.__contains__, map(add, weights, weights[1:]))):
            total = first = weights[i]
            for j, weight in enumerate(weights[i + 1 : i + LARGEST_BAG], i + 1):
                if first + weight not in pairs:
                    break
                total += weight
                if total in bags:
                    yield places[i], places[j] + 1

    def _close_up(self, parts: list[str]) -> list[str]:
        """Make one token of "e-mail" where the names write only "email"."""
        vocabulary, apart = self.lexicon.vocabulary, self.lexicon.written_apart
        closed, done = [], 0
        for gap in compress(count(2, 2), map(JOINTS.__contains__, parts[2:-1:2])):
            a, joint, b = parts[gap - 1 : gap + 2]
            if gap < done + 1 or not (a[-1] == "\xad" if joint.isspace() else closes(a, b)):
                continue
            if vocabulary.knows(a + b) and (
                "\n" in joint or not {vocabulary[a + b].form, vocabulary[a + b].lemma} & apart
            ):
                # Soft hyphens keep the length, and folding drops them.
                closed += [*parts[done : gap - 1], a + "\xad" * len(joint) + b]
                done = gap + 2
        return closed + parts[done:] if closed else parts

    def _shows(self, needs: Needs, first: int, stop: int) -> bool:
        before, after = self.words[max(first - 1, 0) : first], self.words[stop : stop + 1]
        if Needs.ALONE in needs and not all(word.form in _BORDERS for word in before + after):
            return False
        if Needs.LAST in needs and after and after[0].role in "wd":
            return False
        beside = self.tokens[max(first - 1, 0) : first] + self.tokens[stop : stop + 1]
        capitals = [token.isupper() for token in beside if token.isalpha()]
        if Needs.QUIET in needs and _shouts(capitals, beside):
            return False
        if Needs.LOUD in needs and capitals and not any(capitals):
            return False
        around = self.words[max(first - _LANGUAGE_WINDOW, 0) : stop + _LANGUAGE_WINDOW]
        return Needs.FOREIGN not in needs or TELLTALES.isdisjoint(word.form for word in around)


def _shouts(capitals: list[bool], beside: Sequence[str]) -> bool:
    return all(capitals) and (len(capitals) == 2 or any(token[3:].isalpha() for token in beside))


def outermost(spans: list[Span]) -> list[Span]:
    """Spans that do not overlap, in text order. The longer wins, then the closer match, then the earlier."""
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: (span.first - span.stop, span.match.cost, span.first)):
        # Longer spans came first, so any overlap covers an end of this one.
        if span.first not in taken and span.stop - 1 not in taken:
            taken.update(range(span.first, span.stop))
            kept.append(span)
    return sorted(kept)
