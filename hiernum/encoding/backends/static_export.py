"""Distilling a model into static token and concept embeddings, whose sums approximate its text vectors.

No data is needed. The model encodes each token alone, which gives the token's direction. It then encodes
random bags of tokens, which give each token's weight and a correction for context.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from tqdm.auto import tqdm

from hiernum.common.arrays import unit_rows
from hiernum.encoding.backends.backend import Backend
from hiernum.encoding.backends.static import VECTORS_FILE, segment_sums
from hiernum.routes.hids import TokenizedText

BAG_SIZE, ROUNDS = 6, 3
# Each principal component is divided by its variance to this power; 0.5 would be full whitening.
WHITENING = 0.35
# The share of its bags' mean residual that is added to a token's embedding.
CONTEXT_SHARE = 0.2
FILLER_WEIGHT = 0.5
# The norm of a concept's embedding, relative to that of the sum of its label's token embeddings.
CONCEPT_WEIGHT = 0.25
_RIDGE, _MIN_WEIGHT = 0.05, 0.02
_CHUNK = 2048


def write_vectors(model: Backend, folder: Path, progress: bool) -> None:
    """Distil the model, and write `tokens`, (vocabulary, width), and `concepts`, (concepts + 1, width)."""
    size, rng = model.fast_tokenizer.get_vocab_size(), np.random.default_rng(0)
    rounds = np.concatenate([rng.permutation(size) for _ in range(ROUNDS)])
    bags = np.resize(rounds, (-(-len(rounds) // BAG_SIZE), BAG_SIZE))
    labels = [concept.label for concept in model.tagger.ontology.values()]
    label_tokens = [one.ids[1:-1] for one in model.fast_tokenizer.encode_batch_fast(labels)]
    with tqdm(
        total=size + len(bags) + len(label_tokens), desc="Distilling", disable=not progress, delay=2
    ) as bar:
        token_vectors = _encode(model, [[token] for token in range(size)], bar)
        bag_vectors = _encode(model, bags.tolist(), bar)
        concepts = _encode(model, label_tokens, bar, tagged=True)

    centre = token_vectors.mean(axis=0)
    whitening = _weak_floor_whitening(token_vectors)
    directions = unit_rows((token_vectors - centre) @ whitening)
    tokens = _fit_tokens(directions, bags, unit_rows((bag_vectors - bag_vectors.mean(axis=0)) @ whitening))
    tokens[model.tables.fillers] *= FILLER_WEIGHT
    # Every text has the special tokens. Keep them tiny: they only give an empty text a direction.
    specials = model.fast_tokenizer.encode("").ids
    tokens[specials] = 1e-3 * directions[specials]

    counts = np.array(list(map(len, label_tokens)))
    label_sums = segment_sums(
        tokens, np.array([token for label in label_tokens for token in label], dtype=np.int64), counts
    )
    concepts = (
        CONCEPT_WEIGHT
        * np.linalg.norm(label_sums, axis=1, keepdims=True)
        * unit_rows((concepts - centre) @ whitening)
    )
    stored = {"tokens": tokens, "concepts": np.pad(concepts * model.routes.enrichment, ((1, 0), (0, 0)))}
    save_file({name: table.astype(np.float16) for name, table in stored.items()}, folder / VECTORS_FILE)


def _weak_floor_whitening(vectors: NDArray) -> NDArray[np.float32]:
    """Return a (width, width) PCA whitening matrix, with variances floored at a thousandth of the largest.

    `common.arrays.whitening` also floors them at their median, and so amplifies the smaller half of the
    components less. It does not centre either. Using it here would change every static export's vectors.
    """
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    return (axes / variances.clip(min=variances.max() * 1e-3) ** WHITENING).astype(np.float32)


def _encode(model: Backend, texts: Sequence[list[int]], bar: tqdm, *, tagged: bool = False) -> NDArray:
    """Encode lists of token ids, adding special tokens and the default prompt. Return (texts, width).

    If `tagged`, the n-th text is marked as a mention of the n-th concept.
    """
    *before, after = model.fast_tokenizer.encode(model.prompts[None]).ids
    max_tokens = model.max_length - len(before) - 1
    parts = []
    for start in range(0, len(texts), _CHUNK):
        cut = [tokens[:max_tokens] for tokens in texts[start : start + _CHUNK]]
        tokenized = [
            TokenizedText(
                [*before, *tokens, after], [0] * len(before) + [h_id * tagged] * len(tokens) + [0], []
            )
            for h_id, tokens in enumerate(cut, start + 1)
        ]
        parts.append(model.text_vectors(tokenized))
        bar.update(len(cut))
    return np.concatenate(parts)


def _fit_tokens(directions: NDArray, bags: NDArray, targets: NDArray) -> NDArray:
    """Return token embeddings, (vocabulary, width), whose sum over each bag points near its target.

    `directions` is (vocabulary, width), `bags` is (bags, BAG_SIZE) and `targets` is (bags, width). A ridge
    regression in each bag gives its tokens' coefficients, and a token's weight is their mean over its bags.
    """
    coefficients = np.empty(bags.shape)
    for start in range(0, len(bags), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        members = directions[bags[chunk]]
        gram = members @ members.mT + _RIDGE * np.eye(BAG_SIZE)
        coefficients[chunk] = np.linalg.solve(gram, members @ targets[chunk, :, None])[..., 0]
    coefficients /= np.abs(coefficients).mean(axis=1, keepdims=True)
    counts = np.bincount(bags.ravel())
    weights = (np.bincount(bags.ravel(), coefficients.ravel()) / counts).clip(min=_MIN_WEIGHT)
    tokens = (directions * weights[:, None]).astype(np.float32)

    # Add to each token a share of the mean residual of the bags that it is in.
    bag_sums = segment_sums(tokens, bags.ravel(), np.full(len(bags), BAG_SIZE))
    lengths = np.linalg.norm(bag_sums, axis=1)
    residuals = (
        targets * (lengths**2 / np.vecdot(bag_sums, targets).clip(min=0.2 * lengths))[:, None] - bag_sums
    )
    residual_sums = segment_sums(residuals, bags.ravel().argsort() // BAG_SIZE, counts)
    return tokens + CONTEXT_SHARE * residual_sums / counts[:, None].astype(np.float32)
