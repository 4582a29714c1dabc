"""English word lists and rule-based morphology: spellings, singulars, and the roots of derived words."""

import re
import unicodedata
from collections.abc import Callable, Mapping

from hiernum.text.tokens import word_set


def _parse_pairs(text: str) -> dict[str, str]:
    """Parse "a:b c:d" as {"a": "b", "c": "d"}."""
    return dict(pair.split(":") for pair in text.split())


def _ending_finder(least: dict[str, int]) -> Callable[[str], str]:
    """Return a function that finds a word's longest listed ending, or "" if it has none.

    `least` maps each ending to the number of letters that must precede it.
    """
    backwards = (f"{end[::-1]}(?=.{{{least[end]}}})" for end in sorted(least, key=len, reverse=True))
    # Speed trick: matching the reversed word is far quicker than a search that is anchored at the end.
    match = re.compile("|".join(backwards)).match
    return lambda word: found[0][::-1] if (found := match(word[::-1])) else ""


# Words that link a head noun to its complement: "hypoplasia of the nails".
LINKS = word_set("of in on affecting involving")
DETERMINERS = word_set("the a an his her its their both")
COPULAS = word_set("is are was were")
# Common adjectives that have no suffix to tell them by.
ADJECTIVES = word_set(
    """big blind brittle broad coarse cold deaf deep dense dry dull fat flat full hard high hot inner large
    late lax long loose low lower mild moderate narrow new numb obese old outer poor profound rigid rough
    severe short slow small smooth soft sore sparse stiff strong tall thick thin tight upper weak wide"""
)
# Any of the first words in a text can match either of the broader ones in a name.
ABNORMALITY_WORDS = (
    "abnormality",
    "anomaly",
    "defect",
    "deformity",
    "malformation",
    "malformed",
    "aberration",
)
BROAD_ABNORMALITY_WORDS = ("abnormal", "anomaly")
# A word in a text, and one that it can stand for in a name of several words.
SAME_SENSE = _parse_pairs(
    """brow:eyebrow lash:eyelash lid:eyelid lobe:earlobe belly:abdomen phallus:penis protuberant:protruding
    simplified:simple wide:widely deep:deeply deeply:deep distension:distention overriding:overlapping
    malignancy:cancer ophthalmic:eye ophthalmologic:eye auricular:ear otic:ear otologic:ear dermatologic:skin
    anteverted:upturned lenticular:lens handicap:disability palm:palmar palmar:palm sole:plantar
    plantar:sole"""
)
# Parts that go by the name of their whole: "the eyes droop" is said of the eyelids.
PARTS = {"eye": ("eyelid", "eyebrow", "eyelash"), "ear": ("earlobe",)}
# Nouns that end a proper name, and so stand for no other word: "hepatorenal syndrome" is no "renal anomaly".
NAMING_NOUNS = word_set("syndrome")
QUANTITIES = word_set(
    "one two three four five six seven eight nine ten many much several few more most other"
)
# Words that are seldom nouns. They are not listed as function words, because names contain them.
NON_NOUNS = word_set("may due often most now still always therefore whereby together alone")
FUNCTION_WORDS = LINKS | DETERMINERS | COPULAS | word_set(
    """about after against all also although am among and another any as at be because been before being
    between but by can could did do does during each either else every except for from had has have he
    here him how however i if into it me might must my neither no none nor not off only onto or other
    our out over per she should since so some such than that them then there these they this those though
    through thus to too under unless until up upon us very via we what when where whereas whether which
    while who whom whose why will with within without would yes yet you your"""
)  # fmt: skip
# Frequent words that hardly any other language has, and so show that a passage is English.
ENGLISH_MARKERS = word_set(
    "the and of with that from this which they were has have been his its their would it to by after said"
)

