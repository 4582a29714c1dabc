"""Negation detection by cues and scopes, in the manner of NegEx.

A false negation costs more than a missed one, so scopes are narrow. The patterns read "units": the folded
words, with "@" for each mention. Cue patterns run over the units, each followed by a space. Scope patterns
run over their kinds, one letter a unit (see `_KINDS`).

A cue before its mentions, in "no evidence of fever, cough or rash but seizures": `_BEFORE` finds the cue, and
`_SCOPE` reads on from there. It takes three mentions and stops at "but".

>>> units = "no evidence of @ , @ or @ but @".split()
>>> _BEFORE.match(_spell(units))[0], _kinds(units[1:])
('no ', 'so@,@v@p@')
>>> _SCOPE.match("so@,@v@p@")[0]
'so@,@v@'

A cue after its mentions, in "seizures, but fever and cough were absent": `_AFTER` finds the cue, and
`_SUBJECT` reads back from there. It takes two mentions.

>>> _AFTER.match("were absent . ")[0], _SUBJECT.search(_kinds("@ , but @ and @".split()))[0]
('were absent ', '@&@')

Pseudo-negations deny nothing. `_IDIOM` lists the words after a cue that make one, and `_CANCELLED` those
before it, as in "with or without seizures".

>>> _BEFORE.match("no change in @ "), _CANCELLED.search("with or ")[0]
(None, 'with or ')

"Free" denies the mention before it if a hyphen joins them, or if `_FREED` finds a verb before the mention.

>>> bool(_FREED.search("is now ")), bool(_FREED.search("they set "))  # ... seizure free, ... ships free
(True, False)
"""

import re
from bisect import bisect_left
from collections.abc import Sequence

from hiernum.tagging.scan import Passage, Span
from hiernum.tagging.vocabulary import Word
from hiernum.text.languages import FUNCTION_WORDS

_REACH = 32  # tokens on either side of a cue
_NEAR = 6  # tokens from a mention to a cue that follows it

Run = tuple[int, int]


def _any(words: str) -> str:
    """Return a pattern for any one of these space-separated patterns, followed by a space."""
    return f"(?:(?:{'|'.join(words.split())}) )"


_NOT = _any(r"not never (?:do|does|did|has|have|had|is|are|was|were)n't")
_BE = _any("is are was were has have had been remains? remained был[аио]?")
_SHOW = _any(
    r"""ha(?:ve|s|d|ving) show\w* report\w* develop\w* experienc\w+ exhibit\w* reveal\w* find found see
    observe detect demonstrate display cause suffer\w* present\w* involve contain include associated
    accompanied"""
)
_FOUND = _any(
    r"present seen found observed noted reported detected identified evident recorded apparent был[аио]? "
    r"(?:выявлен|обнаружен|отмечен|зафиксирован|зарегистрирован|найден)[аоы]? (?:наблюда|отмеча|сообща)\w+"
)
_IDIOM = _any(
    "doubt wonder one matter less fewer longer sooner only just question fail delay exception change "
    "increase decrease сомнени[яй] исключения только"
)
_BEFORE = re.compile(
    rf"(?:(?:no longer |{_NOT})(?:been |had )?|fail\w* to |none of (?:the |our |these )?(?:\w+ ){{1,2}}"
    rf"|none |nobody |no \w+ ){_SHOW}(?:with |from |by )?"
    rf"|(?:no one|nobody) {_BE}+(?=@)|{_NOT}(?=an? |any |@)|(?:non|не|absent) (?=@)"
    rf"|(?:absence|lack|free) of (?:the )?|negative for |ruled out "
    rf"|(?:не {_FOUND}+|не име\w+ |{_any('без нет ни никаких отсутств[а-я]+ отрица[а-я]+')}"
    rf"|{_any('no without neither nor zero den(?:y|ies|ied|ying) lack(?:s|ed|ing)')})"
    rf"(?!{_IDIOM})(?:having |никаких )?"
)
# The clause must end after the group "last": "reflexes were absent", not "absent friends".
_AFTER = re.compile(
    rf"{_BE}{{1,2}}(?:excluded|denied|lacking|negative) (?:(?![\w@])|by |in |on )"
    rf"|{_BE}?{_NOT}{_BE}?{_FOUND}(?!to |as )|не {_FOUND}{{2}}|: (?:no|none|negative|denied|нет) (?![\w@])"
    rf"|(?P<last>(?:{_BE}{{1,2}}(?:\w+ly |also |all |both )?|: |- )?(?:absent |ruled out )"
    rf"|не {_FOUND}|нет |отсутств[уо]\w+ )"
)
# "Not without casualties", "never denied the attack" and "with or without" deny nothing.
_CANCELLED = re.compile(
    rf"(?:(?:{_NOT}|не (?:обошлось )?|cannot |can't )(?:be |been )?|(?:with|со?) (?:or|and|или|и) )$"
)
_FREED = re.compile(rf"(?:{_BE}|bec[ao]me )(?:now |\w+ly )?$")

