"""What each token is, judged against the words of an ontology's names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from threading import Lock

import Stemmer

from hiernum.text import english
from hiernum.text.folding import fold_token
from hiernum.text.languages import FUNCTION_WORDS, NEGATIONS, UNINFLECTED, has_rules, rules_for

CACHE_SIZE = 200_000
LONGEST_WORD = 48

# One letter a token, so that phrases are recognised by regular expressions. Any other word is "w", and any
# other sign is ".".
_ROLES = (
    dict.fromkeys(FUNCTION_WORDS, "f")
    | dict.fromkeys(english.LINKS, "l")
    | dict.fromkeys(english.DETERMINERS, "d")
    | dict.fromkeys(english.COPULAS, "v")
    | dict.fromkeys(["and", "or", "nor", "и", "или", "либо"], "&")
    | {sign: sign for sign in ",/()"}
    | {"i": "w", "other": "w"}
)
_FILLERS = "ldv"
NO_COMPANY: frozenset[int] = frozenset()


@dataclass(slots=True)
class Word:
    """A token at ever looser levels. Tokens that agree at one level agree at all later ones."""

    form: str  # without case or accents
    lemma: str  # without inflection, in one spelling
    root: str  # without derivation
    code: int  # the root's hash, shared with the roots that the ontology uses in its place
    suffix: str  # the kind of derivation, "" for none
    role: str
    weight: int  # the code as it counts in a bag of words: 0 for fillers such as "of the"
    negates: bool
    company: set[int] | frozenset[int]  # the weights that it shares a bag with
    lengths: Mapping[int, Collection[int]] | None  # of the sequences that it opens, by their second code
    is_name: bool  # a one-word name has its root


@dataclass(slots=True)
class Index:
    """The last three fields of Word. Words carry them, which spares look-ups for each token."""

    company: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    lengths: defaultdict[int, dict[int, set[int]]] = field(default_factory=lambda: defaultdict(dict))
    names: set[str] = field(default_factory=set)

    def of(self, code: int, root: str) -> tuple[set[int] | frozenset[int], dict[int, set[int]] | None, bool]:
        return self.company.get(code, NO_COMPANY), self.lengths.get(code), root in self.names


class Vocabulary(dict[str, Word]):
    """Token -> Word for any token, worked out on first use. At most CACHE_SIZE are remembered."""

    def __init__(self, forms: Mapping[str, Iterable[str]]) -> None:
        """`forms`: the folded words of the names, by language."""
        self._lemmas: dict[str, str] = {}
        self._heads: Mapping[str, str] = {}
        self.index = Index()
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
    def from_learnt(
        cls, lemmas: dict[str, str], heads: dict[str, str], stems: dict[str, dict[str, str]]
    ) -> "Vocabulary":
        made = cls({})
        made._lemmas, made._heads = lemmas, heads
        made._stemmers = {language: (Stemmer.Stemmer(language, 0), own) for language, own in stems.items()}
        return made

    def learnt(self) -> tuple[Mapping[str, object], ...]:
        """All that it has from the names, as plain data."""
        return self._lemmas, self._heads, {language: own for language, (_, own) in self._stemmers.items()}

    def head(self, root: str) -> str:
        """The root whose hash is this one's code."""
        return self._heads.get(root, root)

    def __missing__(self, token: str) -> Word:
        is_capitalised = token.istitle() and len(token) > 2 and token.isalpha() and token.isascii()
        word = self[token.lower()] if is_capitalised else self._word(token)
        if len(self) >= CACHE_SIZE:
            self.clear()
        if len(token) <= LONGEST_WORD:
            self[token] = word
        return word

    def knows(self, token: str) -> bool:
        """Whether some name has this word, in any inflection."""
        return self[token].lemma in self._lemmas

    def equate(self, heads: Mapping[str, str]) -> None:
        """Give each of these roots the code of another."""
        self._heads = heads
        for word in self.values():
            if word.root in heads:
                word.code = hash(heads[word.root])
                word.weight = word.weight and word.code

    def connect(self, index: Index) -> None:
        self.index = index
        for word in self.values():
            word.company, word.lengths, word.is_name = index.of(word.code, word.root)

    def _word(self, token: str) -> Word:
        form = fold_token(token)
        if form[-1] == "-" and form not in self._lemmas and form[:-1] + "+" not in self._lemmas:
            form = form[:-1] or form
        lemma = self._lemmas.get(form) or self._lemma(form)
        root, suffix = (lemma, "") if len(lemma) > LONGEST_WORD else rules_for(lemma).root(lemma)
        role = _ROLES.get(form) or ("w" if form[0].isalnum() else ".")
        if role in "fd" and token.isupper() and form != "the" and (token[1:] or token == "A"):
            role = "w"  # WHO, vitamin A
        code = hash(self.head(root))
        weight = 0 if role in _FILLERS else code
        return Word(
            form, lemma, root, code, suffix, role, weight, form in NEGATIONS, *self.index.of(code, root)
        )

    def _add(self, form: str) -> None:
        guesses = rules_for(form).guesses(form)
        if guesses[1:]:  # "afters" is not the plural of "after"
            guesses[1:] = [guess for guess in guesses[1:] if guess not in UNINFLECTED]
        known = [self._lemmas[guess] for guess in guesses if guess in self._lemmas]
        lemma = known[0] if known else rules_for(form).likeliest(guesses)
        for guess in (form, *guesses):
            self._lemmas.setdefault(guess, lemma)

    def _add_foreign(self, language: str, forms: list[str]) -> None:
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
        if len(form) > LONGEST_WORD or form in UNINFLECTED:
            return form
        language = rules_for(form)
        guesses = language.guesses(form)
        for guess in guesses:
            if guess in self._lemmas and guess not in UNINFLECTED:
                return self._lemmas[guess]
        for stemmer, stems in self._stemmers.values():
            with self._lock:
                known = stems.get(stemmer.stemWord(form))
            if known and _inflects(form, known):
                return self._lemmas[known]
        return language.likeliest(guesses) if guesses[1:] else guesses[0]


def _inflects(a: str, b: str) -> bool:
    """Snowball also strips derivations (organe, organisation). An inflection changes only a short ending."""
    shared = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    return shared >= 3 and max(len(a), len(b)) - shared <= 3 and len(a) + len(b) - 2 * shared <= 4