_SPELLINGS = _parse_pairs(
    "ae:e oe:e our:or is:iz ys:yz re:er ence:ense ogue:og amme:am sulph:sulf leuc:leuk grey:gray ould:old"
)
_BRITISH = re.compile(
    r"""ae(?=..) | oe(?:(?<=^oe)|(?<=[fc]oe)|(?<=rhoe|pnoe)|(?=dem|so|str|uv|opath))
    | our(?:(?<=[a-z]{3}our)|(?<=odour))(?!ce|ag|n|t|s[e]) | is(?<=[a-z]{4}is)(?=e[drs]?$|ers$|ing|ation)
    | ys(?<=lys)(?=e[dr]?$|ing) | re(?<=[a-z]{2}[tb]re)(?=s?$) | ence(?<=defence|offence|licence)
    | ogue(?<=logue) | amme(?<=gramme)(?=s?$) | sulph | leuc(?=[oae]) | grey | ould(?<=mould)""",
    re.VERBOSE,
)
_RESPELT = _parse_pairs(
    """aeroplane:airplane ageing:aging aluminium:aluminum cheque:check gaol:jail jewellery:jewelry kerb:curb
    manoeuvre:maneuver moustache:mustache plough:plow pyjama:pajama sceptic:skeptic storey:story tyre:tire
    judgement:judgment counsellor:counselor traveller:traveler woollen:woolen yoghurt:yogurt"""
) | {chr(code): unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)}

_IRREGULAR = _parse_pairs(
    """people:person oxen:ox dice:die lice:louse criteria:criterion ganglia:ganglion phenomena:phenomenon
    mitochondria:mitochondrion taxa:taxon automata:automaton corpora:corpus genera:genus femora:femur
    viscera:viscus irides:iris quizzes:quiz ova:ovum"""
)
# Plural endings and their singulars, the likeliest first. The number is the least length of what precedes.
_PLURALS = {
    "children": (0, ["child"]), "people": (1, ["person"]), "teeth": (0, ["tooth"]), "geese": (0, ["goose"]),
    "feet": (0, ["foot"]), "mice": (0, ["mouse"]), "men": (0, ["man"]), "mina": (2, ["men"]),
    "mata": (3, ["ma"]), "zoa": (3, ["zoon"]), "hedra": (3, ["hedron"]), "eaux": (2, ["eau"]),
    "ices": (2, ["ice", "ix", "ex"]), "nges": (2, ["nge", "nx"]), "aces": (3, ["ace", "ax"]),
    "sses": (1, ["ss", "sse"]), "oses": (3, ["ose", "osis"]), "ses": (2, ["se", "sis", "s"]),
    "ches": (1, ["ch", "che"]), "shes": (1, ["sh"]), "xes": (1, ["x", "xe", "xis"]), "zes": (2, ["ze", "z"]),
    "ves": (2, ["ve", "f", "fe"]), "ies": (2, ["y", "ie"]), "oes": (2, ["oe", "o"]),
    "tes": (2, ["te", "tis"]), "ss": (0, []), "sis": (0, []), "us": (3, ["u"]), "is": (3, ["i"]),
    "s": (3, [""]), "ae": (3, ["a"]), "i": (3, ["us"]), "a": (3, ["um"]),
}  # fmt: skip
_plural = _ending_finder({ending: least for ending, (least, _) in _PLURALS.items()})
_PLURAL_LETTERS = frozenset(ending[-1] for ending in _PLURALS)
_NOT_PLURALS = FUNCTION_WORDS | word_set(
    """news series species means lens mars goods odds alms always perhaps besides towards sometimes mini
    anti semi multi india alba premises physics politics economics ethics omen amen ramen semen stamen"""
)
# Plurals with a sense of their own: as names they do not take their singulars.
PLURAL_ONLY = word_set(
    """arms glasses customs shorts tights blues greens sweets hives shingles fits falls pants savings manners
    spirits quarters letters papers minutes remains returns forces rights states securities futures contents
    flats slacks checkers darts bowls draughts briefs trunks overalls bitters"""
)

