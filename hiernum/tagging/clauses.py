"""Reading the words around a cue as a string with one letter a word or mention, for patterns to run over.

The letters of words are in `text.cues.KINDS`. The others are:

    @    a mention                      : - ? ,    these marks
    |    the end of a line or item      ;          a semicolon
    +    a ticked box, or "(+)"         .          any other punctuation
    _    an empty box, or "(-)"
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from hiernum.tagging.scan import Passage
from hiernum.text.cues import Language
from hiernum.text.folding import BREAK

Run = tuple[int, int]  # the tokens first:stop

REACH = 100  # tokens after a cue
REACH_BACK = 20
NOMINAL = "@wzmgesqbh"  # the kinds that a noun phrase is made of
HYPHENS = frozenset("-‐‑")
_FULL_LINE = 40  # characters: a shorter line was ended on purpose
_NEAR = 12  # tokens from a mention to a cue after it
_LONGEST_CUE = 5  # tokens, of a cue that has full stops: "w/o hx."
_LONGEST_REMARK = 12  # tokens
_MARKS = {mark: mark for mark in ":-?,;+"} | {"=": ":", "|": "-", BREAK: "|", "•": "|"}
_MARKS |= dict.fromkeys("☐□✗✘❌", "_") | dict.fromkeys("☑☒✓✔✅■", "+")
_CLOSING = {"(": ")", "[": "]"}
_WORDS = "wldvf"  # roles
_TICKS = frozenset("x+✓✔")
_EXAMPLES = re.compile(r"@[@,v&]*")


class Clause(NamedTuple):
    """A stretch of text in units, each a word, a mention or a mark."""

    kinds: str
    tokens: list[int]  # the first token of each unit


class Reader:
    """A passage, with the runs of tokens that its mentions cover. Overlapping mentions make one run."""

    def __init__(self, passage: Passage, runs: Iterable[Run]) -> None:
        self.passage, self.words = passage, passage.words
        self.stops: dict[int, int] = {}  # a run's first token -> its stop
        start = end = 0
        for first, stop in sorted(runs):
            if first >= end:
                start = first
            self.stops[start] = end = max(stop, end)
        self.starts = list(self.stops)

    def run_at(self, token: int) -> Run | None:
        """Return the run that has this token."""
        index = bisect_left(self.starts, token + 1) - 1
        if index >= 0 and (stop := self.stops[self.starts[index]]) > token:
            return self.starts[index], stop
        return None

    def sides(self, token: int) -> tuple[bool, bool]:
        """Return whether a mention is within reach after a token, and before it. This only saves time."""
        index = bisect_left(self.starts, token + 1)
        first = self.starts[index] if index < len(self.starts) else token + REACH
        stop = self.stops[self.starts[index - 1]] if index else token - REACH_BACK
        return (
            first < token + REACH and self._is_open(token + _LONGEST_CUE, first),
            stop > token - _NEAR and self._is_open(stop, token - 1),
        )

    def _is_open(self, first: int, stop: int) -> bool:
        """Return whether no sentence ends in these tokens, except at a line's end, as in a list."""
        mark = self.passage.roles.find(".", first, max(stop, 0))
        while mark >= 0 and self.passage.tokens[mark] != ". ":
            mark = self.passage.roles.find(".", mark + 1, stop)
        return mark < 0

    def ahead(self, language: Language, first: int, past_verbs: bool = True) -> Clause:
        """Read from a token up to and including the end of the sentence or line, or just past a verb."""
        return self._read(
            language, first, min(first + REACH, len(self.words)), ".|", "" if past_verbs else "x!"
        )

    def behind(self, language: Language, stop: int) -> Clause:
        """Read the tokens before `stop`, from the start of their sentence."""
        first = max(stop - REACH_BACK, 0)
        mark = self.passage.roles.rfind(".", first, stop)
        while mark >= 0 and self.words[mark].form[0] != ".":
            mark = self.passage.roles.rfind(".", first, mark)
        return self._read(language, max(mark, first), stop)

    def kind(self, language: Language, token: int) -> str:
        """Return the kind of one token, or of the mention that starts at it."""
        if token >= len(self.words):
            return "."
        form = self.words[token].form
        if token in self.stops:  # "mild" and "evidence" do their usual work, even if they are names
            kind = language.kinds.get(form) if self.stops[token] == token + 1 else None
            return kind if kind in ("m", "g", "s", "q", "b") else "@"
        return language.kind(form) if form[0].isalnum() else language.kinds.get(form) or _MARKS.get(form, ".")

    def starts_line(self, token: int) -> bool:
        """Return whether a token starts a line that, by its looks, is not the wrapped rest of the last."""
        gap = self.passage.gap(token)
        if "\n" not in gap:
            return False
        end = self.passage.characters(token - 1, token)[1]
        is_short = end < _FULL_LINE or "\n" in self.passage.text[end - _FULL_LINE : end]
        return is_short or self.opens_item(token)

    def opens_item(self, token: int) -> bool:
        """Return whether a line's first token has a capital, or a bullet without a space."""
        return self.passage.tokens[token].istitle() or self.passage.gap(token)[-1:] in ("-", "*")

    def box(self, token: int) -> tuple[str, int] | None:
        """Return the kind of a box in brackets that starts at this token, and the token after it."""
        closing = _CLOSING.get(self.words[token].form)
        inside = [word.form for word in self.words[token + 1 : token + 3]]
        if inside[:1] == [closing] and self.passage.gap(token + 1):
            return "_", token + 2
        if inside[1:] == [closing] and (inside[0] in _TICKS or inside[0] == "-"):
            return "_" if inside[0] == "-" else "+", token + 3
        return None

    def _read(self, language: Language, first: int, stop: int, ends: str = "", verbs: str = "") -> Clause:
        """Read the tokens `first:stop`, but only up to a kind in `ends`, or just past one in `verbs`."""
        kinds: list[str] = []
        tokens: list[int] = []
        token, limit, words, gap = first, stop, self.words, self.passage.gap
        while token < stop:
            if words[token].role in _WORDS and token not in self.stops and words[token].form[1:]:
                kind, following = language.kind(words[token].form), token + 1
            else:
                kind, following = self._unit(language, token, bool(kinds))
            if (space := gap(token)) != " " and kinds:
                if "\n" in space and not self._is_wrapped(kinds[-1], token, kind[:1]):
                    kinds.append("|")
                    tokens.append(token)
                    if ends:
                        break
                elif space in HYPHENS and kind in ("e", "p", "z"):  # "stress-induced" is one modifier
                    kind = "m"
            if kind:
                kinds += kind
                tokens += [token] * len(kind)
                if kind in ends:
                    break
                if kind in verbs:
                    stop = min(stop, following + 3)
                elif kind == "r":  # "is seen to suggest" goes on
                    stop = limit
            token = following
        return Clause("".join(kinds), tokens)

    def _unit(self, language: Language, token: int, follows_word: bool) -> tuple[str, int]:
        """Return the kind of a unit that may have several tokens, and the token after it."""
        form = self.words[token].form
        if stop := self.stops.get(token):
            kind = self.kind(language, token)
            if kind == "@" and language.kind(form) in ("g", "."):  # "normal bowel sounds" has a degree
                kind = "g@"
            has_dash = self.passage.tokens[stop - 1][-1] == "-"  # "Rash- no"
            return kind + "-" * has_dash, stop
        if form in _CLOSING:
            return self.box(token) or self._remark(language, token, follows_word)
        if self.passage.roles[token + 1 : token + 2] == "/":
            shorthand = "".join([word.form for word in self.words[token : token + 3]])  # "c/o"
            if shorthand in language.kinds:
                return language.kinds[shorthand], token + 3
        return "" if form == ")" else self.kind(language, token), token + 1

    def _remark(self, language: Language, token: int, follows_word: bool) -> tuple[str, int]:
        """Return the kind of an opening bracket, and the token to read next.

        A remark is skipped, unless it lists examples or another name: "no symptoms (fever, cough)".
        """
        forms = [word.form for word in self.words[token : token + _LONGEST_REMARK]]
        closing = _CLOSING[forms[0]]
        if closing not in forms or not _CLOSING.keys().isdisjoint(forms[1 : forms.index(closing)]):
            return ".", token + 1
        stop = token + forms.index(closing)
        if (
            follows_word
            and closing == ")"
            and _EXAMPLES.fullmatch(self._read(language, token + 1, stop).kinds)
        ):
            return "r", token + 1
        return "", stop + 1

    def _is_wrapped(self, before: str, token: int, kind: str) -> bool:
        """Return whether a line that starts with `kind`, after the kind `before`, goes on with the last."""
        if before in "ofpv&ar":
            return self.passage.gap(token)[-1] not in "-*"
        if self.opens_item(token):
            return False
        if before in ",mx" or kind in ("v", "&", "o", "f", "x"):
            return True
        return not self.starts_line(token) and not (before in "@z" and kind in NOMINAL)
