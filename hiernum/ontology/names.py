"""A concept's names: which languages are kept, which name is the label, and labels made from IRIs."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from hiernum.errors import HiernumError
from hiernum.ontology.draft import Entry, Literal

KINDS = LABEL, SYNONYM, LOOSE = "label", "synonym", "loose"
_FOREIGN = 4  # the rank of a language that is neither wanted, nor untagged, nor English
_WRAPPED = "urn:hiernum:id:"
_IRI = re.compile(r"[A-Za-z][\w+.-]*:(?:\S*[#/:])?([^\s#/:]+)[#/]?")
_CODE = re.compile(r"[A-Za-z]{0,2}[\d_.-]+|[A-Za-z]+_[A-Z]?\d+|[\da-fA-F-]{32,36}")

# The fields of a Name. Speed trick: plain tuples are several times as quick to make and to load.
Fields = tuple[str, str, str]


class Name(NamedTuple):
    """One name of a concept, with its language and kind."""

    text: str
    language: str  # a tag in lower case, or "" where the file gives none
    kind: str  # "label", "synonym", or "loose" for a related, broad or narrow synonym


def wrap_id(identifier: str) -> str:
    """Wrap an id that is no IRI, such as `12` or `A > B`, in one, so that RDF can carry it."""
    return _WRAPPED + quote(identifier, safe="")


def unwrap_id(identifier: str) -> str:
    """Undo `wrap_id`. Return any other id as it is."""
    return unquote(identifier[len(_WRAPPED) :]) if identifier.startswith(_WRAPPED) else identifier


def label_from(identifier: str) -> str | None:
    """Make a label of the words in an IRI's last part. Return None for a mere code, or for no IRI.

    >>> [label_from(f"http://example.org/{end}") for end in ("o#DNAVirus", "Sea_vessel", "Caf%C3%A9", "Q42")]
    ['DNA virus', 'sea vessel', 'café', None]
    """
    iri = _IRI.fullmatch(identifier)
    if not iri or _CODE.fullmatch(iri[1]):
        return None
    local = unquote(iri[1]).replace("_", " ")
    spaced = "".join(
        " " + this if this.isupper() and (last.islower() or (last.isalnum() and coming.islower())) else this
        for last, this, coming in zip(" " + local, local, local[1:] + " ", strict=False)
    )
    return " ".join(word.lower() if word[1:].islower() else word for word in spaced.split()) or None


class Naming:
    """Chooses names and definitions for one language, or for all, whatever their order in the file."""

    def __init__(self, language: str | None, entries: Iterable[Entry], source: str) -> None:
        self.language = None if language is None else language_tag(language)
        self._ranks: dict[str, tuple[int, str]] = {}
        if self.language is not None:
            self._require(entries, source)

    def names(self, identifier: str, entry: Entry) -> list[Fields]:
        """Return a concept's distinct names, the label first. A missing label is made up."""
        names = self._ordered(entry.labels, LABEL)
        spare = [name for name in names if not self._wanted(name[1])] if self.language else []
        exact, loose = self._spelled_out(identifier, names[0]) if names and "/" in identifier else ([], [])
        if entry.synonyms or exact:
            names += self._ordered(entry.synonyms + exact, SYNONYM)
        if entry.loose_synonyms or loose:
            names += self._ordered(entry.loose_synonyms + loose, LOOSE)
        if self.language:
            names = [name for name in names if self._wanted(name[1])]
        if not names or names[0][2] != LABEL:
            names.insert(0, self._missing_label(identifier, names, spare))
        if len(names) > 1 and len({name[0] for name in names}) < len(names):
            distinct: dict[tuple[str, str], Fields] = {}
            for name in names:
                distinct.setdefault(name[:2], name)
            return list(distinct.values())
        return names

    def definition(self, entry: Entry) -> str:
        """Return the definition in the most preferred language, or ""."""
        definitions = self._ordered(entry.definitions, "")
        return definitions[0][0] if definitions and self._wanted(definitions[0][1]) else ""

    def _missing_label(self, identifier: str, names: list[Fields], spare: list[Fields]) -> Fields:
        """Choose a label from the synonyms, the IRI, the labels in other languages (`spare`) or the id."""
        synonyms = [(text, tag, LABEL) for text, tag, kind in names if kind == SYNONYM]
        made = [(text, "", LABEL)] if (text := label_from(identifier)) else []
        english = [name for name in spare if self._rank(name[1])[0] < _FOREIGN]
        choices = synonyms + english + made + spare if spare else made + synonyms
        return choices[0] if choices else (identifier, "", LABEL)

    def _spelled_out(self, identifier: str, label: Fields) -> tuple[list[Literal], list[Literal]]:
        """Return the exact and the loose synonyms that an IRI's words give.

        They are exact if the label is the IRI's last part (`CreativeWork`), and loose if the label is in a
        foreign language.
        """
        text, tag, _ = label
        if identifier.endswith(("#" + text, "/" + text)):
            made = label_from(identifier) or text
            return [(made, tag)] * (made.casefold() != text.casefold()), []
        if not self.language and self._rank(tag)[0] == _FOREIGN:
            made = label_from(identifier) or ""
            return [], [(made, "")] * (len(made) > 2 and made.replace(" ", "").isalpha())
        return [], []

    def _ordered(self, literals: list[Literal], kind: str) -> list[Fields]:
        """Normalise the texts' spaces, and sort them by preferred language and then by text."""
        names = []
        for text, tag in literals:
            if "  " in text or not text.isprintable():
                # Encoding drops half a surrogate pair, which JSON can hold and no file can.
                text = " ".join(text.encode(errors="ignore").decode().split())
            if text := text.strip():
                names.append((text, tag and self._rank(tag)[1], kind))
        if len(names) > 1:
            names.sort(key=lambda name: (self._rank(name[1]), name[0]))
        return names

    def _wanted(self, tag: str) -> bool:
        return not self.language or not tag or _same_language(tag, self.language)

    def _rank(self, raw: str) -> tuple[int, str]:
        """Return a language's rank, where lower is preferred, and its tag in standard form."""
        if raw not in self._ranks:
            tag, first = language_tag(raw), self.language or "en"
            tests = tag == first, _same_language(tag, first), not tag, _same_language(tag, "en"), True
            self._ranks[raw] = tests.index(True), tag
        return self._ranks[raw]

    def _require(self, entries: Iterable[Entry], source: str) -> None:
        """Refuse a language in which the ontology has no names."""
        tags = {language_tag(tag) for tag in {tag for e in entries for _, tag in e.labels + e.synonyms}}
        # Names without a tag, as in OBO files, pass for English; so do labels made from IRIs.
        if any(_same_language(tag or "en", self.language or "") for tag in tags or {""}):
            return
        known = ", ".join(sorted(tags - {""}))
        raise HiernumError(
            f"{source} has no names in the language {self.language!r}. "
            + (f"Choose one of {known}, or" if known else "Its names have no language tags, so")
            + " leave the language out."
        )


def language_tag(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def _same_language(a: str, b: str) -> bool:
    """Tell whether two tags are equal, or one refines the other, as `en-gb` does `en`."""
    return a == b or a.startswith(b + "-") or b.startswith(a + "-")