# Suffix -> the least length of the stem, what replaces the suffix, and the kind of word that it makes:
#     past, gerund    verb forms: thickened, swelling      act        nouns of action: dilation
#     adjective       ataxic, nervous                      quality    nouns from adjectives: weakness
#     relation        adjectives from nouns: facial        state      nouns of condition: ataxia
#     adverb          severely                             ""         a plain ending: cortex
_SUFFIXES = {
    suffix: (least, replacement, kind)
    for kind, least, listed in [
        ("past", 3, "ed: ied:"),
        ("past", 5, "ated:"),
        ("gerund", 3, "ing: ying:"),
        ("gerund", 5, "ating:"),
        ("adjective", 3, "ic: ical: otic:os itic:it astic:as lytic:lys ectic:ex matic:m matous:m"),
        ("adjective", 3, "eptic:eps iatic:ias istic:"),
        ("adjective", 4, "ous: ious: eous: etic: ful:"),
        ("adjective", 9, "graphic:gram"),
        ("state", 9, "graphy:gram"),
        ("relation", 3, "al: ial: eal: cular:cl bular:bl llar:ll olar:ol ular:ul"),
        ("relation", 4, "ary: arian:ar"),
        ("relation", 5, "ive: ative: atory: ory:"),
        ("adverb", 5, "ly: ally: ically:"),
        ("act", 5, "ion: ation: ment: ure: ate:"),
        ("act", 2, "duction:duc"),
        ("quality", 4, "ness: iness: ity: osity:"),
        ("quality", 2, "bility:bl"),
        ("state", 3, "ence:ent ency:ent ance:ant ancy:ant osis:os itis:it asia:as asis:as aly:al ism:"),
        ("state", 4, "ia: y: alism:alis"),
        ("state", 5, "ivity:"),
        ("", 3, "e: a: us: um: ium: is: eton:et tex:t vix:v nx:ng rax:rac omen:omin"),
        ("", 2, "bile:bl"),
    ]
    for suffix, replacement in _parse_pairs(listed).items()
}
# Forms of the plain adjectives: larger, thickened, widening.
_GRADED = {
    adjective.removesuffix("e") + ending: (adjective, kind)
    for adjective in ADJECTIVES - {"low", "numb", "late"}
    for ending, kind in _parse_pairs("er:adjective ened:past ening:gerund").items()
}
_suffix = _ending_finder({suffix: least for suffix, (least, *_) in _SUFFIXES.items()})
# Irregular verbs, without the forms that are also other words (left, rose, saw).
_PAST = _parse_pairs(
    """beaten:beat began:begin begun:begin bitten:bite bled:bleed blew:blow blown:blow bought:buy broke:break
    broken:break brought:bring built:build burnt:burn came:come caught:catch chose:choose chosen:choose
    dealt:deal drawn:draw driven:drive drove:drive eaten:eat fallen:fall fed:feed fled:flee flew:fly
    flown:fly forbade:forbid forbidden:forbid fought:fight froze:freeze frozen:freeze gave:give given:give
    grew:grow grown:grow held:hold hidden:hide hung:hang kept:keep laid:lay led:lead lent:lend lost:lose
    made:make met:meet overthrew:overthrow overthrown:overthrow paid:pay ran:run risen:rise sank:sink
    sent:send shaken:shake shook:shake shrank:shrink shrunk:shrink slept:sleep sold:sell sought:seek
    spent:spend spoken:speak stole:steal stolen:steal stood:stand struck:strike sunk:sink swollen:swell
    swore:swear sworn:swear taken:take taught:teach threw:throw thrown:throw took:take tore:tear torn:tear
    went:go withdrawn:withdraw withdrew:withdraw won:win wore:wear worn:wear written:write wrote:write"""
)
# Words that look derived, but whose sense has left that of the root.
_OPAQUE = _NOT_PLURALS | word_set(
    """animal anomal apartment authority basement bearing building business canal capital casualty ceiling
    city civic clothing commitment committed communism community company compartment conservative consistent
    cooperative corporal county critical customary defensive department early earring editorial evening
    executive explosive facility factory family fatal figure final formal funeral general generation generic
    generous gravity hardly heading hearing heredity herring hospital hospitality housing informal initiative
    internal international lately legal liberal literal limbal limbic locality majority manual marketing
    medal meeting metal mineral minority missing moral morning mortal nationality nearly need objective opera
    oral organic organism outing panic party passion penal personal personality petal physical policy polite
    portal position positive powerful pressure probation professional radical relative rental rigorous rival
    seed setting several signal special speed spring statement string summary thing topical total training
    treaty united universal university virtual vital wedding witness"""
)
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
_NUMERALS = _parse_pairs(
    """ii:2 iii:3 iv:4 vi:6 vii:7 viii:8 first:1st second:2nd third:3rd fourth:4th fifth:5th sixth:6th
    seventh:7th eighth:8th ninth:9th tenth:10th"""
)
# (A word's suffix kind, a one-word name's) -> the least length of a root by which they match. With no
# other word to confirm the sense, short roots mislead: armed, headed, decked.
_STANDS_FOR = {
    ("past", ""): 6, ("past", "act"): 5, ("past", "gerund"): 4, ("gerund", ""): 6, ("gerund", "act"): 5,
    ("adjective", "state"): 3, ("adjective", ""): 5, ("relation", "state"): 6, ("relation", ""): 6,
    ("", "quality"): 4, ("adjective", "quality"): 5, ("state", "state"): 6, ("relation", "act"): 9,
    ("relation", "quality"): 7,
}  # fmt: skip


