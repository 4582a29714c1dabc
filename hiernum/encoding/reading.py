"""Texts to token ids and H-ids."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from tokenizers import Tokenizer

from hiernum.errors import HiernumError
from hiernum.ontology.matching import concepts_of
from hiernum.tagging import Tagger
from hiernum.tokens import Reading, spans_in, token_h_ids

Texts = str | Iterable[str]

# From this many characters on, it pays to start a thread that tokenizes while this one tags.
_SIDE_BY_SIDE = 2000


def as_list(texts: Texts) -> list[str]:
    # Iterating a mapping or a data frame would give its keys or headers, which are strings too.
    if not isinstance(texts, Iterable) or isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise HiernumError(f"Expected a string or a list of strings, not a {type(texts).__name__}.")
    listed = [texts] if isinstance(texts, str) else list(texts)
    for place, text in enumerate(listed):
        if not isinstance(text, str):
            raise HiernumError(f"Text {place} is {text!r:.60}, not a string. Give '' for a missing text.")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise HiernumError(
                f"Text {place} has a broken character at offset {error.start}. Decode it again as UTF-8."
            ) from error
    return listed


def read(splitter: Tokenizer, tagger: Tagger, texts: Sequence[str], prompt: str = "") -> list[Reading]:
    prompted = [prompt + text for text in texts]
    with ThreadPoolExecutor(1) as pool:
        coming = (
            pool.submit(splitter.encode_batch, prompted) if sum(map(len, texts)) > _SIDE_BY_SIDE else None
        )
        found = [spans_in(tagger, text, len(prompt)) for text in texts]
        encodings = coming.result() if coming else map(splitter.encode, prompted)
    ontology = tagger.ontology
    return [
        Reading(
            encoding.ids, token_h_ids(encoding, [spans]), concepts_of(ontology, text, [s[2] for s in spans])
        )
        if spans
        else Reading(encoding.ids, [0] * len(encoding), [])
        for text, encoding, spans in zip(texts, encodings, found, strict=True)
    ]
