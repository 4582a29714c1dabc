"""Scanning a text for the runs of tokens that are names, and choosing among runs that overlap."""

from collections.abc import Iterator
from itertools import accumulate, compress, count
from math import inf
from operator import attrgetter, itemgetter
from typing import NamedTuple

from hiernum.tagging.lexicon import LARGEST_BAG, Lexicon
from hiernum.tagging.match import (
    ALONE,
    AMONG_CAPITALS,
    DERIVED,
    NO_NOUN_AFTER,
    NO_OF_AFTER,
    NO_WORD_AFTER,
    NOT_AMONG_CAPITALS,
    NOT_IN_ENGLISH,
    NameMatch,
    is_modifier,
)
from hiernum.tagging.variants import can_join
from hiernum.tagging.vocabulary import NO_CODES, Word
from hiernum.text.cues import LANGUAGES
from hiernum.text.english import ENGLISH_MARKERS, NON_NOUNS, is_known
from hiernum.text.folding import BREAK, FULL_STOP
from hiernum.text.tokens import JOINTS, split
from hiernum.text.word_classes import roles_of

_BORDERS = frozenset([";", ".", FULL_STOP, BREAK])
_CODE = attrgetter("code")
_LONGEST_WITHOUT_PHRASES = 64  # tokens
_LONGEST_LABEL, _LONGEST_VALUE = 3, 8  # tokens
_LANGUAGE_WINDOW = 40
_HEADLINE = 10  # tokens on either side
_ENGLISH_SHARE = 2 / 3


class Span(NamedTuple):
    """A match of the tokens `first:stop` with a name. Coordination leaves out the tokens in `skipped`."""

    first: int
    stop: int
    match: NameMatch
    skipped: range = range(0)


