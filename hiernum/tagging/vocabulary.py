"""Analysing each token into a `Word`. The words of the ontology's names decide between possible lemmas."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock

import Stemmer

from hiernum.common.runtime import gc_paused
from hiernum.text import english
from hiernum.text.folding import fold_token
from hiernum.text.languages import CUE_WORDS, FUNCTION_WORDS, UNINFLECTED, has_rules, rules_for
from hiernum.text.misspellings import TypoIndex
from hiernum.text.quantities import in_digits
from hiernum.text.syllables import without_long_vowel
from hiernum.text.word_classes import word_class

CACHE_SIZE = 200_000
LONGEST_WORD = 48

# A token's role is one character, so that regular expressions can recognise phrases in a string of roles:
# "hypoplasia of the nails, fingers and toes" is "wldw,w&w".
#
#     w        content word                          f    any other function word: with, not
#     l        link: of, in, on, affecting           &    conjunction: and, or, nor
#     d        determiner: the, a, his               .    any other punctuation
#     v        copula: is, are, was, were            , / ( )    these marks; [ ] count as ( )
_ROLES = (
    dict.fromkeys(FUNCTION_WORDS, "f")
    | dict.fromkeys(english.LINKS, "l")
    | dict.fromkeys(english.DETERMINERS, "d")
    | dict.fromkeys(english.COPULAS, "v")
    | dict.fromkeys(["and", "or", "nor", "и", "или", "либо"], "&")
    | {sign: sign for sign in ",/()"}
    | {"[": "(", "]": ")"}
    | {"i": "w", "other": "w"}
)
_FILLERS = "ldv"  # the roles that a bag of words leaves out
NO_CODES: frozenset[int] = frozenset()

CodeFacts = tuple[set[int] | frozenset[int], dict[int, set[int]] | None, bool]


@dataclass(slots=True)
class Word:
    """A token's analysis. Each of `form`, `lemma`, `root` and `code` is coarser than the one before."""

    form: str  # without case or accents
    lemma: str  # without inflection, in one spelling
    root: str  # without derivation
    code: int  # the hash of the canonical root, which substitutes such as "renal" and "kidney" share
    suffix: str  # the kind of its derivational suffix, "" for none: see `text.english.root`
    role: str  # see _ROLES
    word_class: str  # a subdivision of the role: see `text.word_classes`
    bag_code: int  # what it adds to the key of a bag of words: its code, or 0 for a filler
    negates: bool  # a cue may be at this word: see `text.cues`
    cooccurring: set[int] | frozenset[int]  # the codes that share some name's bag with it
    lengths: Mapping[int, Collection[int]] | None  # second code -> lengths of the sequences that it starts
    is_name: bool  # a one-word name has its root


@dataclass(slots=True)
class CodeIndex:
    """What the names say about each code: the source of the last three fields of `Word`.

    Speed trick: each `Word` holds its own part of the index, which saves three look-ups a token.
    """

    cooccurring: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    lengths: defaultdict[int, dict[int, set[int]]] = field(default_factory=lambda: defaultdict(dict))
    names: set[str] = field(default_factory=set)

    def lookup(self, code: int, root: str) -> CodeFacts:
        """Return a word's `cooccurring`, `lengths` and `is_name`."""
        return self.cooccurring.get(code, NO_CODES), self.lengths.get(code), root in self.names