# The kind of each unit. These letters are not the roles of `vocabulary._ROLES`.
#
#     @    a mention                        s    a noun of evidence: signs, history
#     a    a, an, any                       m    a modifier that is surely no verb: severe, focal
#     o    of                               e    any other word in -ed
#     r    for                              w    any other content word
#     v    or, nor                          p    a word that ends the phrase: in, during, but
#     &    and                              f    any other function word, a colon or a dash
#     ,    a comma                          .    any other punctuation
_KINDS = dict.fromkeys(FUNCTION_WORDS | {"may", "can't", "cannot", "despite", "besides", "apart"}, "f") | {
    word: kind
    for kind, words in {
        "@": "@",
        ",": ",",
        ".": ".",
        "f": ": -",
        "a": "a an any",
        "o": "of",
        "r": "for о об",
        "v": "or nor / или либо ни",
        "&": "and и",
        "p": "in on at during since after but в на при у но",
        "m": """other new further more major minor severe mild acute overt known prior gross clear such single
            каких""",
        "s": """evidence sign signs symptom symptoms history report reports episode episodes case cases
            feature features finding findings indication indications trace traces complaint complaints
            признаков симптомов случаев сообщений данных""",
    }.items()
    for word in words.split()
}
_MODIFIER = re.compile(r"\w{3,}(?:al|ic|ous|ive|ary|[ae]nt|ble|ar|ly|[ыи](?:х|е|й|ми?)|[ое](?:го|й))")
# Parts of a scope: a lead-in ("any clear signs of"), and a mention with its modifiers ("a severe @").
_OF_SIGNS = r"(?:a?(?:mv?){0,2}(?:(?:s[v&])?s|@(?=o))|[we]s)[or]?"
_ITEM = r"(?:a?(?:(?:m|e(?=@)){1,3}|[wes])??@{1,2}(?:o@)?)"
_LISTED = rf"(?:{_ITEM}[wmes]??|a?[wmes]{{1,3}}?)"  # items that the ontology lacks carry the scope on
# One comma does not carry the scope: "no fever, seizures daily". Nor does "and" before a new clause.
_SCOPE = re.compile(
    rf"(?:{_OF_SIGNS})?(?:{_LISTED}(?:,{_LISTED}){{0,8}}(?:,?v{_LISTED}){{0,4}}?(?:,?v{_ITEM})+"
    rf"|{_LISTED}(?:(?:,{_LISTED}){{1,9}},?)?&{_ITEM}(?=[.,prv]|$)|{_LISTED}(?:,{_LISTED}){{1,8}},?v"
    rf"|{_ITEM}(?:(?:,{_ITEM}){{2,10}}(?=\.|$))?)"
)
_SUBJECT = re.compile(r"(?:@(?:,@){0,8},?[v&])?@{1,3}$")


def assertions(passage: Passage, outer: list[Span], wanted: list[Span]) -> dict[Run, tuple[bool, ...]]:
    """Return the flags of `Mention`, from `negated` on, for each span in `wanted` that has any."""
    return dict.fromkeys(negated(passage, outer, wanted), (True,))


