"""Russian word lists and rule-based morphology. Words are expected folded, with е for ё.

Snowball's stems split paradigms (кредит, кредита) and merge unrelated words (боль, более), and a full
dictionary takes over a second to load. So endings propose lemmas, and the ontology's names pick among them.
"""

import re

from hiernum.text.tokens import word_set

FUNCTION_WORDS = word_set(
    """а без более бы был была были было быть в вам вас весь во вот все всех вы где да для до его ее если
    есть еще же за и из или им их к как ко когда кто ли либо между менее мне мы на над не него нет ни но о
    об однако он она они оно от перед по под после при про против с со так также там тем то того тоже том
    только тот у уже хотя чем через что чтобы эта эти это этот я"""
)
# Adverbs and the like that look like a case of some noun.
UNINFLECTED = FUNCTION_WORDS | word_set(
    "рано мало много почти потом просто прямо едва пока ради семи трех двух сто самое стать стал стала стало"
)

# A dictionary form's ending, and the other endings of its paradigms. "-" is the empty ending.
_PARADIGMS = {
    "-": "а у ом ем е ы и ов ев ей ам ами ах",
    "а": "ы и е у ой ою ей ам ами ах -",
    "я": "и е ю ей ею ям ями ях ь й",
    "ь": "я ю ем е и ей ью ям ями ях ам ами ах",
    "о": "а у ом е и ам ами ах ов -",
    "е": "я ю ем и ей й ям ями ях",
    "й": "я ю ем е и ев ям ями ях",
    "ый": "ого ому ым ом ая ой ую ое ые ых ыми его ему ем ей ее",
    "ий": "ого ому им ом ая ой ую ое ие их ими его ему ем ей ее яя юю",
    "ой": "ого ому ым им ом ая ую ое ые ие ых их ыми ими",
    "ья": "ей",
    "ье": "ий",
    "ин": "е - ам ами ах",
    "мя": "мени менем мена мен менам менами менах",
    "енок": "ята ят ятам ятами ятах",
    "овать": "ует уют ую уем уя овал овала овало овали",
    "ать": "ает ают аю аем ал ала ало али",
    "ять": "яет яют яю яем ял яла яло яли",
    "ить": "ит ят ат ил ила ило или",
}
_BASE_ENDINGS: dict[str, list[str]] = {}
for _base, _endings in _PARADIGMS.items():
    for _ending in _endings.split():
        _BASE_ENDINGS.setdefault(_ending.strip("-"), []).append(_base.strip("-"))
# What the stem must end in before these endings of a dictionary form.
_STEMS = {
    "й": re.compile("[аеиоуя]$"),
    "ин": re.compile("[ая]н$"),
    "е": re.compile("[иьлрцщжч]$"),
    "ий": re.compile("[гкхжшчщн]$"),
    "-": re.compile("[^аеиоуыэюяьй]$"),
}
_IRREGULAR = {
    stem + ending.strip("-"): base
    for base, stem, endings in [
        ("человек", "люд", "и ей ям ьми ях"),
        ("ребенок", "дет", "и ей ям ьми ях"),
        ("год", "лет", "-"),
        ("мать", "матер", "и ью ей ям ями ях"),
        ("дочь", "дочер", "и ью ей ям ьми ями ях"),
        ("друг", "друз", "ья ей ьям ьями ьях"),
        ("сын", "сынов", "ья ей ьям ьями ьях"),
        ("муж", "муж", "ья ьям ьями ьях"),
        ("брат", "брат", "ья ьев ьям ьями ьях"),
        ("лист", "лист", "ья ьев ьям ьями ьях"),
        ("стул", "стул", "ья ьев ьям ьями ьях"),
        ("дерево", "дерев", "ья ьев ьям ьями ьях"),
        ("крыло", "крыл", "ья ьев ьям ьями ьях"),
        ("ухо", "уш", "и ей ам ами ах"),
        ("небо", "небес", "а - ам ами ах"),
        ("чудо", "чудес", "а - ам ами ах"),
        ("хозяин", "хозяев", "а - ам ами ах"),
        ("цветок", "цвет", "ы"),
        ("яйцо", "яиц", "-"),
    ]
    for ending in endings.split()
}
# Fleeting vowels: отца, отец; бойца, боец; окон, окно; забастовок, забастовка.
_LOST_VOWEL = re.compile("(?:[ьй]|(?<=[^аеиоуыэюя]))(?=[цкнлвмдтрбс]$)")
_ADDED_VOWEL = re.compile("(?<=.)[ое](?=[кнлмрцб]$)")
_ADJECTIVE = re.compile("(?:ы[еймх]|ыми|[ая]я|ую|ое|[ое]го|[ое]му|[кжшчщ]и[еймх]|ими|[нк]ой)$")
_ROOT = re.compile("(.{3,}?)(?:(?:ическ|еск|ск|ионн|онн|ьн|ов|ев|н)(ый|ий|ой)|(ый|ий|ой)|ия|ика|[аяьое])")


def lemma_guesses(form: str) -> list[str]:
    """Return the word itself, and then the dictionary forms that it could have.

    >>> lemma_guesses("людей"), "боец" in lemma_guesses("бойцов"), "боль" in lemma_guesses("более")
    (['людей', 'человек'], True, False)
    """
    if form in _IRREGULAR:
        return [form, _IRREGULAR[form]]
    if form in UNINFLECTED or len(form) < 3:
        return [form]
    plain, altered = [], []
    for size in range(min(6, len(form) - 2), -1, -1):
        stem, ending = form[: len(form) - size], form[len(form) - size :]
        for base in _BASE_ENDINGS.get(ending, ()):
            if (needed := _STEMS.get(base or "-")) and not needed.search(stem):
                continue
            plain.append(stem + base)
            if base in ("", "ь") and (lost := _LOST_VOWEL.search(stem, len(stem) - 2)):
                altered += [stem[: lost.start()] + vowel + stem[-1] + base for vowel in "ео"]
            elif ending in ("", "ь") and _ADDED_VOWEL.search(stem):
                altered += [stem[:-2] + joint + stem[-1] + base for joint in ("", "ь", "й")]
    return [form, *(base for base in plain + altered if len(base) > 2)]


def likeliest_lemma(guesses: list[str]) -> str:
    """Pick one of `lemma_guesses` by rule, for a word that no name of the ontology has."""
    word = guesses[0]
    if _ADJECTIVE.search(word):
        return next((guess for guess in guesses if guess.endswith(("ый", "ий"))), word)
    return guesses[1] if guesses[1:] and word.endswith(("ы", "и", "ов", "ам", "ах", "ом", "у")) else word


def root(lemma: str) -> tuple[str, str]:
    """Return the root that a noun shares with its adjective, and the kind: "agreeing" for an adjective.

    >>> root("президентский"), root("президент")
    (('президент', 'agreeing'), ('президент', ''))
    """
    found = None if lemma in UNINFLECTED else _ROOT.fullmatch(lemma)
    return (found[1], "agreeing" if found[2] or found[3] else "") if found else (lemma, "")
