"""Running texts through the tagger, the tokenizer and a back end, in chunks of bounded size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import batches
from hiernum.common.runtime import gc_paused
from hiernum.encoding.backends.backend import Backend
from hiernum.routes import channel
from hiernum.routes.hids import TokenizedText, tokens_without_prompts
from hiernum.routes.scoring import Encoded
from hiernum.routes.windows import tokenize_texts

# A chunk has this many texts, or fewer if they are long.
_CHUNK, _CHUNK_CHARACTERS = 1024, 1 << 20


def sentence_vectors(backend: Backend, texts: list[str], prompt: str, progress: bool) -> NDArray[np.float32]:
    """Return unit vectors, each a text vector joined with a concept vector, of shape (texts, width)."""
    vectors = np.empty((len(texts), backend.width), dtype=np.float32)
    for places, rows, part in _chunks(backend, texts, prompt, progress):
        joined = channel.join(np, part.text, part.concepts, backend.routes.channel_weight, part.coverage)
        vectors[places] = joined if len(rows) == len(joined) else joined[rows]
    return vectors


def encode_parts(backend: Backend, texts: list[str], prompt: str, progress: bool) -> Encoded:
    """Encode texts into the separate parts that scoring takes."""
    text, concepts, coverage = (
        np.empty((len(texts), *shape), dtype=np.float32)
        for shape in ([backend.text_size], [backend.channel_size], [])
    )
    h_ids: list[list[int]] = [[]] * len(texts)
    for places, rows, part in _chunks(backend, texts, prompt, progress):
        text[places], concepts[places] = part.text[rows], part.concepts[rows]
        coverage[places] = part.coverage[rows]
        for place, row in zip(places.tolist(), rows.tolist(), strict=True):
            h_ids[place] = part.h_ids[row]
    return Encoded(text, concepts, coverage, h_ids)


def _chunks(
    backend: Backend, texts: list[str], prompt: str, progress: bool
) -> Iterator[tuple[NDArray, NDArray, Encoded]]:
    """Encode the distinct texts, a chunk at a time.

    Yields indices into `texts`, the row that each of those has in the chunk, and the encoded chunk.
    """
    # Sorted, so that the batches, and with them the rounding, do not depend on the order of the input.
    distinct = sorted(sorted(set(texts)), key=len, reverse=True)
    rank = dict(zip(distinct, range(len(distinct)), strict=True))
    ranks = np.fromiter(map(rank.__getitem__, texts), np.int64, len(texts))
    places = ranks.argsort()
    ranks = ranks[places]
    sizes = np.fromiter(map(len, distinct), np.int64, len(distinct))
    chunks = batches(sizes.clip(min=_CHUNK_CHARACTERS // _CHUNK), _CHUNK_CHARACTERS)
    for chunk in _with_progress(chunks, len(distinct)) if progress else chunks:
        own = slice(*ranks.searchsorted([chunk.start, chunk.stop]))
        with gc_paused():
            tokenized = tokenize_texts(backend.fast_tokenizer, backend.tagger, distinct[chunk], prompt)
        yield places[own], ranks[own] - chunk.start, _encode_chunk(backend, tokenized)


def _encode_chunk(backend: Backend, tokenized: list[TokenizedText]) -> Encoded:
    tables, count = backend.tables, len(tokenized)
    owners, ids, h_ids, weights = tokens_without_prompts(tokenized)
    concepts = np.empty((count, 0), dtype=np.float32)
    if size := backend.channel_size:
        concepts = channel.concept_vectors(np, tables, owners, h_ids, weights, count, size)
    coverage = channel.coverage(np, tables, owners, ids, weights, count)
    return Encoded(_text_vectors(backend, tokenized), concepts, coverage, [one.h_ids for one in tokenized])


def _text_vectors(backend: Backend, tokenized: list[TokenizedText]) -> NDArray[np.float32]:
    """Run the model on all windows at once, and pool those of each text into a unit row."""
    vectors = backend.text_vectors(tokenized + [window for one in tokenized for window in one.later_windows])
    start = len(tokenized)
    for row, text in enumerate(tokenized):
        if not text.is_plain:
            stop = start + len(text.later_windows)
            vectors[row], start = text.pooled(np, vectors[[row, *range(start, stop)]]), stop
    return vectors[: len(tokenized)]


def _with_progress(chunks: Iterator[slice], total: int) -> Iterator[slice]:
    from tqdm.auto import tqdm

    with tqdm(total=total, desc="Encoding", unit="text", delay=2) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(chunk.stop - chunk.start)