def negated(passage: Passage, outer: list[Span], wanted: list[Span]) -> set[Run]:
    """Return the (first, stop) of each span in `wanted` that is negated. `outer` are the outermost spans."""
    cues, found = passage.negations, set[Run]()
    places = _places(outer)
    denied = _denied(passage, places, cues, 0, len(passage.words))
    for first, stop, _, _ in wanted:
        place = bisect_left(places, (first + 1,)) - 1
        if place < 0 or places[place][1] <= first:
            continue
        minus, opening = place in denied, max(places[place][0], first - _REACH)
        if opening < first and (own := cues[bisect_left(cues, opening) : bisect_left(cues, first)]):
            minus ^= bool(_denied(passage, [(first, stop)], own, opening, stop))  # inside "absence of speech"
        if minus:
            found.add((first, stop))
    return found


def _places(spans: list[Span]) -> list[Run]:
    """Return the runs of tokens that the spans cover, with overlapping spans merged."""
    places: list[Run] = []
    for first, stop in sorted([span[:2] for span in spans]):
        if places and first < places[-1][1]:
            places[-1] = places[-1][0], max(stop, places[-1][1])
        else:
            places.append((first, stop))
    return places


def _denied(passage: Passage, places: list[Run], cues: list[int], first: int, stop: int) -> set[int]:
    """Return the indices of the `places` that the cues negate, reading only the tokens `first:stop`."""
    found = set[int]()
    for cue in cues:
        after = bisect_left(places, (cue + 1,))
        before = after - 1 - (after > 0 and places[after - 1] == (cue, cue + 1))
        if before >= 0 and places[before][1] > cue:  # the cue is part of a name
            continue
        reach = passage.line_end(cue, min(cue + _REACH, stop))
        if after < len(places) and places[after][0] < reach:
            count = _count_ahead(passage, places[after : after + _REACH], first, cue, reach)
            found.update(range(after, after + count))
        if before >= 0 and cue - places[before][1] < _NEAR:
            count = _count_behind(passage, places[max(before - _REACH, 0) : before + 1], first, cue, reach)
            found.update(range(before + 1 - count, before + 1))
    return found


def _count_ahead(passage: Passage, places: list[Run], first: int, cue: int, stop: int) -> int:
    """Count the places after a cue that are in its scope."""
    words = passage.words
    units = _units(words, places, cue, stop)
    opening = _BEFORE.match(_spell(units))
    if not opening or _CANCELLED.search(_spell(_units(words, (), max(cue - 3, first), cue))):
        return 0
    if units[0] == "non" or passage.is_hyphenated(cue):  # a "no-frills airline" is an airline
        return int(units[1] == "@")
    scope = _SCOPE.match(_kinds(units[opening[0].count(" ") :]))
    return scope[0].count("@") if scope else 0


def _count_behind(passage: Passage, places: list[Run], first: int, cue: int, stop: int) -> int:
    """Count the places before a cue that are in its scope."""
    words, (start, end) = passage.words, places[-1]
    if words[cue].form == "free":  # "seizure-free" and "is seizure free", not "set ships free"
        joined = not passage.text[passage.characters(start, end)[1]].isspace()
        return end == cue and (
            joined or bool(_FREED.search(_spell(_units(words, (), max(start - 2, 0), start))))
        )
    units = _units(words, (), end, min(cue + _NEAR, stop))
    predicate = _AFTER.match(_spell(units))
    if not predicate or (predicate["last"] and _kinds(units[predicate[0].count(" ") :][:1]) in {*"wmes"}):
        return 0
    subject = _SUBJECT.search(_kinds(_units(words, places, max(end - _REACH, first), end)))
    return subject[0].count("@") if subject else 0


def _units(words: list[Word], places: Sequence[Run], first: int, stop: int) -> list[str]:
    """Return the forms of the tokens `first:stop`, with "@" for each place and "." for most punctuation."""
    units = [word.form if word.role != "." or word.form in ":-" else "." for word in words[first:stop]]
    for start, end in reversed(places):
        if end > first and start < stop:
            units[max(start - first, 0) : end - first] = "@"
    return units


def _spell(units: list[str]) -> str:
    return " ".join([*units, ""])


def _kinds(units: list[str]) -> str:
    return "".join([_KINDS.get(unit) or _kind(unit) for unit in units])


def _kind(unit: str) -> str:
    return "." if unit in "()" else "m" if _MODIFIER.fullmatch(unit) else "e" if unit.endswith("ed") else "w"
