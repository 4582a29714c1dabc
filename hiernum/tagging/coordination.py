"""Names that share words across "and" or "or": "hypoplastic or absent nails", "short fingers and toes"."""

import re
from collections.abc import Iterator

from hiernum.tagging.match import DERIVED, modifies
from hiernum.tagging.scan import Passage, Span
from hiernum.text.english import QUANTITIES

_MOST_ITEMS = 6
_OWN_WORDS = 3  # in one item
_SHARED_TOKENS = 6
_LONGEST_PREFIX = 6
# A conjunction with a word before it, and the first word after it. "/&" is "and/or".
_CONJUNCTION = re.compile(r"w(?:,?&(?:/&)?|/)(l?d?)(?=w)")


def coordinated(passage: Passage, spans: list[Span], outer: list[Span]) -> list[Span]:
    """The longest name that each item of a list makes with the words that the list shares.

    `spans` are all the unbroken names, and `outer` the outermost of them. An item that belongs to a longer
    name takes no part: "short neck and back pain" has no "neck pain".
    """
    shape, words = passage.shape, passage.words
    if "&" not in shape and "/" not in shape:
        return []
    named = {span[:2] for span in spans}
    inside = {i for span in outer for i in range(span.first + 1, span.stop)}  # no item starts or stops here
    found = []
    for conjunction in _CONJUNCTION.finditer(shape):
        ends, last = _item_ends(shape, conjunction.start() + 1), conjunction.end()
        if conjunction[0] == "w/":
            del ends[1:]
        elif conjunction[0][1] == "," and len(ends) == 1:  # ", and" after one item starts something new
            continue
        if passage.tokens[ends[0] - 1][-1] == "-":
            found += _with_stem(passage, ends[0] - 1, last)
        if not conjunction[1] and shape[last + 1 : last + 2] in ("w", "l"):
            after = [word.weight for word in words[last + 1 : last + _OWN_WORDS + 3]]
            for end in ends:
                if not words[end - 1].company.isdisjoint(after):
                    found += longest(passage, _with_tail(passage, end, last, named, inside))
        for item in range(len(ends)):
            start = ends[item] + 1 if item else last
            before = words[max(ends[-1] - _OWN_WORDS - 3, 0) : ends[item] - 1]
            if (company := words[start].company) and not company.isdisjoint([w.weight for w in before]):
                found += longest(passage, _with_head(passage, ends[item:], start, named, inside))
    return found


def stacked(passage: Passage, outer: list[Span]) -> list[Span]:
    """What earlier modifiers name with a name's end: "short, broad thumbs", "mild to severe pain"."""
    words, found, free = passage.words, [], 0
    for first, stop, _, _ in outer:
        company = words[stop - 1].company
        for last in range(first - _OWN_WORDS, first):
            if last < free or words[last].weight not in company or "l" in passage.shape[first:stop]:
                continue
            own = last if modifies(words[last]) else last - 1  # "low set"
            is_stack = all(word.form in (",", "to") or modifies(word) for word in words[last + 1 : first])
            if own >= free and is_stack and modifies(words[own]):
                starts = range(max(first, last + 2), stop)
                for span in longest(passage, ((own, last + 1, start, stop) for start in starts)):
                    # One shared word is too little to vouch for a rewording.
                    if span.match.cost < DERIVED or stop - span.skipped.stop > 1:
                        found.append(span)
        free = stop
    return found


_Parts = tuple[int, int, int, int]  # the first token and the stop of two pieces


def _item_ends(shape: str, end: int) -> list[int]:
    """Where the items before a conjunction end, the nearest first."""
    ends = [end]
    while len(ends) < _MOST_ITEMS:
        comma = shape.rfind("w,w", max(ends[-1] - _OWN_WORDS - 2, 0), ends[-1]) + 1
        if not comma or shape[comma + 1 : ends[-1]].strip("w"):
            break
        ends.append(comma)
    return ends


