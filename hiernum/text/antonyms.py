"""Opposite words and names, which word vectors and string similarity both mistake for synonyms.

There is one list of opposite words and one of opposite prefixes. `name_poles` reads them strictly, for
callers that reject a match on that evidence alone. `may_be_antonyms` reads them broadly, for callers that
lose little by a false alarm.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from hiernum.text import english
from hiernum.text.languages import roots, rules_for
from hiernum.text.tokens import word_set

# An axis on which names can differ, and which of its two ends a name takes. "Left" and "right" are at the
# ends of one scale. Each word is an axis too, with "organic" at the end True and "inorganic" at False.
Pole = tuple[Hashable, bool]


def _scales(text: str) -> list[list[list[str]]]:
    """Parse "a b: c, d: e" as [[["a", "b"], ["c"]], [["d"], ["e"]]]."""
    return [[end.split() for end in scale.split(":")] for scale in text.split(",")]


# A name with words from both ends of a scale takes neither. So "increased" has a scale apart from "high" as
# well as one with it, or "increased low-density lipoprotein" would have no opposite.
_OPPOSED_WORDS = _scales(
    """left: right, upper: lower, superior: inferior, anterior: posterior, medial: lateral, proximal: distal,
    dorsal: ventral, inner: outer, internal: external, interior: exterior, inside: outside, indoor: outdoor,
    front: rear, top: bottom, above: below, deep: superficial shallow, central: peripheral, afferent:
    efferent, ascending: descending, forward: backward, horizontal: vertical, concave: convex, north: south,
    east: west, northern: southern, eastern: western, varus: valgus, flexion flexor: extension extensor,
    systolic: diastolic, acidosis: alkalosis, agonist: antagonist, dominant: recessive, benign: malignant,
    acute: chronic, mild: severe, primary: secondary, congenital: acquired, partial: complete,
    increase increased increasing elevated elevation raised enhanced: decrease decreased decreasing reduced
    reduction diminished, high: low, higher: lower, high increased elevated raised excess excessive: low
    decreased reduced diminished deficiency, rise growth: fall drop decline, profit gain: loss,
    activation activator: inhibition inhibitor, accelerated advanced premature: delayed, maximum: minimum,
    major: minor, greater: lesser, majority: minority, big large enlarged: small, long tall: short, thick
    thickened: thin, wide broad widened: narrow narrowed, strong: weak, strength: weakness, fast rapid: slow,
    light: dark, hard: soft, hot warm: cold cool, wet: dry, young: old, early: late, before: after, open:
    close closed, start begin: end, arrival: departure, entry: exit, input: output, summer: winter, day:
    night, positive: negative, present presence: absent absence, with: without, true: false, truth: lie,
    good: bad evil, war: peace, victory: defeat, win: lose loss, winner: loser, success: failure, attack:
    defense, offensive: defensive, friend ally: enemy foe, support: oppose opposition, supporter: opponent,
    accept: reject, approval: rejection, buy: sell, buyer: seller, borrow: lend, supply: demand, surplus:
    deficit shortage, wealth: poverty, rich: poor, birth life: death, health: illness sickness disease,
    love: hate hatred, joy happiness: sadness sorrow, guilt guilty: innocence innocent, conviction:
    acquittal, marriage: divorce, liberal: conservative, democracy: dictatorship, public: private, urban:
    rural, employer: employee, man: woman, male: female, boy: girl, husband: wife, father: mother, maternal:
    paternal, son: daughter, brother: sister, king: queen,
    левый: правый, верхний: нижний, передний: задний, острый: хронический, первичный: вторичный,
    война: мир, победа: поражение, победитель: проигравший, рост: падение снижение спад, прибыль: убыток,
    успех: провал неудача, атака нападение: оборона защита, наступление: отступление, друг союзник
    сторонник: враг противник, покупка: продажа, спрос: предложение, богатство: бедность, жизнь рождение:
    смерть, здоровье: болезнь, любовь: ненависть, добро: зло, правда: ложь, большинство: меньшинство,
    мужчина: женщина, начало: конец, повышение увеличение: понижение снижение уменьшение сокращение, доход:
    расход"""
)
_OPPOSED_PREFIXES = _scales(
    """hyper: hypo, over: under, up: down, macro mega megalo: micro, max: min, tachy: brady, brachy: dolicho,
    oligo: poly, mono uni: bi multi poly, homo: hetero, pre ante: post, pro ante: retro, pro: anti, antero:
    postero, dextro: levo, super supra: sub infra, in im: ex out, in en: de, intra: inter, intra: extra,
    endo: exo ecto, ab: ad, гипер: гипо, макро: микро, тахи: бради, им: экс, вы: в"""
)

_ADJECTIVE = "(?:ic|al|ive|[ae]n(?:t|ce|cy)|ble|ous|ar|ary|ory|[ae]te|ile|ure|ect|ite|id|ity)"
# Each denying prefix, with a pattern for the words that it denies. Before a noun of action, "in" means
# "into": an infusion is not the lack of a fusion.
_DENYING_PREFIXES = {
    prefix: re.compile(pattern)
    for prefixes, pattern in {
        "non не без бес": ".{3,}",
        "un dis анти контр де дез": ".{4,}",
        "in im il ir anti counter": f".{{2,}}{_ADJECTIVE}",
        "a": f"[^aeiou].+(?:{_ADJECTIVE}|ia|osis|try)",
        "an": f"[aeiouh].+(?:{_ADJECTIVE}|ia|osis)",
        "ab": "normal.*",
        "de mis": ".{3,}(?:ion|ase|ated|ed|ing|ment)",
    }.items()
    for prefix in prefixes.split()
}
# Words that mean much the same without what looks like a denying prefix.
_NOT_DENIALS = word_set(
    """inflammable inflammability invaluable inhabitant inhabitable inheritable inheritance innumerous
    irradiate irradiance immigrant immigrate impassive incorporate unravel unraveling unloosen unthaw deboned
    delimited delimitation demarcation denomination depressed depression disannul dissever"""
)
_DENYING_WORDS = word_set("non not no without ohne nicht не без")
_DENYING_ENDS = "free", "independent"  # "gluten-free"
_SKIPPED = word_set("a an any mention evidence")  # between a denying word and what it denies
# A name affirms neither the words beside one of these nor its last word: "loss of fertility" is no opposite
# of "infertility".
_LACKS = word_set(
    """absence absent lack lacking loss lost missing failure deficiency deficient impaired impairment poor
    decreased reduced diminished low limited abnormal abnormality defect defective difficulty"""
)
_PREFIXES = {prefix for scale in _OPPOSED_PREFIXES for end in scale for prefix in end}
# Prefixes that are also written apart from their word: "pre-axial".
_LOOSE_PREFIXES = word_set("hyper hypo macro micro pre post intra inter extra uni multi anti un")
_CHANGERS = _DENYING_WORDS | _LACKS | _LOOSE_PREFIXES | set(_DENYING_ENDS)  # of the words beside them
_RUSSIAN_ENDING = re.compile("(?<=...)(?:[ое]го|[аяыи]ми|[аяыи]х|[ое]в|[аеиоуыьюяй]{1,2})$")
_CACHED = 200_000


def name_poles(text: str, words: Sequence[str]) -> set[Pole]:
    """Return the poles of a name, given its text and its folded words.

    Two names are opposites if each takes just one end of some axis, and not the same one.

    >>> ("aura", False) in name_poles("Migraine without aura", ["migraine", "without", "aura"])
    True
    >>> ("aura", False) in name_poles("Migraine w/o aura", ["migraine", "w", "o", "aura"])
    True
    """
    if "w/o" in text.lower():
        words = f" {' '.join(words)} ".replace(" w o ", " without ").split()
    if _CHANGERS.isdisjoint(words):
        return {pole for word in words for pole in _word_poles(word)}
    words = [word for word in words if word not in _SKIPPED]
    poles: set[Pole] = set()
    for i, word in enumerate(words):
        before, after = words[i - 1] if i else "", "".join(words[i + 1 : i + 2])
        if words[max(i - 3, 0) : i] == ["with", "or", "without"]:
            continue
        # "No" denies nothing in "NO synthase", "No. 5" or a Japanese title.
        is_denied = before in _DENYING_WORDS and (before != "no" or text.startswith(("No ", "no ")))
        if is_denied or (after in _DENYING_ENDS and f"-{after}" in text.lower()):
            poles.add((_lemma(word), False))
        else:
            own = _word_poles(before + word if before in _LOOSE_PREFIXES else word)
            is_lacking = not _LACKS.isdisjoint([before, after] if after else words)
            may_be_denied = i > 1 and words[i - 2] == "non"  # non-insulin-dependent
            poles.update(own[1:] if is_lacking or may_be_denied else own)
    return poles


def may_be_antonyms(a: str, b: str) -> bool:
    """Return whether two folded words come from opposite words, or differ by an opposing affix.

    >>> may_be_antonyms("victory", "defeats"), may_be_antonyms("hypertension", "hypotension")
    (True, True)
    >>> may_be_antonyms("ship", "vessel"), may_be_antonyms("rise", "rising")
    (False, False)
    """
    a, b = a.replace("-", ""), b.replace("-", "")
    poles_a, poles_b = (
        {pole for root in roots(w) for pole in _poles_by(roots).get(root, ())} for w in (a, b)
    )
    if any((axis, not end) in poles_b for axis, end in poles_a):
        return True
    prefixes = [("", prefix) for prefix in _DENYING_PREFIXES]
    prefixes += [pair for one, other in _OPPOSED_PREFIXES for pair in product(one, other)]
    for one, other in ((a, b), (b, a)):
        if "less" in one[3:] and "less" not in other:
            return True
        for x, y in prefixes:
            if one.startswith(x) and other.startswith(y) and one[len(x) :][:4] == other[len(y) :][:4]:
                return True
    return False


@lru_cache(_CACHED)
def _word_poles(word: str) -> tuple[Pole, ...]:
    """Return the poles of one word: first itself, then the scales that list it, and what its affixes say."""
    lemma = _lemma(word)
    poles = [(lemma.removesuffix("ful"), True), *_poles_by(_lemmas).get(lemma, ())]
    if lemma.endswith("less") and lemma[6:]:
        poles.append((lemma.removesuffix("less"), False))
    for prefix, rest in _prefixed(word):
        if prefix in _DENYING_PREFIXES and lemma not in _NOT_DENIALS:
            poles += [(_lemma(rest), False)] * bool(_DENYING_PREFIXES[prefix].fullmatch(_lemma(rest)))
        if prefix in _PREFIXES and len(prefix + rest) > 5:
            # Two o's become one: hyperoxemia, hypoxemia.
            stem = rules_for(word).root(prefix + _lemma(rest))[0][len(prefix) :].removeprefix("o")
            poles += [
                ((number, stem), prefix in scale[0])
                for number, scale in enumerate(_OPPOSED_PREFIXES)
                if prefix in scale[0] or prefix in scale[1]
            ]
    return tuple(poles)


def _prefixed(word: str) -> Iterator[tuple[str, str]]:
    """Yield each way to split a word into a known prefix and three letters or more."""
    for cut in range(1, min(len(word) - 2, 8)):
        if word[:cut] in _PREFIXES or word[:cut] in _DENYING_PREFIXES:
            yield word[:cut], word[cut:]


def _lemma(word: str) -> str:
    """Return one form for all of a word's inflections. It need not be a word."""
    if rules_for(word) is not english:
        return _RUSSIAN_ENDING.sub("", word)
    guesses = english.lemma_guesses(word)
    return guesses[1] if word.endswith("men") and guesses[1:] else english.likeliest_lemma(guesses)


def _lemmas(word: str) -> list[str]:
    return [_lemma(word)]


@cache
def _poles_by(keys: Callable[[str], Iterable[str]]) -> dict[str, list[Pole]]:
    """Index the poles of `_OPPOSED_WORDS` by each word's `keys`, such as its roots."""
    poles: defaultdict[str, list[Pole]] = defaultdict(list)
    for number, scale in enumerate(_OPPOSED_WORDS):
        for words, end in zip(scale, (True, False), strict=True):
            for key in {key for word in words for key in keys(word)}:
                poles[key].append((number, end))
    return poles