class Vocabulary(dict[str, Word]):
    """A cache from any token to its `Word`, filled on first use. It holds at most `CACHE_SIZE` tokens."""

    def __init__(self, forms: Mapping[str, Iterable[str]]) -> None:
        """Learn lemmas from `forms`, which maps each language to the folded words of its names."""
        self._lemmas: dict[str, str] = {}
        self._canonical: Mapping[str, str] = {}
        self.index = CodeIndex()
        self._stemmers: dict[str, tuple[Stemmer.Stemmer, dict[str, str]]] = {}
        self._lock = Lock()  # stemmers keep state
        own = {form for language in forms if has_rules(language) for form in forms[language]}
        # Short words first, so that a singular is in place before its plural looks for it.
        for form in sorted(sorted(own), key=len):
            self._add(form)
        for language in sorted(forms):
            if not has_rules(language):
                self._add_foreign(language, sorted(forms[language]))

    @classmethod
    def from_state(
        cls, lemmas: dict[str, str], canonical: dict[str, str], stems: dict[str, dict[str, str]]
    ) -> "Vocabulary":
        """Rebuild a vocabulary from the result of `state`."""
        made = cls({})
        made._lemmas, made._canonical = lemmas, canonical
        made._stemmers = {language: (Stemmer.Stemmer(language, 0), own) for language, own in stems.items()}
        return made

    def state(self) -> tuple[Mapping[str, object], ...]:
        """Return all that was learnt from the names, as data that JSON can hold."""
        return self._lemmas, self._canonical, {language: own for language, (_, own) in self._stemmers.items()}

    def canonical_root(self, root: str) -> str:
        """Return the root that represents this root's group of substitutes. Its hash is their code."""
        return self._canonical.get(root, root)

    def __missing__(self, token: str) -> Word:
        is_capitalised = token.istitle() and len(token) > 2 and token.isalpha() and token.isascii()
        word = self[token.lower()] if is_capitalised else self._word(token)
        if len(self) >= CACHE_SIZE:
            self.clear()
        if len(token) <= LONGEST_WORD:
            self[token] = word
        return word

    def knows(self, token: str) -> bool:
        """Return whether some name has this word, in any inflection."""
        word = self[token]
        return word.lemma in self._lemmas or word.form in self._lemmas

    def merge_roots(self, canonical: Mapping[str, str]) -> None:
        """Give each root in `canonical` the code of the root that it maps to."""
        self._canonical = canonical
        for word in self.values():
            if word.root in canonical:
                word.code = hash(canonical[word.root])
                word.bag_code = word.bag_code and word.code

    def attach(self, index: CodeIndex) -> None:
        """Use `index` from now on, also for the words that are already cached."""
        self.index = index
        for word in self.values():
            word.cooccurring, word.lengths, word.is_name = index.lookup(word.code, word.root)

    def _word(self, token: str) -> Word:
        form = fold_token(token)
        if form[-1] == "-" and form not in self._lemmas and form[:-1] + "+" not in self._lemmas:
            form = form[:-1] or form
        lemma = self._lemmas.get(form) or self._lemma(form)
        lemma = in_digits(form) or without_long_vowel(lemma)
        root, suffix = (lemma, "") if len(lemma) > LONGEST_WORD else rules_for(lemma).root(lemma)
        role = _ROLES.get(form) or ("w" if form[0].isalnum() else ".")
        if role in "fd" and token.isupper() and form != "the" and (token[1:] or token == "A"):
            role = "w"  # WHO, vitamin A
        code = hash(self.canonical_root(root))
        bag_code = 0 if role in _FILLERS else code
        grammar = suffix, role, word_class(form, suffix, role)
        return Word(
            form, lemma, root, code, *grammar, bag_code, form in CUE_WORDS, *self.index.lookup(code, root)
        )

    @cached_property
    def _typos(self) -> TypoIndex:
        with gc_paused():
            return TypoIndex(self._lemmas)

    def _add(self, form: str) -> None:
        """Record the lemma of a name's English or Russian word, preferring a lemma that is already known."""
        guesses = rules_for(form).lemma_guesses(form)
        if guesses[1:]:  # "afters" is not the plural of "after"
            guesses[1:] = [guess for guess in guesses[1:] if guess not in UNINFLECTED]
        known = [self._lemmas[guess] for guess in guesses if guess in self._lemmas]
        lemma = known[0] if known else rules_for(form).likeliest_lemma(guesses)
        for guess in (form, *guesses):
            self._lemmas.setdefault(guess, lemma)

    def _add_foreign(self, language: str, forms: list[str]) -> None:
        """Record lemmas for another language: the first form with each Snowball stem serves as the lemma."""
        try:
            stemmer = Stemmer.Stemmer(language, 0)
        except (KeyError, UnicodeError):  # no stemmer: these names match as they are written
            self._lemmas = {form: form for form in forms} | self._lemmas
            return
        stems: dict[str, str] = {}
        self._stemmers[language] = stemmer, stems
        for form, stem in zip(forms, stemmer.stemWords(forms), strict=True):
            first = stems.setdefault(stem, form)
            self._lemmas.setdefault(form, self._lemmas.get(first, form) if _inflects(form, first) else form)

    def _lemma(self, form: str) -> str:
        """Return the lemma of a word that no name has in this form."""
        if len(form) > LONGEST_WORD or form in UNINFLECTED:
            return form
        language = rules_for(form)
        guesses = language.lemma_guesses(form)
        for guess in guesses:
            if guess in self._lemmas and guess not in UNINFLECTED:
                return self._lemmas[guess]
        for stemmer, stems in self._stemmers.values():
            with self._lock:
                known = stems.get(stemmer.stemWord(form))
            if known and _inflects(form, known):
                return self._lemmas[known]
        if meant := self._typos.correct(form):
            return self._lemmas[meant]
        return language.likeliest_lemma(guesses) if guesses[1:] else guesses[0]


def _inflects(a: str, b: str) -> bool:
    """Return whether two words differ only in a short ending, as inflections do.

    Equal stems are not enough, since Snowball also strips derivations (organe, organisation).
    """
    shared = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    return shared >= 3 and max(len(a), len(b)) - shared <= 3 and len(a) + len(b) - 2 * shared <= 4