def _with_tail(
    passage: Passage, end: int, last: int, named: set[tuple[int, int]], inside: set[int]
) -> Iterator[_Parts]:
    """The item that stops at `end`, with what follows the own words of the last item."""
    shape, words = passage.shape, passage.words
    for tail in range(last + 1, min(last + _OWN_WORDS + 1, len(shape))):
        word = shape.find("w", tail, tail + 3)
        if word < 0 or shape[tail - 1] != "w":
            return
        if words[word].weight not in words[end - 1].company:
            continue
        for stop in range(word + 1, _phrase_end(shape, tail, tail + _SHARED_TOKENS) + 1):
            if (last, stop) in named or (tail == last + 1 and _parallel(passage, end - 1, last)):
                for first in range(end - 1, max(end - _SHARED_TOKENS, 0) - 1, -1):
                    if shape[first] not in "wld":
                        break
                    if shape[first] == "w" and first not in inside:
                        yield first, end, tail, stop


def _with_head(
    passage: Passage, ends: list[int], start: int, named: set[tuple[int, int]], inside: set[int]
) -> Iterator[_Parts]:
    """The item that starts at `start`, with what precedes the own words of an item that stops in `ends`."""
    shape, words = passage.shape, passage.words
    for end in ends:
        for own in range(end - 1, max(end - _OWN_WORDS - 1, 0), -1):
            word = shape.rfind("w", max(own - 3, 0), own)
            if word < 0 or shape[own] != "w":
                break
            if words[word].weight not in words[start].company:
                continue
            for first in range(word, max(own - _SHARED_TOKENS, 0) - 1, -1):
                if shape[first] not in "wld":
                    break
                if (first, end) in named or ("l" in shape[word:own] and end == ends[-1]):
                    for stop in range(start + 1, _phrase_end(shape, start, start + _OWN_WORDS) + 1):
                        # Unless "of" binds it, an item that is a longer name by itself is complete.
                        complete = stop > start + 1 and (start, stop) in named and "l" not in shape[word:own]
                        leads_on = shape[stop : stop + 1] == "w" and modifies(words[stop - 1])
                        if stop not in inside and not complete and not leads_on:
                            yield first, own, start, stop


def _with_stem(passage: Passage, prefix: int, last: int) -> list[Span]:
    """A hanging prefix, with the stem of the last item and what follows: "pre- and postnatal growth"."""
    tokens, lexicon = passage.tokens, passage.lexicon
    word = tokens[last].replace("\xad", "")
    joined = (tokens[prefix][:-1] + word[cut:] for cut in range(2, min(len(word) - 3, _LONGEST_PREFIX + 1)))
    for whole in filter(lexicon.vocabulary.knows, joined):
        for stop in range(_phrase_end(passage.shape, last, last + _SHARED_TOKENS), last, -1):
            phrase = [whole, *tokens[last + 1 : stop]]
            for match in lexicon.match(" ".join(phrase), phrase)[:1]:
                if not match.needs:
                    return [Span(prefix, stop, match, range(prefix + 1, last + 1))]
    return []


def _phrase_end(shape: str, start: int, limit: int) -> int:
    piece = shape[start:limit]
    return start + len(piece) - len(piece.lstrip("wld"))


def _parallel(passage: Passage, a: int, b: int) -> bool:
    """Whether two words can modify the same noun: "cargo and passenger ships", not "cargo and two ships"."""
    left, right = passage.words[a], passage.words[b]
    if right.form in QUANTITIES or (right.suffix == "number") != (left.suffix == "number"):
        return False
    return bool(left.suffix) or (left.form == left.lemma and right.suffix not in ("past", "gerund"))


def longest(passage: Passage, candidates: Iterator[_Parts]) -> list[Span]:
    """The longest name, if any, that the two pieces of a candidate make."""
    best: list[Span] = []
    size, words, bags = 0, passage.words, passage.lexicon.bags
    for first, end, start, stop in candidates:
        phrase = words[first:end] + words[start:stop]
        if len(phrase) > size and sum([word.weight for word in phrase]) in bags:
            tokens = passage.tokens[first:end] + passage.tokens[start:stop]
            for match in passage.lexicon.match(" ".join(tokens), tokens)[:1]:
                if not match.needs or passage.shows(match.needs, first, stop):
                    best, size = [Span(first, stop, match, range(end, start))], len(tokens)
    return best
