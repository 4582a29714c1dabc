"""Which words a cue speaks of, as positions in a string of kinds (see `clauses`).

A cue's file gives it one of these scopes, or "answer" (see `answers`):

    next       only the mention after it                            non-smoker
    phrase     the noun phrase after it, or a clear list of them    no fever, cough or rash
    list       the same, where any comma carries it on              denies fever, cough at night
    clause     everything up to the next subject                    mother had a stroke after a fall
    subject    the noun phrase or list before it                    fever and cough were absent

Here is "[no] signs of fever, pain in the chest or cough, but ...". The chest is not denied.

>>> listed("so@,@pa@v@,.")
[0, 1, 2, 4, 9]
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hiernum.tagging.clauses import NOMINAL

# A noun phrase. A participle after a noun, and any word after a plural, is taken to be past its end.
_PHRASE = re.compile(
    r"a*(?:[mge](?:v(?=[mge])|,(?=[me]))?|t(?=[@w]))*(?:[@sqbh]|[mg]e?|w(?!w{3}@))*(?:z(?:[mg](?![@w]))?)?"
)
# What joins two phrases: "of", "in", "to suggest", "that would indicate", or an article in the genitive.
_LINK = re.compile(r"(?:cx*|x*[!e]p)r[ofp]?|,?[ofpr]+|(?<=[sq])(?=a)")
_SEPARATOR = re.compile(r",?[v&]+|[,;]")
_NEW_SUBJECT = re.compile(rf"[.|:h]|[,&;][{NOMINAL}a]+[x!]")
_AFTER_SUBJECT = re.compile(r",?c?[xt]*[-:,]?[xt]*$")
IN_LISTS = NOMINAL + "aofprtv&,"


class _Item(NamedTuple):
    """One item of a list, such as "pain in the chest"."""

    joint: str  # the separator before it
    start: int
    stop: int
    covered: list[int]  # the positions that a cue of the list speaks of: "pain", and not "chest"
    is_last: bool  # a conjunction after it would not go on with the cue's list


def _item(kinds: str, joint: str, start: int) -> _Item:
    """Read phrases and their links from `start`."""
    covered: list[int] = []
    position, phrase = start, ""
    is_open, is_last, of_change = True, False, False
    while True:
        link = _LINK.match(kinds, position)
        if link and link[0][:1] == "," and "r" not in link[0]:
            link = None
        if position > start and not link:
            break
        if link:
            passes = {"o": "sq@", "f": "s", "": "sq"}.get(link[0], "")
            if "r" in link[0]:
                is_open = True
            elif position == start:  # "no signs of fever or of cough", but not "no fever or at night"
                is_open = link[0] != "p"
            elif not (phrase and phrase[-1] in passes):
                is_open = False
                of_change = of_change or "b" in phrase
            position = link.end()
        match = _PHRASE.match(kinds, position)
        if not (match and match[0]):
            break
        # In "no deal with Iran or Syria", Syria goes with Iran.
        if not is_open and "@" in match[0] and "@" not in phrase and kinds[match.end() :][:2] in ("v@", "&@"):
            is_last = is_last or (link is not None and link[0] != "o")
        # A change in several things, or the first of several things: "no change in appetite, fever or rash".
        if (
            of_change
            and not joint
            and (match[0][0] == "a" or "@" in match[0] or kinds[match.end() :][:1] != ",")
        ):
            is_last = True
        if is_open:
            covered += range(link.start() if link else position, match.end())
        position, phrase = match.end(), match[0]
    while kinds[position : position + 1] == "t":
        position += 1
    return _Item(joint, start, position, covered, is_last)


def _items(kinds: str, start: int = 0) -> list[_Item]:
    """Read a list from `start`, for as long as it is one."""
    items, joint = [], ""
    while (item := _item(kinds, joint, start)).stop > start:
        if joint + kinds[start] in (",p", "&p", ",&p", ",f"):  # "no fever, at night a cough"
            break
        items.append(item)
        separator = _SEPARATOR.match(kinds, item.stop)
        if item.is_last or not separator:
            break
        joint, start = separator[0], separator.end()
    return items


@lru_cache(maxsize=1024)  # notes repeat a few shapes
def listed(kinds: str, any_comma: bool = False) -> Sequence[int]:
    """Return the positions in the scope "phrase", or with `any_comma` in the scope "list".

    "Or" makes a list of all that precedes it. The items after the last "or" must look like items.
    """
    if any_comma:  # such a cue takes nouns of any kind: "denies changes in vision, fevers chills"
        kinds = kinds.replace("b", "w").replace("z", "w")
    items = _items(kinds)
    sure = max([index for index, item in enumerate(items) if "v" in item.joint], default=0) + 1
    rest = items[sure:]
    if rest and _starts_clause(kinds, rest[-1], len(items), any_comma):
        rest.pop()
    for index, item in enumerate(rest):
        opening = kinds[item.start]
        is_new = opening in "ge" and (not any_comma or item is rest[-1])  # "no fever, mild cough"
        if is_new or (opening == "a" and not any_comma):
            del rest[index:]
            break
    if len(rest) == 1 and not any_comma and not _makes_a_pair(kinds, items[sure - 1], rest[0]):
        rest = []
    return [position for item in items[:sure] + rest for position in item.covered]


def _starts_clause(kinds: str, item: _Item, count: int, any_comma: bool) -> bool:
    """Return whether a list's last item is the subject of a verb: "no fever and seizures persisted"."""
    following = kinds[item.stop : item.stop + 2]
    if "&" not in item.joint and count > 2 and re.match(r"x[!e]|[!e](?:[.|p]|$)", following):
        return False  # "no mass, cyst, stone is seen"
    if "&" in item.joint and any_comma and following[:1] in ("!", "e"):
        return False  # "a history of asthma and diabetes presents with"
    is_open = kinds[item.start : item.stop].endswith(("@w", "@z")) and "&" in item.joint
    return is_open or following[:1] in {*NOMINAL, *"ax!y+"}


