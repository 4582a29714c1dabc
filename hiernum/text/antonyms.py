"""Opposite words, which word vectors and string similarity both mistake for synonyms.

There are two lists, because their errors cost differently. `may_be_antonyms` is a broad test, for callers
that lose little by a false alarm: it also flags "rise" and "rising". `CONTRASTING_PAIRS` is short and exact,
for callers that reject a match on its evidence alone.
"""

from collections import defaultdict
from functools import cache
from itertools import product

from hiernum.text.languages import roots
from hiernum.text.tokens import word_set


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


# English words, as "one:other", that make two names opposites however alike the rest of them is.
CONTRASTING_PAIRS = sorted(
    word_set(
        """left:right upper:lower superior:inferior anterior:posterior medial:lateral proximal:distal
        dorsal:ventral inner:outer internal:external front:rear ascending:descending north:south east:west
        northern:southern eastern:western male:female men:women major:minor large:small high:low
        increased:decreased positive:negative acute:chronic benign:malignant dominant:recessive
        import:export input:output minimum:maximum"""
    )
)

_NEGATING_PREFIXES = word_set("un in im il ir non dis de anti counter mis a an не без бес анти контр де дез")
_OPPOSED_PREFIXES = _groups(
    """hyper hypo, over under, pre post, in ex out de, im ex em, up down, micro macro, max min, inter intra,
    endo exo ecto, pro anti, brady tachy, uni bi multi, гипер гипо, им экс, по сни, вы в"""
)
# Each group holds the words for both ends of one scale.
_OPPOSED_WORDS = _groups(
    """war peace, victory defeat, win lose loss, winner loser, profit gain loss, increase decrease, rise
    fall drop decline, growth decline, increase reduction, success failure, attack defense, offensive
    defensive, friend ally enemy foe, support oppose opposition, supporter opponent, accept reject, approval
    rejection, buy sell, buyer seller, borrow lend, supply demand, surplus deficit shortage, wealth poverty,
    rich poor, birth life death, health illness sickness disease, love hate hatred, joy happiness sadness
    sorrow, good bad evil, true false, truth lie, guilt innocence, guilty innocent, conviction acquittal,
    marriage divorce, majority minority, liberal conservative, democracy dictatorship, man woman, male
    female, boy girl, husband wife, father mother, son daughter, brother sister, king queen, hot warm cold
    cool, wet dry, high low, long tall short, big large small, thick thin, wide narrow, strong weak,
    strength weakness, fast slow, light dark, hard soft, young old, early late, open close, start begin end,
    arrival departure, entry exit, left right, upper lower, north south, east west, summer winter, day
    night, acute chronic, benign malignant, positive negative, presence absence, public private, urban
    rural, employer employee, война мир, победа поражение, победитель проигравший, рост падение снижение
    спад, прибыль убыток, успех провал неудача, атака нападение оборона защита, наступление отступление,
    друг союзник враг противник, сторонник противник, покупка продажа, спрос предложение, богатство
    бедность, жизнь рождение смерть, здоровье болезнь, любовь ненависть, добро зло, правда ложь, большинство
    меньшинство, мужчина женщина, начало конец, повышение понижение снижение, увеличение уменьшение
    сокращение, доход расход"""
)


@cache
def _groups_by_root() -> dict[str, set[int]]:
    """Map each root to the numbers of the groups in `_OPPOSED_WORDS` that have it."""
    groups = defaultdict(set)
    for number, words in enumerate(_OPPOSED_WORDS):
        for word in words:
            for root in roots(word):
                groups[root].add(number)
    return groups


def may_be_antonyms(a: str, b: str) -> bool:
    """Return whether two folded words share a group of opposites, or differ by an opposing affix.

    >>> may_be_antonyms("victory", "defeats"), may_be_antonyms("hypertension", "hypotension")
    (True, True)
    >>> may_be_antonyms("ship", "vessel")
    False
    """
    groups = _groups_by_root()
    a, b = a.replace("-", ""), b.replace("-", "")
    if any(groups.get(x, set()) & groups.get(y, set()) for x, y in product(roots(a), roots(b))):
        return True
    prefixes = [("", prefix) for prefix in _NEGATING_PREFIXES]
    prefixes += [(x, y) for group in _OPPOSED_PREFIXES for x, y in product(group, group) if x < y]
    for one, other in ((a, b), (b, a)):
        if "less" in one[3:] and "less" not in other:
            return True
        for x, y in prefixes:
            if one.startswith(x) and other.startswith(y) and one[len(x) :][:4] == other[len(y) :][:4]:
                return True
    return False
