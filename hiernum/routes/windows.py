"""Tagging and tokenizing whole texts, of any length, into the windows that a model takes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tokenizers import Encoding, Tokenizer

from hiernum.errors import HiernumError
from hiernum.routes.hids import (
    MentionSpan,
    TokenizedText,
    concepts_of,
    mark_offsets,
    mark_tokens,
    prompt_end,
    spans_in,
)
from hiernum.tagging import Tagger
from hiernum.text.scripts import alphabet_of

# Speed trick: from this many characters on, a thread tokenizes while this one tags.
_THREADED_CHARACTERS = 2000
# Where a window may end, best first: after a sentence, or between words.
_BREAKS = re.compile(r"(?<=[.!?])\s|\n|(?<=[。！？])"), re.compile(r"\s")


def tokenize_texts(
    tokenizer: Tokenizer, tagger: Tagger, texts: Sequence[str], prompt: str = ""
) -> list[TokenizedText]:
    """Tag and tokenize each text after the prompt. `tokenizer` truncates to the length of a window."""
    prompted = [prompt + text for text in texts]
    with ThreadPoolExecutor(1) as pool:
        is_long = sum(map(len, texts)) > _THREADED_CHARACTERS
        future = pool.submit(tokenizer.encode_batch, prompted) if is_long else None
        found = [spans_in(tagger, text, len(prompt)) for text in texts]
        encodings = future.result() if future else map(tokenizer.encode, prompted)
    alphabet, length = alphabet_of(tokenizer), (tokenizer.truncation or {})["max_length"]
    tokenized = []
    for text, whole, encoding, spans in zip(texts, prompted, encodings, found, strict=True):
        ids = encoding.ids
        concepts = concepts_of(tagger.ontology, text, spans) if spans else []
        unreadable = alphabet.unreadable(whole, encoding, ids, len(prompt))
        if len(ids) == length and encoding.overflowing:
            first, *later = _windows(whole, encoding, spans, len(prompt))
            tokenized.append(replace(first, h_ids=concepts, later_windows=later, unreadable=unreadable))
        else:
            h_ids, weights = mark_tokens(encoding, [spans]) if spans else ([0] * len(ids), None)
            # Speed trick: most texts need no list of weights.
            weights = weights if weights and any(span[3] < 1 for span in spans) else None
            skip = prompt_end(encoding, len(prompt)) if prompt else 0
            tokenized.append(TokenizedText(ids, h_ids, concepts, skip, (), unreadable, weights))
    return tokenized


def _windows(
    text: str, encoding: Encoding, spans: list[MentionSpan], prompt_length: int
) -> Iterator[TokenizedText]:
    """Cut a text that overflows into windows, each with the special tokens and the prompt."""
    opening = encoding.sequence_ids.index(0)
    closing = opening + encoding.sequence_ids.count(0)
    size, before, after = closing - opening, encoding.ids[:opening], encoding.ids[closing:]
    ids: list[int] = []
    offsets: list[tuple[int, int]] = []
    # A tokenizer that truncates on the left gives its pieces backwards.
    for piece in sorted([encoding, *encoding.overflowing], key=lambda piece: piece.offsets[opening]):
        ids += piece.ids[opening : len(piece) - len(after)]
        offsets += piece.offsets[opening : len(piece) - len(after)]
    (h_ids, weights), ends = mark_offsets(offsets, spans), [end for _, end in offsets]

    start = bisect_right(ends, prompt_length) if prompt_length else 0
    before, room = before + ids[:start], size - start
    if room < 1:
        raise HiernumError(f"The prompt fills all of the model's {len(encoding)} tokens. Shorten it.")
    while start < len(ids):
        stop = (
            len(ids) if start + room >= len(ids) else _last_break(text, ends, start + room // 2, start + room)
        )
        own = [0] * len(before) + h_ids[start:stop] + [0] * len(after)
        own_weights = [0.0] * len(before) + weights[start:stop] + [0.0] * len(after)
        yield TokenizedText(before + ids[start:stop] + after, own, [], len(before), token_weights=own_weights)
        start = stop


def _last_break(text: str, ends: list[int], low: int, high: int) -> int:
    """Return the best token count to cut at, above `low` and up to `high`. `ends` has the tokens' ends."""
    for pattern in _BREAKS:
        if breaks := [match.start() for match in pattern.finditer(text, ends[low], ends[high - 1] + 1)]:
            return bisect_right(ends, breaks[-1], low + 1, high)
    return high
