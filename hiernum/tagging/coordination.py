"""Names that share words across "and" or "or": "hypoplastic or absent nails", "short fingers and toes".

Each item of a list is joined to the shared words, and the two pieces are looked up as one phrase. The
patterns here run over `Passage.roles`, whose letters are explained at `vocabulary._ROLES`.
"""

import re
from collections.abc import Iterator
from operator import attrgetter

from hiernum.tagging.match import DERIVED, is_modifier
from hiernum.tagging.scan import Passage, Span
from hiernum.text.english import QUANTITIES

_MOST_ITEMS = 6
_OWN_WORDS = 3  # in one item
_SHARED_TOKENS = 6
_LONGEST_PREFIX = 6
# A conjunction between two words. "/&" is "and/or".
_CONJUNCTION = re.compile(r"([&/])(?:(?<=w/)|(?:(?<=w&)|(?<=w,&))(?:/&)?)(l?d?)(?=w)")
_BAG_CODE = attrgetter("bag_code")


def coordinated(passage: Passage, spans: list[Span], outer: list[Span]) -> list[Span]:
    """Return the longest name that each item of a list makes with the words that the list shares.

    `spans` are all the unbroken names, and `outer` the outermost of them. An item that belongs to a longer
    name takes no part: "short neck and back pain" has no "neck pain".
    """
    roles, words = passage.roles, passage.words
    if "&" not in roles and "/" not in roles:
        return []
    candidates: list[Iterator[_Parts]] = []
    named: set[tuple[int, int]] = set()
    inside: set[int] = set()  # no item starts or stops here
    found = []
    for conjunction in _CONJUNCTION.finditer(roles):
        end, last = conjunction.span()
        has_comma = roles[end - 1] == ","
        ends = [end] if conjunction[1] == "/" else _item_ends(roles, end - has_comma)
        if has_comma and len(ends) == 1:  # ", and" after one item starts something new
            continue
        if passage.tokens[ends[0] - 1][-1] == "-":
            found += _with_stem(passage, ends[0] - 1, last)
        shares_end = not conjunction[2] and roles[last + 1 : last + 2] in ("w", "l")
        after = words[last + 1 : last + _OWN_WORDS + 3] if shares_end else []
        for item, end in enumerate(ends):
            cooccurring = words[end - 1].cooccurring
            if cooccurring and after and not cooccurring.isdisjoint(map(_BAG_CODE, after)):
                candidates.append(_with_shared_end(passage, end, last, named, inside))
            start = end + 1 if item else last
            if cooccurring := words[start].cooccurring:
                before = words[max(ends[-1] - _OWN_WORDS - 3, 0) : end - 1]
                if not cooccurring.isdisjoint(map(_BAG_CODE, before)):
                    candidates.append(_with_shared_start(passage, ends[item:], start, named, inside))
    if candidates:  # they are generators, and so read the two sets only from here on
        named.update([span[:2] for span in spans])
        inside.update([i for span in outer for i in range(span.first + 1, span.stop)])
    for parts in candidates:
        found += longest_name(passage, parts)
    return found


def stacked(passage: Passage, outer: list[Span]) -> list[Span]:
    """Return the names that stacked modifiers make: "short thumbs" in "short, broad thumbs"."""
    words, found, free = passage.words, [], 0
    for first, stop, _, _ in outer:
        cooccurring = words[stop - 1].cooccurring
        for last in range(first - _OWN_WORDS, first):
            if last < free or words[last].bag_code not in cooccurring or "l" in passage.roles[first:stop]:
                continue
            own = last if is_modifier(words[last]) else last - 1  # "low set"
            is_stack = all(word.form in (",", "to") or is_modifier(word) for word in words[last + 1 : first])
            if (
                own >= free
                and is_stack
                and is_modifier(words[own])
                and passage.line_end(last, first + 1) > first
            ):
                starts = range(max(first, last + 2), stop)
                for span in longest_name(passage, ((own, last + 1, start, stop) for start in starts)):
                    # One shared word is too little to confirm a rewording.
                    if span.match.cost < DERIVED or stop - span.skipped.stop > 1:
                        found.append(span)
        free = stop
    return found


_Parts = tuple[int, int, int, int]  # (first, stop) of one run of tokens, then of another


def _item_ends(roles: str, end: int) -> list[int]:
    """Return where each item before a conjunction ends, the nearest first."""
    ends = [end]
    while len(ends) < _MOST_ITEMS:
        comma = roles.rfind("w,w", max(ends[-1] - _OWN_WORDS - 2, 0), ends[-1]) + 1
        if not comma or roles[comma + 1 : ends[-1]].strip("w"):
            break
        ends.append(comma)
    return ends


