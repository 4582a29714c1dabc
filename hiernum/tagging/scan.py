"""A text as the lexicon sees it, and the runs of its tokens that are names."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count
from math import inf
from typing import NamedTuple

from hiernum.tagging.lexicon import LARGEST_BAG, Lexicon
from hiernum.tagging.match import ALONE, COMPLETE, DERIVED, FOREIGN, LAST, LOUD, QUIET, Match, modifies
from hiernum.tagging.variants import closes
from hiernum.tagging.vocabulary import NO_COMPANY, Word
from hiernum.text.english import ASIDES, TELLTALES, is_known
from hiernum.text.folding import BREAK, FULL_STOP
from hiernum.text.tokens import JOINTS, split

_BORDERS = frozenset([";", ".", FULL_STOP, BREAK])
_LANGUAGE_WINDOW = 40
_HEADLINE = 10  # tokens on either side
_ENGLISH_SHARE = 2 / 3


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
        if not JOINTS.isdisjoint(parts[2:-1:2]):
            parts = self._close_up(parts)
        self.tokens = parts[1::2]
        self.words = lexicon.words(self.tokens)
        self.shape = "".join([word.role for word in self.words])
        self._parts = parts
        self._offsets: list[int] = []
        self.negations: list[int] = []  # the tokens that can start a denial
        self._runs = self._scan()

    def characters(self, first: int, stop: int) -> tuple[int, int]:
        if not self._offsets:
            self._offsets = list(accumulate(map(len, self._parts)))
        return self._offsets[2 * first], self._offsets[2 * stop - 1]

    def is_hyphenated(self, token: int) -> bool:
        """Whether a hyphen, and no space, joins a token to the next."""
        gap = self._parts[2 * token + 2]
        return gap in JOINTS and not gap.isspace()

    def line_end(self, first: int, stop: int) -> int:
        """`stop`, or an earlier token that opens a line with a capital, as a wrapped line seldom does."""
        gaps = self._parts[2 * first + 2 : 2 * stop : 2]
        for i, gap in enumerate(gaps if "\n" in "".join(gaps) else (), first + 1):
            if "\n" in gap and self.tokens[i].istitle():
                return i
        return stop

    def spans(self) -> list[Span]:
        """Every unbroken run of tokens that is a name, each with its best match."""
        spans = []
        for first, stop in self._runs:
            start, end = self.characters(first, stop)
            for match in self.lexicon.match(self.text[start:end], self.tokens[first:stop]):
                if not match.needs or self.shows(match.needs, first, stop):
                    spans.append(Span(first, stop, match))
                    break
                if match.needs & COMPLETE:  # the phrase goes on, so no further name is right either
                    break
        return spans

    def _scan(self) -> list[tuple[int, int]]:
        """The runs of tokens that have the codes of some name. Much of tagging's time goes into this loop."""
        words, sequences = self.words, self.lexicon.sequences
        runs, starts = [], []
        company: set[int] | frozenset[int] = NO_COMPANY
        last, lengths = 0, None
        for i, word in enumerate(words):
            if lengths and word.code in lengths:
                for length in lengths[word.code]:
                    codes = tuple([other.code for other in words[i - 1 : i - 1 + length]])
                    if codes in sequences:
                        runs.append((i - 1, i - 1 + len(codes)))
            lengths = word.lengths
            if word.is_name:
                runs.append((i, i + 1))
            if word.weight:
                if company and word.weight in company:
                    starts.append(last)
                company, last = word.company, i
                if word.negates:
                    self.negations.append(i)
        return list({*runs, *self._bags(starts)}) if starts or runs[1:] else runs

    def _bags(self, starts: list[int]) -> Iterator[tuple[int, int]]:
        words, bags = self.words, self.lexicon.bags
        for first in starts:
            total, company, stop = words[first].weight, words[first].company, first + 1
            for word in words[stop : first + 2 * LARGEST_BAG]:
                stop += 1
                if word.weight:
                    if word.weight not in company:
                        break
                    total += word.weight
                    if total in bags:
                        yield first, stop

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

    def shows(self, needs: int, first: int, stop: int) -> bool:
        before, after = self.words[max(first - 1, 0) : first], self.words[stop : stop + 1]
        if needs & ALONE and not all(word.form in _BORDERS for word in before + after):
            return False
        if needs & LAST and after and after[0].role in "wd":
            return False
        if needs & COMPLETE and after and _is_noun(after[0]):
            return False
        beside = self.tokens[max(first - 1, 0) : first] + self.tokens[stop : stop + 1]
        capitals = [token.isupper() for token in beside if token.isalpha()]
        if needs & QUIET and _shouts(capitals, beside):
            return False
        if needs & LOUD and capitals and not any(capitals):
            return False
        return not (needs & FOREIGN and self._is_english_around(first, stop))

    def _is_english_around(self, first: int, stop: int) -> bool:
        around = self.words[max(first - _LANGUAGE_WINDOW, 0) : stop + _LANGUAGE_WINDOW]
        if not TELLTALES.isdisjoint([word.form for word in around]):
            return True
        # A headline has no "the" or "of". Words of two letters are in every language's dictionary.
        beside = self.tokens[max(first - _HEADLINE, 0) : first] + self.tokens[stop : stop + _HEADLINE]
        known = [is_known(token) for token in beside if token.isalpha() and len(token) > 2]
        return sum(known) > len(known) * _ENGLISH_SHARE


def _is_noun(word: Word) -> bool:
    """A word in -s may as well be a verb."""
    is_singular = word.role == "w" and word.form == word.lemma and word.form not in ASIDES
    return is_singular and (word.suffix == "act" or not modifies(word))


def _shouts(capitals: list[bool], beside: Sequence[str]) -> bool:
    return all(capitals) and (len(capitals) == 2 or any(token[3:].isalpha() for token in beside))


def uncontested(spans: list[Span]) -> list[Span]:
    """Drop a reworded name whose last word leads on in one that is no further: "growth of breast cancer"."""
    closest = {span.stop: inf for span in spans if span.match.cost >= DERIVED}
    if not closest:
        return spans
    for span in spans:
        for stop in range(span.first + 1, span.stop):
            if stop in closest:
                closest[stop] = min(closest[stop], span.match.cost)
    return [span for span in spans if span.match.cost < DERIVED or span.match.cost < closest[span.stop]]


def outermost(spans: list[Span]) -> list[Span]:
    """Spans that do not overlap, in text order. The longer wins, then the closer match, then the earlier."""
    if len(spans) < 2:
        return spans
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: (span.first - span.stop, span.match.cost, span.first)):
        # Longer spans came first, so any overlap covers an end of this one.
        if span.first not in taken and span.stop - 1 not in taken:
            taken.update(range(span.first, span.stop))
            kept.append(span)
    return sorted(kept)
