"""Marking the mentions that a text denies, doubts, or gives as someone else's or past, as ConText does.

Here is one sentence followed through the steps.

>>> from hiernum.tagging.lexicon import Lexicon
>>> lexicon = Lexicon([(name, "en", "label", row) for row, name in enumerate(["fever", "cough", "rash"])])
>>> passage = Passage("He does not have a fever, chills or cough, but possible rash.", lexicon)
>>> spans = sorted(passage.spans())
>>> reader = Reader(passage, [span[:2] for span in spans])

1. The scan has noted the tokens at which a cue may be. At each, `cue_search` chooses a language, and the
longest of its patterns that fits. The patterns are data, in `text/cues`.

>>> english = language_at(reader, 2)
>>> _, first, stop, cue = cues_at(reader, english, 2)[0]
>>> passage.tokens[first:stop], set(cue.marks), cue.scope
(['not', 'have'], {'negated'}, 'phrase')

2. `clauses` reads on from the cue, and gives each word a letter for its kind, and each mention "@".

>>> reader.ahead(english, stop).kinds
'a@,zv@,.'

3. `scopes` finds the words that the cue speaks of. A form's answers and boxes are read by `answers` instead.

>>> scopes.listed("a@,zv@,.")
[0, 1, 3, 5]

4. The mentions among those words get the cue's marks, as the flags in `FLAGS`.

>>> list(assertions(passage, spans, spans).values())
[(True, False, False, False), (True, False, False, False), (False, True, False, False)]
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from hiernum.tagging import scopes
from hiernum.tagging.answers import answered, lines_below, unticked
from hiernum.tagging.clauses import HYPHENS, REACH_BACK, Clause, Reader, Run
from hiernum.tagging.cue_search import Found, cues_at, language_at, possible_cues
from hiernum.tagging.scan import Passage, Span
from hiernum.text.cues import LANGUAGES, Language

FLAGS = "negated", "doubted", "other_person", "past"
_DENIAL = frozenset(["negated"])
_HEADING_MARKS = frozenset(":-")
# What makes a cue a heading: "denies:", "no history of:", "denies any of the following:".
_HEADING = re.compile(r"(?:[amgwo]*[sq](?=[-:of]))?[of]?(?:[-:]|(?=\|))")
_NEXT_LABEL = re.compile(r"(?<=[^v])[^-:?](?::|[-?]y)")
_UNTIL = re.compile(r"[^.|,;&cn]*u")

Marks = frozenset[str]


def assertions(passage: Passage, outer: list[Span], wanted: list[Span]) -> dict[Run, tuple[bool, ...]]:
    """Return the `FLAGS` for the (first, stop) of each span in `wanted` that has any.

    `outer` are the outermost spans. A span inside another has that one's flags.
    """
    cues = possible_cues(passage, wanted)
    if not cues:
        return {}
    reader = Reader(passage, [span[:2] for span in outer])
    marked: defaultdict[int, set[str]] = defaultdict(set)
    denied: set[int] = set()
    for marks, tokens in _apply(reader, cues):
        for token in tokens:
            marked[token] |= marks
        if marks == _DENIAL:
            denied.update(tokens)
    if not marked and not any(map(reader.run_at, cues)):
        return {}
    flags = {}
    for first, stop, *_ in wanted:
        start = first if first in reader.stops else (reader.run_at(first) or (first, stop))[0]
        if start == first and start not in marked:
            continue
        own = marked.get(start, set())
        if start in denied:  # "no history of asthma" is a plain denial
            own = own - {"doubted", "past"}
        if start < first and _is_denied_within(passage, cues, start, (first, stop)):
            own = own ^ _DENIAL
        if own:
            flags[first, stop] = tuple([flag in own for flag in FLAGS])
    return flags


def _is_denied_within(passage: Passage, cues: list[int], start: int, run: Run) -> bool:
    """Return whether the longer name from `start` denies a name inside it: "absence of speech"."""
    own = cues[bisect_left(cues, max(start, run[0] - REACH_BACK)) : bisect_left(cues, run[0])]
    return any(marks == _DENIAL and run[0] in tokens for marks, tokens in _apply(Reader(passage, [run]), own))


def _apply(reader: Reader, cues: list[int]) -> Iterator[tuple[Marks, list[int]]]:
    """Yield the marks of each cue, with the first tokens of the words and mentions in its scope."""
    done = 0
    for token in cues:
        if token < done or not any(sides := reader.sides(token)):
            continue
        language = language_at(reader, token)
        if language is None:
            kind, stop = reader.box(token) or (reader.kind(LANGUAGES[0], token), token + 1)
            if kind == "_":
                yield _DENIAL, unticked(reader, LANGUAGES[0], token, stop)
            continue
        name = reader.run_at(token)
        for one in cues_at(reader, language, token, sides):
            if name and not one.first <= name[0] < name[1] <= one.stop:  # a part of "absence seizure"
                continue
            if one.cue.scope == "answer":
                tokens = answered(reader, language, one.first, one.stop)
            else:
                tokens = _scope(reader, language, one)
            if tokens is not None:
                done = one.stop
                if tokens and not ("negated" in one.cue.marks and _ends_later(reader, language, one)):
                    yield one.cue.marks, tokens
                break


def _scope(reader: Reader, language: Language, found: Found) -> list[int]:
    """Return the first tokens of the words and mentions that a cue speaks of."""
    scope, stop = found.cue.scope, found.stop
    if scope == "subject":
        before = reader.behind(language, found.first)
        positions = (
            []
            if reader.starts_line(found.first) and before.kinds[-1:] != "x"
            else scopes.subject(before.kinds)
        )
        return [before.tokens[position] for position in positions]
    if stop == len(reader.words):
        return []
    if scope == "next" or reader.passage.gap(stop) in HYPHENS:  # a "no-frills airline" is an airline
        return [stop]
    line = reader.ahead(language, stop, past_verbs=scope == "clause")
    heading = _HEADING.match(line.kinds)
    is_heading = heading is not None and (scope != "phrase" or heading[0] not in ("", "-"))
    if heading and is_heading:
        stop = (
            line.tokens[heading.end() - 1] + 1
            if heading[0][-1:] in _HEADING_MARKS
            else line.tokens[heading.end()]
        )
        scope, line = "list" if scope == "phrase" else scope, reader.ahead(language, stop)
    lines = [line]
    if line.kinds and "\n" in reader.passage.gap(stop) + reader.passage.tokens[stop]:
        if is_heading or (scope != "phrase" and reader.opens_item(stop)):
            lines = list(lines_below(reader, language, stop))
        elif reader.opens_item(stop) and reader.kind(language, stop - 1) not in "of":
            return []
    lines = [line for line in lines if not reader.stops.keys().isdisjoint(line.tokens)]
    return [token for line in lines for token in _ahead(line, scope, is_heading)]


def _ahead(line: Clause, scope: str, is_heading: bool) -> list[int]:
    """Return the tokens of a line that are in a scope. It ends before the label of a form's next field."""
    kinds = line.kinds[: label.start()] if (label := _NEXT_LABEL.search(line.kinds)) else line.kinds
    kinds = kinds.replace(";", "," if is_heading else ".")
    positions = scopes.clause(kinds) if scope == "clause" else scopes.listed(kinds, scope == "list")
    return [line.tokens[position] for position in positions]


def _ends_later(reader: Reader, language: Language, found: Found) -> bool:
    """Return whether a denial only says when something began: "was not detected until March".

    One that opens its sentence is a rule, which still holds: "No smoking until the wound heals".
    """
    stop = found.stop
    near = reader.words[stop : stop + REACH_BACK]
    if "u" not in map(language.kinds.get, [word.form for word in near]):
        return False
    if not found.first or reader.passage.roles[found.first - 1] == "." or reader.starts_line(found.first):
        return False
    line = reader.ahead(language, stop)
    until = _UNTIL.match(line.kinds)
    if not until:
        return False
    token = line.tokens[until.end() - 1]
    return language.so_far.isdisjoint([word.form for word in reader.words[token + 1 : token + 4]])