class Passage:
    """One analysed text: its `tokens`, their `words`, and their `roles` and `classes`, one letter each."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.lexicon = text, lexicon
        self.has_lines = "\n" in text
        parts = split(text)
        gaps = parts[2:-1:2]
        if not JOINTS.isdisjoint(gaps):
            parts = self._join_compounds(parts, gaps)
        self.tokens = tokens = parts[1::2]
        # Speed trick: `itemgetter` looks all tokens up in one call, but gives no tuple for fewer than two.
        self.words = [*itemgetter(*tokens)(lexicon.vocabulary)] if len(tokens) > 1 else lexicon.words(tokens)
        self.classes = "".join([word.word_class for word in self.words])
        self.roles = roles_of(self.classes)
        self._parts = parts
        self._offsets: list[int] = []  # the end of each of `_parts`, once one is needed
        self.negations: list[int] = []  # the tokens that can start a negation cue
        self._runs = self._scan()

    def characters(self, first: int, stop: int) -> tuple[int, int]:
        """Return the character offsets (start, end) of the tokens `first:stop`."""
        if not self._offsets:
            self._offsets = list(accumulate(map(len, self._parts)))
        return self._offsets[2 * first], self._offsets[2 * stop - 1]

    def is_hyphenated(self, token: int) -> bool:
        """Return whether a hyphen, and no space, joins a token to the next."""
        gap = self._parts[2 * token + 2]
        return gap in JOINTS and not gap.isspace()

    def gap(self, token: int) -> str:
        """Return the spaces, hyphens and quotes before a token. The last gap is at `len(tokens)`."""
        return self._parts[2 * token]

    def starts_line(self, token: int) -> bool:
        """Return whether a token is the first of its line, apart from a bullet."""
        return not token or "\n" in self.gap(token) or "\n" in self.tokens[token - 1]

    def starts_label(self, token: int) -> bool:
        """Return whether a token opens a form's next label, on a new line or after another's value."""
        colon = self.classes.find(":", token + 1, token + _LONGEST_LABEL + 1)
        if colon < 0 or self.tokens[colon] != ":" or self.roles[token:colon].strip("w&/"):
            return False
        if any(map(self.starts_line, range(token + 1, colon))):
            return False
        if self.starts_line(token):
            return True
        earlier = self.tokens[max(token - _LONGEST_VALUE, 0) : token]
        return ":" in earlier and self.tokens[token][0].isupper() and earlier[-1].islower()

    def line_breaks(self) -> list[int]:
        """Return each token but the first that follows a line break, or is a blank line or a bullet."""
        return [place // 2 for place in range(2, len(self._parts) - 1) if "\n" in self._parts[place]]

    def line_end(self, first: int, stop: int) -> int:
        """Return the next token after `first` that starts a line with a capital or a label, else `stop`.

        Such a line is seldom the wrapped rest of a sentence.
        """
        gaps = self._parts[2 * first + 2 : 2 * stop : 2] if self.has_lines else []
        for i, gap in enumerate(gaps, first + 1):
            if "\n" in gap and (self.tokens[i].istitle() or self.starts_label(i)):
                return i
        return stop

    def spans(self) -> list[Span]:
        """Return every unbroken run of tokens that is a name, each with its best match."""
        return self._matched(self._runs)

    def may_have_phrases(self) -> bool:
        """Return whether two of its content words share a name, as the parts of any broken name must."""
        if len(self.words) > _LONGEST_WITHOUT_PHRASES:  # the test would cost more than it can save
            return True
        earlier: list[int] = []
        for word in self.words:
            if word.cooccurring and word.role == "w":
                if not word.cooccurring.isdisjoint(earlier):
                    return True
                earlier.append(word.bag_code)
        return False

    def whole_span(self) -> list[Span]:
        """Return a list of the span of all the tokens, if they are a name, or []."""
        whole = 0, len(self.tokens)
        return self._matched([whole]) if whole in self._runs else []

    def _matched(self, runs: list[tuple[int, int]]) -> list[Span]:
        spans = []
        for first, stop in runs:
            tokens = self.tokens[first:stop]
            if stop - first == 1 and "\xad" not in tokens[0]:  # Speed trick: one token needs no offsets.
                text = tokens[0]
            else:
                text = self.text[slice(*self.characters(first, stop))]
            unmet = None  # Speed trick: the senses of one name mostly have the same conditions.
            for match in self.lexicon.match(text, tokens):
                if match.conditions == unmet:
                    continue
                if not match.conditions or self.meets(match.conditions, first, stop):
                    spans.append(Span(first, stop, match))
                    break
                if match.conditions & NO_NOUN_AFTER:  # the phrase goes on, so no further name is right either
                    break
                unmet = match.conditions
        return spans

    def _scan(self) -> list[tuple[int, int]]:
        """Return the candidate runs (first, stop), which have the codes of some name. Also fill `negations`.

        Much of the tagger's time goes into this loop.
        """
        words, sequences = self.words, self.lexicon.sequences
        runs, starts = [], []
        cooccurring: set[int] | frozenset[int] = NO_CODES
        last, lengths = 0, None
        for i, word in enumerate(words):
            if lengths and word.code in lengths:
                for length in lengths[word.code]:
                    codes = tuple(map(_CODE, words[i - 1 : i - 1 + length]))
                    if codes in sequences:
                        runs.append((i - 1, i - 1 + len(codes)))
            lengths = word.lengths
            if word.is_name:
                runs.append((i, i + 1))
            if word.bag_code:
                # Speed trick: a bag is only tried where two words in a row share some name.
                if cooccurring and word.bag_code in cooccurring:
                    starts.append(last)
                cooccurring, last = word.cooccurring, i
                if word.negates:
                    self.negations.append(i)
        return list({*runs, *self._bags(starts)}) if starts or runs[1:] else runs

    def _bags(self, starts: list[int]) -> Iterator[tuple[int, int]]:
        """Yield the runs from each of `starts` whose codes sum to the key of some name's bag."""
        words, bags = self.words, self.lexicon.bags
        for first in starts:
            if words[first].role == "&":
                continue
            total, cooccurring, stop = words[first].bag_code, words[first].cooccurring, first + 1
            for word in words[stop : first + 2 * LARGEST_BAG]:
                stop += 1
                if word.bag_code:
                    if word.bag_code not in cooccurring:
                        break
                    total += word.bag_code
                    if total in bags:
                        yield first, stop

    def _join_compounds(self, parts: list[str], gaps: list[str]) -> list[str]:
        """Make one token of "e-mail" where the names write only "email". `gaps` lie between the tokens."""
        vocabulary, apart = self.lexicon.vocabulary, self.lexicon.written_apart
        closed, done = [], 0
        for gap in compress(count(2, 2), map(JOINTS.__contains__, gaps)):
            a, joint, b = parts[gap - 1 : gap + 2]
            if gap < done + 1 or not (a[-1] == "\xad" if joint.isspace() else can_join(a, b)):
                continue
            if vocabulary.knows(a + b) and (
                "\n" in joint or not {vocabulary[a + b].form, vocabulary[a + b].lemma} & apart
            ):
                # Soft hyphens keep the length, and folding drops them.
                closed += [*parts[done : gap - 1], a + "\xad" * len(joint) + b]
                done = gap + 2
        return closed + parts[done:] if closed else parts

    def meets(self, conditions: int, first: int, stop: int) -> bool:
        """Return whether the words around the tokens `first:stop` meet a match's conditions."""
        before, after = self.words[max(first - 1, 0) : first], self.words[stop : stop + 1]
        if conditions & ALONE and not all(word.form in _BORDERS for word in before + after):
            return False
        if conditions & NO_WORD_AFTER and after and after[0].role in "wd":
            return False
        if conditions & NO_NOUN_AFTER and after and _is_noun(after[0]):
            return False
        if conditions & NO_OF_AFTER and after and after[0].form == "of":
            return "s" in self.classes[stop : stop + 3]  # "a short toe of the left foot"
        if not conditions & (NOT_AMONG_CAPITALS | AMONG_CAPITALS | NOT_IN_ENGLISH):
            return True
        beside = self.tokens[max(first - 1, 0) : first] + self.tokens[stop : stop + 1]
        capitals = [token.isupper() for token in beside if token.isalpha()]
        if conditions & NOT_AMONG_CAPITALS and all(capitals) and self._is_in_capitals(first, stop):
            return False
        if conditions & AMONG_CAPITALS and capitals and not any(capitals):
            return False
        return not (conditions & NOT_IN_ENGLISH and self._is_english_around(first, stop))

    def _is_in_capitals(self, first: int, stop: int) -> bool:
        """Return whether the tokens around `first:stop`, which have capitals beside them, show no prose."""
        sides = self.tokens[max(first - 2, 0) : first][::-1], self.tokens[stop : stop + 2]
        beside = [token for side in sides for token in side[:1]]
        return (
            sum(map(str.isalpha, beside)) == 2
            or any(token[3:].isalpha() for token in beside)
            or any(
                len(side) == 2 and all(map(str.isalpha, side)) and "".join(side).isupper() for side in sides
            )
        )

    def _is_english_around(self, first: int, stop: int) -> bool:
        """Guess whether the text around the tokens `first:stop` is English."""
        around = self.words[max(first - _LANGUAGE_WINDOW, 0) : stop + _LANGUAGE_WINDOW]
        if not ENGLISH_MARKERS.isdisjoint([word.form for word in around]):
            return True
        # A headline has no "the" or "of". Words of two letters are in every language's dictionary.
        beside = self.tokens[max(first - _HEADLINE, 0) : first] + self.tokens[stop : stop + _HEADLINE]
        # Nor do "sin" and "pas" show English, as they are far more often Spanish and French cues.
        homographs = LANGUAGES[0].homographs
        known = [is_known(t) for t in beside if t.isalpha() and len(t) > 2 and t.lower() not in homographs]
        return sum(known) > len(known) * _ENGLISH_SHARE


def _is_noun(word: Word) -> bool:
    """Guess whether a word is a singular noun. A word in -s may as well be a verb, and does not count."""
    is_singular = word.role == "w" and word.form == word.lemma and word.form not in NON_NOUNS
    return is_singular and word.word_class in "wer" and (word.suffix == "act" or not is_modifier(word))


def drop_contested(spans: list[Span]) -> list[Span]:
    """Drop each reworded name whose last word starts or continues another name of no greater cost.

    In "growth of breast cancer", "breast cancer" so removes a match of "growth of breast".
    """
    closest = {span.stop: inf for span in spans if span.match.cost >= DERIVED}
    if not closest:
        return spans
    for span in spans:
        for stop in range(span.first + 1, span.stop):
            if stop in closest:
                closest[stop] = min(closest[stop], span.match.cost)
    return [span for span in spans if span.match.cost < DERIVED or span.match.cost < closest[span.stop]]


def outermost(spans: list[Span]) -> list[Span]:
    """Return spans that do not overlap, in text order. The longer wins, then the cheaper, then the first."""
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