def _with_shared_end(
    passage: Passage, end: int, last: int, named: set[tuple[int, int]], inside: set[int]
) -> Iterator[_Parts]:
    """Yield the ways to join the item that stops at `end` to words after the last item.

    In "hypoplastic or absent nails" that is "hypoplastic" + "nails". The last item starts at `last`. `named`
    holds the runs that are names, and `inside` the tokens in a name, after its first.
    """
    roles, words = passage.roles, passage.words
    for tail in range(last + 1, min(last + _OWN_WORDS + 1, len(roles))):
        word = roles.find("w", tail, tail + 3)
        if word < 0 or roles[tail - 1] != "w":
            return
        if words[word].bag_code not in words[end - 1].cooccurring:
            continue
        for stop in range(word + 1, _phrase_end(roles, tail, tail + _SHARED_TOKENS) + 1):
            if (last, stop) in named or (tail == last + 1 and _parallel(passage, end - 1, last)):
                for first in range(end - 1, max(end - _SHARED_TOKENS, 0) - 1, -1):
                    if roles[first] not in "wld":
                        break
                    if roles[first] == "w" and first not in inside:
                        yield first, end, tail, stop


def _with_shared_start(
    passage: Passage, ends: list[int], start: int, named: set[tuple[int, int]], inside: set[int]
) -> Iterator[_Parts]:
    """Yield the ways to join the item at `start` to words before an item that stops in `ends`.

    In "short fingers and toes" that is "short" + "toes". `named` and `inside` are as in `_with_shared_end`.
    """
    roles, words = passage.roles, passage.words
    for end in ends:
        for own in range(end - 1, max(end - _OWN_WORDS - 1, 0), -1):
            word = roles.rfind("w", max(own - 3, 0), own)
            if word < 0 or roles[own] != "w":
                break
            if words[word].bag_code not in words[start].cooccurring:
                continue
            for first in range(word, max(own - _SHARED_TOKENS, 0) - 1, -1):
                if roles[first] not in "wld":
                    break
                if (first, end) in named or ("l" in roles[word:own] and end == ends[-1]):
                    for stop in range(start + 1, _phrase_end(roles, start, start + _OWN_WORDS) + 1):
                        # Unless "of" binds it, an item that is a longer name by itself is complete.
                        complete = stop > start + 1 and (start, stop) in named and "l" not in roles[word:own]
                        leads_on = roles[stop : stop + 1] == "w" and is_modifier(words[stop - 1])
                        if stop not in inside and not complete and not leads_on:
                            yield first, own, start, stop


def _with_stem(passage: Passage, prefix: int, last: int) -> list[Span]:
    """Match a hanging prefix with the last item's stem: "prenatal growth" in "pre- and postnatal growth"."""
    tokens, lexicon = passage.tokens, passage.lexicon
    word = tokens[last].replace("\xad", "")
    joined = (tokens[prefix][:-1] + word[cut:] for cut in range(2, min(len(word) - 3, _LONGEST_PREFIX + 1)))
    for whole in filter(lexicon.vocabulary.knows, joined):
        for stop in range(_phrase_end(passage.roles, last, last + _SHARED_TOKENS), last, -1):
            phrase = [whole, *tokens[last + 1 : stop]]
            for match in lexicon.match(" ".join(phrase), phrase)[:1]:
                if not match.conditions:
                    return [Span(prefix, stop, match, range(prefix + 1, last + 1))]
    return []


def _phrase_end(roles: str, start: int, limit: int) -> int:
    """Return where the run of words, links and determiners from `start` ends, at `limit` at the latest."""
    piece = roles[start:limit]
    return start + len(piece) - len(piece.lstrip("wld"))


def _parallel(passage: Passage, a: int, b: int) -> bool:
    """Return whether two words can modify one noun.

    They can in "cargo and passenger ships", but not in "cargo and two ships".
    """
    left, right = passage.words[a], passage.words[b]
    if right.form in QUANTITIES or (right.suffix == "number") != (left.suffix == "number"):
        return False
    return bool(left.suffix) or (left.form == left.lemma and right.suffix not in ("past", "gerund"))


def longest_name(passage: Passage, candidates: Iterator[_Parts]) -> list[Span]:
    """Return a list of the longest name that any candidate's two pieces make together, or []."""
    best: list[Span] = []
    size, words, bags = 0, passage.words, passage.lexicon.bags
    for first, end, start, stop in candidates:
        phrase = words[first:end] + words[start:stop]
        if len(phrase) > size and sum(map(_BAG_CODE, phrase)) in bags:
            if words[first].lemma == words[start].lemma:
                continue  # two whole items: "cleft lip and cleft palate"
            tokens = passage.tokens[first:end] + passage.tokens[start:stop]
            for match in passage.lexicon.match(" ".join(tokens), tokens)[:1]:
                if not match.conditions or passage.meets(match.conditions, first, stop):
                    best, size = [Span(first, stop, match, range(end, start))], len(tokens)
    return best
