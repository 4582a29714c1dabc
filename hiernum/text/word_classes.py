"""A rough part of speech for English words, guessed from word lists and suffixes, without context.

A word's class is one letter, so that regular expressions can recognise phrases in a string of classes:
"the left ear appears slightly small" is "dswkxa". The classes subdivide the roles of `vocabulary._ROLES`.

    a    descriptive adjective: small, wavy, absent      s    side or position: left, posterior
    e    participle: rotated, protruding                 x    hedge or degree: slightly, somewhat
    r    classifying adjective: nasal, tonic             y    any other adverb: posteriorly
    k    linking verb: appears, remained                 w    any other content word, taken for a noun
    X    a function word of degree: very                 K    a function word in a linking verb: to, be
    :    a colon or a dash                               b    but

Every other token's class is its role.
"""

from hiernum.text.english import ADJECTIVES
from hiernum.text.tokens import word_set

_CONTENT_WORDS = {
    "a": ADJECTIVES
    | word_set(
        """bald bent black blue blunt bright brown bumpy bushy clean cleft cloudy concave convex crooked curly damp
        dark dim dirty dusky empty extra faint fine firm flaky fleshy floppy gray green grey hairy heavy
        hollow huge itchy lean leaky limp noisy oily open oval pale pink plump puffy purple red round rusty
        saggy scaly scant shallow sharp shiny simple slender slim square steep sticky straight stubby
        sunken swollen tender tense tiny triangular uneven warm wavy wet white worn yellow"""
    ),
    "s": word_set(
        """left right l r lt rt bilateral bilat unilateral sided anterior posterior superior inferior lateral
        medial front rear"""
    ),
    "x": word_set(
        """slightly mildly moderately severely markedly somewhat rather quite fairly extremely relatively
        minimally significantly notably noticeably visibly clearly obviously distinctly strikingly unusually
        abnormally disproportionately subjectively subtly grossly partially partly completely totally badly
        bilaterally unilaterally symmetrically diffusely overall still again often usually typically
        frequently generally sometimes always slight subtle appearing looking bit little more"""
    ),
    "k": word_set(
        """appear appears appeared seem seems seemed look looks looked remain remains remained become becomes
        became feel feels felt noted seen found observed appreciated"""
    ),
    "e": word_set("set split"),
}
_LISTED = {word: letter for letter, words in _CONTENT_WORDS.items() for word in words}
_OTHER = dict.fromkeys(["very", "too", "also"], "X") | dict.fromkeys(["to", "be", "been"], "K") | {"but": "b"}
_BY_SUFFIX = {"adjective": "r", "past": "e", "gerund": "e", "relation": "r", "adverb": "y"}

# For `str.translate`, from a string of classes to one of roles.
TO_ROLES = str.maketrans("aerksxyXKb:", "wwwwwwwfff.")


def word_class(form: str, suffix: str, role: str) -> str:
    """Return a word's class, given its folded form, the kind of its suffix and its role.

    >>> word_class("slightly", "adverb", "w"), word_class("rotated", "past", "w"), word_class("of", "", "l")
    ('x', 'e', 'l')
    """
    if role != "w":
        return _OTHER.get(form, role) if role == "f" else ":" if form in ":-" else role
    if letter := _LISTED.get(form) or _BY_SUFFIX.get(suffix):
        return letter
    return "a" if not suffix and form.endswith(("ent", "ant", "ble")) and form[5:] else "w"
