"""Which mentions a text denies. A wrong minus costs more than a missed one, so scopes are narrow.

The patterns read folded words, each followed by a space, in which a mention is "@".
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

from hiernum.tagging.passage import Passage, Span
from hiernum.tagging.vocabulary import FUNCTION_WORDS, Word

_REACH = 32  # tokens on either side of a cue
_NEAR = 6  # tokens from a mention to a cue that follows it


def _any(words: str) -> str:
    return f"(?:(?:{'|'.join(words.split())}) )"


_CONTRACTED = "don't doesn't didn't hasn't haven't hadn't isn't aren't wasn't weren't"
_NOT = _any(f"not never {_CONTRACTED}")
_BE = _any("is are was were has have had been remains? remained был[аио]?")
_STOP = _any(" ".join(sorted(FUNCTION_WORDS - {"other", "any"})) + " may can't cannot despite besides apart")
_WORD = rf"(?:(?!{_STOP})\w[\w'+]* )"
# A word that is surely no verb.
_MODIFIER = (
    r"(?:(?:\w{3,}(?:al|ic|ous|ive|ary|[ae]nt|ble|ar|ly|[ыи](?:х|е|й|ми?)|[ое](?:го|й))|\w+ed(?= @)|any|other|new|"
    r"further|more|major|minor|severe|mild|acute|overt|known|prior|gross|clear|such|single|каких|либо) )"
)
_SIGN = _any(
    "evidence signs? symptoms? history reports? episodes? cases? features? findings? indications? traces? "
    "complaints? признаков симптомов случаев сообщений данных"
)
_OF_SIGNS = (
    rf"(?:(?:an? )?(?:{_MODIFIER}(?:or )?){{0,2}}(?:(?:{_SIGN}(?:or |and ))?{_SIGN}|@ (?=of ))|{_WORD}{_SIGN})"
    r"(?:of |for |об? )?"
)
_ITEM = rf"(?:(?:an? |any )?(?:{_MODIFIER}{{1,3}}|{_WORD})??(?:@ ){{1,2}}(?:(?:of|/) @ )?)"
# In a list, items that the ontology lacks carry the scope on.
_LISTED = rf"(?:{_ITEM}{_WORD}??|(?:an? |any )?{_WORD}{{1,3}}?)"
_OR = _any("or nor / или либо ни")
_AND = _any("and и")
_ENDS = rf"(?![\w@])|(?={_any('in on at during since after for or but в на при у но')})"
# One comma does not carry the scope: "no fever, seizures daily". Nor does "and" before a new clause.
_SCOPE = (
    rf"(?:{_LISTED}(?:, {_LISTED}){{0,8}}(?:(?:, )?{_OR}{_LISTED}){{0,4}}?"
    rf"(?:(?:, )?{_OR}{_ITEM})+|{_LISTED}(?:(?:, {_LISTED}){{0,8}}, {_LISTED}(?:, )?)?{_AND}{_ITEM}(?:{_ENDS})"
    rf"|{_LISTED}(?:, {_LISTED}){{1,8}}(?:, )?{_OR}|{_LISTED}{_OR}{_ITEM}"
    rf"|{_ITEM}(?:, {_ITEM}){{2,10}}(?=\.|$)|{_ITEM})"
)
_SHOW = _any(
    r"ha(?:ve|s|d|ving) show\w* report\w* develop\w* experienc\w+ exhibit\w* reveal\w* find found see observe "
    r"detect demonstrate display cause suffer\w* present\w* involve contain include associated accompanied"
)
_FOUND = _any(
    r"present seen found observed noted reported detected identified evident recorded apparent был[аио]? "
    r"(?:выявлен|обнаружен|отмечен|зафиксирован|зарегистрирован|найден)[аоы]? наблюда\w+ отмеча\w+ сообща\w+"
)
_IDIOM = _any(
    "doubt wonder one matter less fewer longer sooner only just question fail delay exception change "
    "increase decrease сомнени[яй] исключения только"
)
_BEFORE = (
    rf"(?:no longer |{_NOT})(?:been |had )?{_SHOW}(?:with |from |by )?|fail\w* to {_SHOW}"
    rf"|(?:none of (?:the |our |these |them )?{_WORD}{{0,2}}|none |nobody |no {_WORD}){_SHOW}"
    rf"|(?:no one|nobody) {_BE}+(?=@)|не (?=@)"
    rf"|{_NOT}(?=an? |any |@ )|non (?=@)|(?:absence|lack|free) of (?:the )?|negative for |ruled out |absent (?=@)"
    rf"|{_any('no without neither nor zero den(?:y|ies|ied|ying) lack(?:s|ed|ing)')}(?!{_IDIOM})(?:having )?"
    rf"|(?:не {_FOUND}+|не име\w+ |{_any('без нет ни никаких отсутств[а-я]+ отрица[а-я]+')})(?!{_IDIOM})(?:никаких )?"
)
_CLAUSE_ENDS = rf"(?![\w@])|(?={_STOP})"
_SUBJECT = re.compile(rf"(?:@ (?:, @ ){{0,8}}(?:, )?(?:{_AND}|{_OR}))?(?:@ ){{1,4}}$")
_PREDICATE = (
    rf"(?:{_BE}{{1,2}}(?:\w+ly |also |all |both )?|: |- )?(?:absent |ruled out )(?:{_CLAUSE_ENDS})"
    rf"|{_BE}{{1,2}}(?:excluded|denied|lacking|negative) (?:(?![\w@])|(?=by |in |on ))"
    rf"|{_BE}?{_NOT}{_BE}?{_FOUND}(?!to |as )|не {_FOUND}(?:{_FOUND}|{_CLAUSE_ENDS})|: (?:no|none|negative|denied|нет) (?![\w@])"
    rf"|(?:нет |отсутству\w+ |отсутствова\w+ )(?:{_CLAUSE_ENDS})"
)
_FREED = re.compile(rf"(?:{_BE}|became |become )(?:now |\w+ly )?$")
# "Not without casualties", "never denied the attack" and "with or without" deny nothing.
_CANCELLED = re.compile(
    rf"(?:{_NOT}|не (?:обошлось )?|cannot |can't )(?:be |been )?$|(?:with|с|со) (?:{_OR}|{_AND})$"
)


def negated(passage: Passage, outer: list[Span], wanted: list[Span]) -> set[tuple[int, int]]:
    """The runs of tokens of those `wanted` that are denied. `outer` are the outermost spans."""
    words = passage.words
    cues = [i for i, word in enumerate(words) if word.negates]
    if not cues:
        return set()
    places = _places(outer)
    denied, found = _denied(passage, places, cues, 0, len(words)), set()
    for first, stop, _, _ in wanted:
        place = bisect_left(places, (first + 1,)) - 1
        if place < 0 or places[place][1] <= first:
            continue
        minus, opening = place in denied, places[place][0]
        if opening < first and (
            own := cues[bisect_left(cues, max(opening, first - _REACH)) : bisect_left(cues, first)]
        ):
            minus ^= bool(_denied(passage, [(first, stop)], own, opening, stop))  # inside "absence of speech"
        if minus:
            found.add((first, stop))
    return found


def _places(spans: list[Span]) -> list[tuple[int, int]]:
    """The runs of tokens that spans cover, with overlapping spans as one."""
    places: list[tuple[int, int]] = []
    for first, stop in sorted([span[:2] for span in spans]):
        if places and first < places[-1][1]:
            places[-1] = places[-1][0], max(stop, places[-1][1])
        else:
            places.append((first, stop))
    return places


def _denied(
    passage: Passage, places: Sequence[tuple[int, int]], cues: list[int], first: int, stop: int
) -> set[int]:
    """Which `places` the cues negate, going by the tokens from `first` to `stop`.

    A cue inside a place of several tokens is part of a name, and denies nothing.
    """
    words, found = passage.words, set[int]()
    for cue in cues:
        after = bisect_left(places, (cue + 1,))
        before = after - 1 - (after > 0 and places[after - 1] == (cue, cue + 1))
        if before >= 0 and places[before][1] > cue:
            continue
        reach = passage.line_end(cue, min(cue + _REACH, stop))
        if after < len(places) and places[after][0] < reach:
            scope = _forward().match(_spell(words, places[after : after + _REACH], cue, reach))
            if scope and not _CANCELLED.search(_spell(words, (), max(cue - 3, first), cue)):
                found.update(range(after, after + (1 if words[cue].form == "non" else scope[0].count("@"))))
        if before < 0 or cue - places[before][1] >= _NEAR:
            continue
        start, end = places[before]
        if words[cue].form == "free":  # "seizure-free" and "is seizure free", not "set ships free"
            joined = end == cue and not passage.text[passage.characters(start, end)[1]].isspace()
            if joined or (end == cue and _FREED.search(_spell(words, (), max(start - 2, first), start))):
                found.add(before)
        elif _predicate().match(_spell(words, (), end, min(cue + _NEAR, reach))):
            behind = _spell(
                words, places[max(before - _REACH, 0) : before + 1], max(end - _REACH, first), end
            )
            count = sum(subject.count("@") for subject in _SUBJECT.findall(behind))
            found.update(range(before + 1 - count, before + 1))
    return found


@cache
def _forward() -> re.Pattern[str]:
    """Compiled on first use, which most commands never reach."""
    return re.compile(rf"(?:{_BEFORE})(?:{_OF_SIGNS})?{_SCOPE}")


@cache
def _predicate() -> re.Pattern[str]:
    return re.compile(_PREDICATE)


def _spell(words: list[Word], places: Sequence[tuple[int, int]], first: int, stop: int) -> str:
    units = []
    for start, end in places:
        if end > first and start < stop:
            units += [*map(_unit, words[first:start]), "@"]
            first = end
    return " ".join([*units, *map(_unit, words[first:stop]), ""])


def _unit(word: Word) -> str:
    return word.form if word.role != "." or word.form in ":-" else "."
