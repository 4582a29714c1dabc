"""Choosing a base model when the user names none: an English one, or a multilingual one."""

import logging
import random
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from hiernum.common.default_bases import DEFAULT_BASE, MULTILINGUAL_BASE
from hiernum.ontology import Ontology
from hiernum.text.english import is_known

logger = logging.getLogger(__name__)

# Latin counts as English, since English medicine and biology use it.
_ENGLISH_TAGS = {"en", "eng", "english", "la", "lat"}
# The languages in Latin script that are looked for, the likeliest and the quickest to load first.
_LANGUAGES = ("de", "fr", "es", "it", "nl", "pt", "id", "cs", "ro", "sv", "da", "nb", "tr", "hu", "pl", "fi")
# The share of foreign texts from which the multilingual base is chosen.
_FOREIGN_SHARE = 0.3
# Texts are Latin if its dictionary has this share of them. It has fewer of Italian or Spanish ones.
_LATIN_SHARE = 0.75
# Up to this many foreign texts, which is one training pair, are ignored unless they are the majority.
_STRAY_TEXTS = 2
_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 400, 300
_WORD = re.compile(r"[^\W\d_]{3,}")


def choose_base(ontology: Ontology, texts: Iterable[str] = (), more_texts: Iterable[str] = ()) -> str:
    """Return the id of the default base for this ontology and these texts.

    The multilingual base is chosen, and logged, if the ontology was loaded in a language other than English,
    or if 30% of its labels or of the texts are in one. Translations beside English labels do not count.
    `more_texts` are judged separately, so that a large corpus does not outweigh a small one.
    """
    if ontology.language and not _is_english(ontology.language):
        reason = f"the language is {ontology.language}"
    elif not ontology.language and _has_foreign_labels(ontology):
        reason = f"the names in {ontology.name} are not English"
    elif any(_are_foreign(list(dict.fromkeys(own))) for own in (texts, more_texts)):
        reason = "the texts are not English"
    else:
        return DEFAULT_BASE
    logger.info(
        "The base is %s, since %s. To choose another, give --base (base= in Python).",
        MULTILINGUAL_BASE,
        reason,
    )
    return MULTILINGUAL_BASE


def _is_english(tag: str) -> bool:
    return tag.partition("-")[0] in _ENGLISH_TAGS


def _has_foreign_labels(ontology: Ontology) -> bool:
    """Tell whether many labels are not English, by their language tags or else by their words."""
    labels = [names[0] for names in ontology.contents.names]
    tagged = sum(bool(tag) and not _is_english(tag) for _, tag, _ in labels)
    untagged = [text for text, tag, _ in labels if not tag]
    return _is_many(tagged, len(labels)) or (_is_many(len(untagged), len(labels)) and _are_foreign(untagged))


def _is_many(count: int, total: int) -> bool:
    """Tell whether `count` foreign texts of `total` call for the multilingual base."""
    return count >= _FOREIGN_SHARE * total and (count > _STRAY_TEXTS or 2 * count > total)


def _are_foreign(texts: Sequence[str]) -> bool:
    """Tell whether many texts are in another script, or in a Latin-script language other than English.

    Words that English lacks may be drugs, species or codes, so another language must have them.
    """
    sample = random.Random(0).sample(texts, min(len(texts), _SAMPLE_TEXTS))
    sample = [unicodedata.normalize("NFKC", text[:_SAMPLE_CHARACTERS]) for text in sample]
    sample = [text for text in sample if any(map(str.isalpha, text))]
    latin = [text for text in sample if _is_latin_script(text)]
    other_script = len(sample) - len(latin)
    if _is_many(other_script, len(sample)):
        return True
    suspects = [words for words in map(_non_english_words, latin) if words]
    if not _is_many(other_script + len(suspects), len(sample)):
        return False
    # Accents show a language that has no dictionary here, such as Vietnamese.
    if _is_many(other_script + sum(not "".join(words).isascii() for words in suspects), len(sample)):
        return True
    in_latin = _count_known(suspects, "la")
    if in_latin >= _LATIN_SHARE * len(suspects):
        return False
    counts = (_count_known(suspects, language) for language in _LANGUAGES)
    return any(count > in_latin and _is_many(count, len(suspects)) for count in counts)


def _is_latin_script(text: str) -> bool:
    letters = [c.isascii() or "LATIN" in unicodedata.name(c, "") for c in text if c.isalpha()]
    return 2 * sum(letters) > len(letters)


def _non_english_words(text: str) -> list[str]:
    """Return the words that English lacks, if they are half of the text's or more. Acronyms are left out."""
    words = [word for word in _WORD.findall(text) if len(word) > 4 or not word.isupper()]
    unknown = [word for word in words if not is_known(word)]
    return unknown if 2 * len(unknown) >= len(words) else []


def _count_known(texts: list[list[str]], language: str) -> int:
    """Count the texts, each a list of words, of which the language has more than half."""
    known = _dictionary(language)
    return sum(
        2 * sum(word.lower() in known or word.title() in known for word in words) > len(words)
        for words in texts
    )


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    """Load simplemma's word forms of a language. The streamed kind takes a tenth of the memory."""
    from simplemma.strategies.dictionaries.stream_dictionary_factory import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary(language)