def respell(form: str) -> str:
    """Map British and American spellings of a word to one spelling, which is not always a real word."""
    singular = form.removesuffix("s")
    if singular in _RESPELT:
        return _RESPELT[singular] + form[len(singular) :]
    return _BRITISH.sub(lambda found: _SPELLINGS[found[0]], form) if _BRITISH.search(form) else form


def singulars(form: str) -> list[str]:
    """Return the words that `form` could be the plural of. Most do not exist: the caller picks.

    >>> singulars("crises"), singulars("grandchildren"), singulars("news")
    (['crise', 'crisis', 'cris'], ['grandchild'], [])
    """
    if form in _IRREGULAR:
        return [_IRREGULAR[form]]
    if form[-1] not in _PLURAL_LETTERS or form in _NOT_PLURALS or not (ending := _plural(form)):
        return []
    return [form[: -len(ending)] + singular for singular in _PLURALS[ending][1]]


def lemma_guesses(form: str) -> list[str]:
    """Return the word itself, respelt, and then the dictionary forms that it could have."""
    spelt = respell(form)
    return [form, *singulars(form)] if spelt == form else [spelt, *singulars(spelt), *singulars(form)]


def likeliest_lemma(guesses: list[str]) -> str:
    """Pick one of `lemma_guesses` by rule, for a word that no name of the ontology has."""
    word = guesses[0]
    return guesses[1] if guesses[1:] and word[-1] == "s" and word[-2] not in "ui" else word


def root(lemma: str) -> tuple[str, str]:
    """Strip up to two derivational suffixes, and return the root and the kind of the outer suffix.

    The kind is one of those in `_SUFFIXES`, "number" for a numeral, or "" for an underived word.

    >>> root("hypoplastic"), root("hypoplasia"), root("developmental"), root("university")
    (('hypoplas', 'adjective'), ('hypoplas', 'state'), ('develop', 'relation'), ('university', ''))
    """
    if lemma in _NUMERALS or lemma[0].isdigit():
        return _NUMERALS.get(lemma, lemma), "number"
    if lemma in _PAST:
        return root(_PAST[lemma])[0], "past"
    if lemma in _GRADED:
        return root(_GRADED[lemma][0])[0], _GRADED[lemma][1]
    stem = lemma
    kinds: list[str] = []
    while len(kinds) < 2 and stem not in _OPAQUE and (suffix := _suffix(stem)):
        _, replacement, kind = _SUFFIXES[suffix]
        if kinds and kind not in ("act", "relation", "adjective", "past"):
            break
        kinds.append(kind)
        stem = stem[: -len(suffix)] + replacement
        if len(stem) < 6 and _SHORT_SYLLABLE.fullmatch(stem) and not suffix.endswith(("ness", "ful")):
            return stem + "e", kinds[0]  # facial goes with face, and planned with plan rather than plane
        if not kind:
            break
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] != "s" else stem, kinds[0] if kinds else ""


def stands_for(kind: str, name_kind: str, shared_root: str) -> bool:
    """Return whether a derived word alone mentions a one-word name, as "ataxic" does "ataxia".

    `kind` and `name_kind` are the kinds of their suffixes, as `root` returns them.
    """
    return (kind, name_kind) in _STANDS_FOR and len(shared_root) >= _STANDS_FOR[kind, name_kind]


def is_common(form: str) -> bool:
    """Return whether the dictionary has this word as an ordinary lower-case word."""
    return _dictionary().get(form, "").islower()


def is_known(token: str) -> bool:
    """Return whether the dictionary has this token as an English word or a well-known name."""
    return token.lower() in _dictionary() or token.title() in _dictionary()


def _dictionary() -> Mapping[str, str]:
    """Return simplemma's mapping from English forms to lemmas, which loads on first use."""
    from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary("en")
