"""A rough part of speech for English words, guessed from word lists and suffixes, without context.

A word's class is one letter, so that regular expressions can recognise phrases in a string of classes:
"the left ear appears slightly small" is "dswkxa". The classes subdivide the roles of `vocabulary._ROLES`.

Content words:

    a    descriptive adjective: small, wavy, absent      s    side or position: left, posterior
    r    classifying adjective: nasal, tonic             x    hedge or degree: slightly, somewhat
    e    participle: rotated, protruding                 y    any other adverb: posteriorly
    k    linking verb: appears, remained, noted          n    count: two, several
    w    any other, taken for a noun

Function words and marks:

    X    very, too, also            K    to, be, been            t    that, which
    b    but                        :    a colon or a dash

Every other token's class is its role.
"""

from hiernum.text.english import ADJECTIVES
from hiernum.text.tokens import word_set


def _by_word(lists: dict[str, str]) -> dict[str, str]:
    return {word: letter for letter, words in lists.items() for word in word_set(words)}


_CONTENT_WORDS = dict.fromkeys(ADJECTIVES, "a") | _by_word(
    {
        "a": """bald bent black blue blunt bright brown bumpy bushy clean cleft cloudy concave convex crooked
            curly damp dark dim dirty dusky empty extra faint fine firm flaky fleshy floppy gray green grey
            hairy heavy hollow huge itchy lean leaky limp noisy oily open oval pale pink plump puffy purple
            red round rusty saggy scaly scant shallow sharp shiny simple slender slim square steep sticky
            straight stubby sunken swollen tender tense tiny triangular uneven warm wavy wet white worn yellow
            absent present prominent protuberant redundant persistent recurrent frequent intermittent abnormal
            bulbous hypoplastic dysplastic asymmetric asymmetrical irregular painful excessive progressive
            fragile unstable bifid faulty""",
        "e": "set split",
        "y": "well ill",
        "s": """left right l r lt rt bilateral bilat unilateral sided anterior posterior superior inferior
            lateral medial front rear entire whole affected""",
        "n": "two three four several many multiple",
        "x": """slightly mildly moderately severely markedly somewhat rather quite fairly extremely relatively
            minimally significantly notably noticeably visibly clearly obviously distinctly strikingly
            unusually abnormally disproportionately subjectively subtly grossly partially partly completely
            totally badly bilaterally unilaterally symmetrically diffusely overall still again often usually
            typically frequently generally sometimes always likely slight subtle appearing looking appearance
            bit little more""",
        "k": """appear appears appeared seem seems seemed look looks looked remain remains remained become
            becomes became feel feels felt noted seen found observed appreciated""",
    }
)
_OTHERS = _by_word({"X": "very too also", "K": "to be been", "t": "that which", "b": "but", ":": ": -"})
_BY_SUFFIX = {"adjective": "r", "past": "e", "gerund": "e", "relation": "r", "adverb": "y"}
_TO_ROLES = bytes.maketrans(b"narekxsyXKtb:", b"wwwwwwwwffff.")


def word_class(form: str, suffix: str, role: str) -> str:
    """Return a word's class, given its folded form, the kind of its suffix and its role.

    >>> word_class("slightly", "adverb", "w"), word_class("rotated", "past", "w"), word_class("of", "", "l")
    ('x', 'e', 'l')
    """
    if role != "w":
        return _OTHERS.get(form, role)
    if form.endswith("yly"):  # polydactyly
        return "w"
    if letter := _CONTENT_WORDS.get(form) or _BY_SUFFIX.get(suffix):
        return letter
    return "y" if form.removesuffix("ly") in ADJECTIVES else "w"


def roles_of(classes: str) -> str:
    """Return the role of each word in a string of classes."""
    return classes.encode().translate(_TO_ROLES).decode()
