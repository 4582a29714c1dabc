"""Which mentions a text denies. A wrong minus costs more than a missed one, so scopes are narrow.

The patterns read folded words, each followed by a space, in which a mention is "@".
"""

import re
from bisect import bisect_left
from collections.abc import Sequence

from hiernum.tagging.passage import Passage
from hiernum.tagging.vocabulary import FUNCTION_WORDS

_REACH = 24  # words and mentions on either side of a cue


def _any(words: str) -> str:
    return f"(?:(?:{'|'.join(words.split())}) )"


_CONTRACTED = "don't doesn't didn't hasn't haven't hadn't isn't aren't wasn't weren't"
_CUES = frozenset(
    f"""no not non never without neither nor denies denied deny denying absence absent lack lacks lacked lacking
    free negative ruled excluded none zero {_CONTRACTED}
    без не нет ни никаких отсутствие отсутствии отсутствия отсутствием отсутствует отсутствуют отсутствовал
    отсутствовала отсутствовало отсутствовали отрицает отрицал отрицала""".split()
)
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
_OF_SIGNS = rf"(?:(?:an? )?{_MODIFIER}{{0,2}}(?:{_SIGN}|@ (?=of ))|{_WORD}{_SIGN})(?:of |for |об? )?"
_ITEM = rf"(?:(?:an? |any )?(?:{_MODIFIER}{{1,3}}|{_WORD})??(?:@ )+(?:(?:of|/) @ )?)"
# In a list, items that the ontology lacks carry the scope on.
_LISTED = rf"(?:{_ITEM}{_WORD}??|(?:an? |any )?{_WORD}{{1,3}}?)"
_OR = _any("or nor / или либо ни")
_AND = _any("and и")
_ENDS = rf"(?![\w@])|(?={_any('in on at during since after for or but в на при у но')})"
# A comma alone does not carry the scope: "no fever, seizures daily". Nor does "and" before a new clause.
_SCOPE = (
    rf"(?:{_LISTED}(?:, {_LISTED}){{0,8}}(?:(?:, )?{_OR}{_LISTED}){{0,4}}?"
    rf"(?:(?:, )?{_OR}{_ITEM})+|{_LISTED}(?:(?:, {_LISTED}){{0,8}}, {_LISTED}(?:, )?)?{_AND}{_ITEM}(?:{_ENDS})"
    rf"|{_LISTED}(?:, {_LISTED}){{1,8}}(?:, )?{_OR}|{_LISTED}{_OR}{_ITEM}|{_ITEM})"
)
_SHOW = _any(
    r"ha(?:ve|s|d|ving) show\w* report\w* develop\w* experienc\w+ exhibit\w* reveal\w* find found see observe "
    r"detect demonstrate display cause suffer\w* present\w* involve contain include associated accompanied"
)
_FOUND = _any(
    r"present seen found observed noted reported detected identified evident recorded apparent был[аио]? "
    r"(?:выявлен|обнаружен|отмечен|зафиксирован|зарегистрирован|найден)[аоы]? наблюда\w+ отмеча\w+"
)
_IDIOM = _any(
    "doubt wonder one matter less fewer longer sooner only just question fail delay exception change "
    "increase decrease сомнени[яй] исключения только"
)
_BEFORE = (
    rf"(?:no longer |{_NOT})(?:been |had )?{_SHOW}(?:with |from |by )?"
    rf"|{_NOT}(?=an? |any |@ )|non (?=@)|(?:absence|lack|free) of (?:the )?|negative for |ruled out |absent (?=@)"
    rf"|{_any('no without neither nor zero den(?:y|ies|ied|ying) lack(?:s|ed|ing)')}(?!{_IDIOM})(?:having )?"
    rf"|(?:не {_FOUND}+|не име\w+ |{_any('без нет ни никаких отсутств[а-я]+ отрица[а-я]+')})(?!{_IDIOM})(?:никаких )?"
)
_FORWARD = re.compile(rf"(?:{_BEFORE})(?:{_OF_SIGNS})?{_SCOPE}")
_CLAUSE_ENDS = rf"(?![\w@])|(?={_STOP})"
_BACKWARD = re.compile(
    rf"(?:(?:@ )+(?:, (?:@ )+){{0,8}}(?:, )?(?:{_AND}|{_OR}))?(?:@ )+(?P<predicate>"
    rf"(?:{_BE}{{1,2}}(?:\w+ly |also |all |both )?|: |- )?(?:absent |ruled out )(?:{_CLAUSE_ENDS})"
    rf"|{_BE}{{1,2}}(?:excluded|denied|lacking|negative) (?:(?![\w@])|(?=by |in |on ))"
    rf"|{_BE}?{_NOT}{_BE}?{_FOUND}(?!to |as )|не {_FOUND}(?:{_FOUND}|{_CLAUSE_ENDS})|: (?:no|none|negative|denied|нет) (?![\w@])"
    rf"|(?:нет |отсутству\w+ |отсутствова\w+ )(?:{_CLAUSE_ENDS}))"
)
# "Not without casualties" and "never denied the attack" deny nothing.
_CANCELLED = re.compile(rf"(?:{_NOT}|не (?:обошлось )?|cannot |can't )(?:be |been )?$")


def denied(passage: Passage, places: Sequence[tuple[int, int]], first: int, stop: int) -> set[int]:
    """Which `places` are negated by the tokens from `first` to `stop`.

    Places are runs of tokens, in order and apart. A cue inside one is part of a name, and denies nothing.
    """
    forms = [word.form for word in passage.words[first:stop]]
    if _CUES.isdisjoint(forms):
        return set()
    units, mentions, done = [], [], 0
    for start, end in places:
        units += forms[done : start - first]
        mentions.append(len(units))
        units.append("@")
        done = end - first
    units += forms[done:]

    found: set[int] = set()
    for cue in [i for i, unit in enumerate(units) if unit in _CUES]:
        after = bisect_left(mentions, cue)
        if after < len(mentions) and mentions[after] - cue < _REACH:
            reach = _forward(units, cue)
            found.update(range(after, bisect_left(mentions, cue + reach)))
        if after and cue - mentions[after - 1] < 5:
            reach = _backward(units, cue, mentions[after - 1])
            if (
                units[cue] == "free" and mentions[after - 1] == cue - 1
            ):  # "seizure-free", not "set ships free"
                end = passage.characters(*places[after - 1])[1]
                reach = int(not passage.text[end].isspace())
            found.update(range(bisect_left(mentions, cue - reach), after))
    return found


def _spell(units: Sequence[str]) -> str:
    return "".join(f"{unit.strip() or '.'} " for unit in units)


def _forward(units: list[str], cue: int) -> int:
    """How many units from the cue on it denies."""
    scope = _FORWARD.match(_spell(units[cue : cue + _REACH]))
    if not scope or _CANCELLED.search(_spell(units[max(cue - 2, 0) : cue])):
        return 0
    return 2 if units[cue] == "non" else scope[0].count(" ")


def _backward(units: list[str], cue: int, mention: int) -> int:
    """How many units before the cue it denies, where `mention` is the last before it."""
    start = max(mention - _REACH, 0)
    before = _spell(units[start : mention + 1])
    for scope in _BACKWARD.finditer(before + _spell(units[mention + 1 : cue + 5])):
        if scope.start("predicate") == len(before):
            return cue - start - before.count(" ", 0, scope.start())
    return 0