def _makes_a_pair(kinds: str, first: _Item, second: _Item) -> bool:
    """Return whether a second item is in scope: "no fever, cough." but not "no fever, cough at night"."""
    if second.joint == "&":
        return "p" not in kinds[first.start : first.stop]
    is_bare = not kinds[second.start : second.stop].strip("o").strip("@")
    is_first = not first.joint or "r" in kinds[first.start : first.stop]
    return second.joint == "," and is_first and is_bare and kinds[second.stop :] in ("", ".", "|")


def clause(kinds: str) -> list[int]:
    """Return the positions in the scope "clause"."""
    end = _NEW_SUBJECT.search(kinds.replace("pah", "paw"), 1)  # "as a child" names no new subject
    return list(range(end.start() if end else len(kinds)))


def subject(kinds: str, any_comma: bool = False) -> list[int]:
    """Return the positions in the scope "subject", given the kinds before the cue."""
    kinds = _AFTER_SUBJECT.sub("", kinds, count=1)
    start = len(kinds.rstrip(IN_LISTS))
    items: list[_Item] = []
    while start < len(kinds) and not (items and items[-1].stop == len(kinds)):
        start += kinds[start] in "p,v&"
        items = _items(kinds, start)
        start = max(items[-1].stop, start + 1) if items else start + 1
    if not items or items[-1].stop < len(kinds):
        return []
    if not any_comma and items[-1].joint in (",", ",&") and not (items[2:] and items[-1].joint == ",&"):
        items = items[-1:]
    # A mention that only modifies a noun is not meant: "the ship owner was not found".
    return [
        position
        for item in items
        for position in item.covered
        if kinds[position + 1 : position + 2] not in ("w", "z", "b", "e", "m", "g")
    ]
