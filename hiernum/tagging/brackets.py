"""Reading the bracket at the end of a name, which is another name, a category, or a remark.

    Kind           Example                                  Gives the names
    another name   weapon of mass destruction (WMD)         both parts
    a category     asthma (disorder), Mercury (planet)      the first part
    a remark       Jenkins (build automation)               the first part, as it is no ordinary word
                   clubs (gymnastics)                       none

After two words or more, `variants` makes any bracket optional, but at a cost.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hiernum.tagging.abbreviations import abbreviates, in_order
from hiernum.tagging.catalogues import Name
from hiernum.tagging.match import is_abbreviation
from hiernum.text import english
from hiernum.text.folding import fold_name
from hiernum.text.tokens import word_set

_LONGEST = 300
_BRACKETED = re.compile(r"(.*?\S)(?: +[(\[]| *（)((?:[^()\[\]]|\([^()]*\))+)[)\]）]")
_INNER = re.compile(r" \(([\w-]{2,8})\)(?= )")
_CALLED = re.compile(
    r"""['"‘“«„](\w.*)['"’”»“]|(?:aka|a\.k\.a\.|also known as|also called|syn\.|formerly) (.+)"""
)
_WORD = re.compile(r"[^\W_]+")
_COMPLEMENT = re.compile(r" (?:of|for|in|with) .*")
_AS_X = re.compile(r"\b(?:cross|trans|ex)")  # XSS, XML
# Nouns that say what kind of thing a name is, and not in which field it has its sense. First are the last
# words of SNOMED CT's semantic tags.
_CATEGORIES = word_set(
    """disorder finding procedure structure abnormality organism substance product object force event entity
    value situation specimen attribute concept occupation person environment location therapy drug form cell
    scale staging group artifact disposition role presentation metadata category style philosophy
    disease illness condition syndrome symptom sign diagnosis infection injury morphology medication medicine
    organ anatomy bone muscle gene protein enzyme hormone virus bacterium species genus animal mammal bird
    fish insect reptile plant tree flower herb spice fruit vegetable nut food dish drink beverage cheese
    element compound chemical metal mineral gemstone material fabric color colour planet star moon
    constellation country state province region county municipality city town village island river lake
    mountain continent language currency unit company brand band deity god goddess software framework
    instrument vehicle car dance"""
)
_LEAST_SHARE, _LEAST_LABELS, _LEAST_USES = 0.8, 10, 3
_FIELDS = "ics", "ing", "ology"


def bracket_names(names: Sequence[Name]) -> list[Name]:
    """Return the names that the brackets in `names` give, except those that some concept has already."""
    bracketed = [
        name for name in names if ("(" in name[0] or name[0][-1:] in "]）") and len(name[0]) <= _LONGEST
    ]
    parted = [(name, parts[1], parts[2]) for name in bracketed if (parts := _BRACKETED.fullmatch(name[0]))]
    users: defaultdict[str, set[int]] = defaultdict(set)
    for name, _, bracket in parted:
        users[bracket].add(name[3])
    made = [(text, *name[1:]) for name in bracketed for text in _without_inner_abbreviation(name[0])]
    if not (parted or made):
        return []
    taken = {name[0].casefold() for name in names if name[2] != "loose"}
    labels = Counter(bracket for name, _, bracket in parted if name[2] == "label")
    tags = _semantic_tags(labels, sum(name[2] == "label" for name in names), taken)
    for (_, language, kind, row), bare, bracket in parted:
        if other := _other_name(bare, bracket, is_shared=len(users[bracket]) > 1):
            made += [(bare, language, kind, row), (other, language, kind.replace("label", "synonym"), row)]
        elif bare.casefold() not in taken and (
            _is_category(bracket)
            or bracket in tags
            or (
                kind == "label"
                and language.partition("-")[0] in ("", "en")
                and _is_distinctive(bare, bracket)
            )
        ):
            made.append((bare, language, kind, row))
    made = [name for name in dict.fromkeys(made) if name[0].casefold() not in taken]
    # "Human immunodeficiency virus (HIV) (organism)" has two brackets.
    return made + [name for name in bracket_names(made) if name[0].casefold() not in taken]


def _semantic_tags(uses: Counter[str], labels: int, taken: set[str]) -> set[str]:
    """Return the brackets that recur, if nearly all `labels` have one. They are categories in any language.

    A field, such as "gymnastics", is told by its ending, or by being among the names that are `taken`.
    """
    if uses.total() < max(_LEAST_LABELS, _LEAST_SHARE * labels):
        return set()
    recurring = (bracket for bracket, times in uses.items() if times >= _LEAST_USES)
    return {tag for tag in recurring if not tag.endswith(_FIELDS) and tag.casefold() not in taken}


def _other_name(bare: str, bracket: str, is_shared: bool) -> str:
    """Return the name that a bracket holds, or "" if it is only a qualifier of `bare`."""
    if called := _CALLED.fullmatch(bracket):
        return called[1] or called[2].strip("'\"")
    return bracket if not is_shared and (_is_short_for(bracket, bare) or _is_short_for(bare, bracket)) else ""


def _is_short_for(short: str, long: str) -> bool:
    """Return whether `short` abbreviates all of `long`, of which each content word must give it a letter."""
    if " " in short or len(short) < 2 or not is_abbreviation(short) or len(long) <= len(short) + 1:
        return False
    short, long = fold_name(short), fold_name(long)
    for spelt in (long, _AS_X.sub("x", long)):
        initials = [
            word[0] for word in spelt.split() if word not in english.FUNCTION_WORDS and word[0].isalpha()
        ]
        if abbreviates(short, spelt) and in_order(initials, short):
            return True
    return False


def _without_inner_abbreviation(text: str) -> Iterator[str]:
    """Yield "user interface error" and "UI error" for "user interface (UI) error"."""
    if inner := _INNER.search(text):
        before, after = text[: inner.start()].split(), text[inner.end() :]
        for first in reversed(range(len(before))):
            if _is_short_for(inner[1], " ".join(before[first:])):
                yield " ".join(before) + after
                yield " ".join([*before[:first], inner[1]]) + after
                return


def _is_category(bracket: str) -> bool:
    """Return whether a bracket's head noun is a kind of thing: "chemical element", "unit of length"."""
    words = _WORD.findall(_COMPLEMENT.sub("", bracket.casefold()))
    return bool(words) and words[-1] in _CATEGORIES and words[0] not in english.FUNCTION_WORDS


def _is_distinctive(bare: str, bracket: str) -> bool:
    """Return whether an English label's one word is unlikely to mean anything else without its bracket."""
    if not (bare.isalpha() and bare[3:] and bracket.isascii()):
        return False
    if english.root(bare.lower())[1] in ("relation", "adjective"):  # "cervical (neck)"
        return False
    is_english = any(map(english.is_known, _WORD.findall(bracket)))
    return is_english and (is_abbreviation(bare) or not english.is_common(bare.lower()))
