"""A vector for each token and each concept, whose sums stand in for a model's text vectors.

It takes no data. The model reads each token alone, which gives the token's direction, and then random bags of
tokens, which show how much each counts among others and how company changes it.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from tqdm.auto import tqdm

from hiernum.common.arrays import unit_rows
from hiernum.encoding.backends.backend import Backend
from hiernum.encoding.backends.static import VECTORS_FILE, sums
from hiernum.routes.hids import TokenizedText

BAG_SIZE, ROUNDS = 6, 3
# Each main axis is divided by its variance to this power; 0.5 would make them all equal.
WHITENING = 0.35
COMPANY_SHARE = 0.2
FILLER_WEIGHT = 0.5
# Of a concept's vector, against the sum of its label's tokens.
CONCEPT_WEIGHT = 0.25
_RIDGE, _LEAST_WEIGHT = 0.05, 0.02
_CHUNK = 2048


def write_vectors(model: Backend, folder: Path, progress: bool) -> None:
    size, rng = model.fast_tokenizer.get_vocab_size(), np.random.default_rng(0)
    rounds = np.concatenate([rng.permutation(size) for _ in range(ROUNDS)])
    bags = np.resize(rounds, (-(-len(rounds) // BAG_SIZE), BAG_SIZE))
    labels = [concept.label for concept in model.tagger.ontology.values()]
    spelt = [one.ids[1:-1] for one in model.fast_tokenizer.encode_batch_fast(labels)]
    with tqdm(total=size + len(bags) + len(spelt), desc="Distilling", disable=not progress, delay=2) as bar:
        alone = _vectors(model, [[token] for token in range(size)], bar)
        together = _vectors(model, bags.tolist(), bar)
        concepts = _vectors(model, spelt, bar, tagged=True)

    centre = alone.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(alone.T))
    whitening = (axes / variances.clip(min=variances.max() * 1e-3) ** WHITENING).astype(np.float32)
    directions = unit_rows((alone - centre) @ whitening)
    tokens = _weighted(directions, bags, unit_rows((together - together.mean(axis=0)) @ whitening))
    tokens[model.tables.fillers] *= FILLER_WEIGHT
    # Every text has these, so they give an empty one its direction and must not tell in any other.
    specials = model.fast_tokenizer.encode("").ids
    tokens[specials] = 1e-3 * directions[specials]

    counts = np.array(list(map(len, spelt)))
    written = sums(tokens, np.array([token for label in spelt for token in label], dtype=np.int64), counts)
    concepts = (
        CONCEPT_WEIGHT
        * np.linalg.norm(written, axis=1, keepdims=True)
        * unit_rows((concepts - centre) @ whitening)
    )
    stored = {"tokens": tokens, "concepts": np.pad(concepts * model.routes.enrichment, ((1, 0), (0, 0)))}
    save_file({name: table.astype(np.float16) for name, table in stored.items()}, folder / VECTORS_FILE)


def _vectors(model: Backend, texts: Sequence[list[int]], bar: tqdm, *, tagged: bool = False) -> NDArray:
    """Of texts given as bare tokens. If `tagged`, the n-th is a mention of the n-th concept."""
    *before, after = model.fast_tokenizer.encode(model.prompts[None]).ids
    room = model.max_length - len(before) - 1
    parts = []
    for start in range(0, len(texts), _CHUNK):
        cut = [tokens[:room] for tokens in texts[start : start + _CHUNK]]
        readings = [
            TokenizedText(
                [*before, *tokens, after], [0] * len(before) + [h_id * tagged] * len(tokens) + [0], []
            )
            for h_id, tokens in enumerate(cut, start + 1)
        ]
        parts.append(model.text_vectors(readings))
        bar.update(len(cut))
    return np.concatenate(parts)


def _weighted(directions: NDArray, bags: NDArray, wanted: NDArray) -> NDArray:
    """Tokens' vectors whose sums over the bags come near the directions `wanted`."""
    shares = np.empty(bags.shape)
    for start in range(0, len(bags), _CHUNK):
        some = slice(start, start + _CHUNK)
        members = directions[bags[some]]
        overlaps = members @ members.mT + _RIDGE * np.eye(BAG_SIZE)
        shares[some] = np.linalg.solve(overlaps, members @ wanted[some, :, None])[..., 0]
    shares /= np.abs(shares).mean(axis=1, keepdims=True)
    counts = np.bincount(bags.ravel())
    weights = (np.bincount(bags.ravel(), shares.ravel()) / counts).clip(min=_LEAST_WEIGHT)
    tokens = (directions * weights[:, None]).astype(np.float32)

    # What a bag's sum lacks of the model's vector is shared out among its tokens.
    got = sums(tokens, bags.ravel(), np.full(len(bags), BAG_SIZE))
    lengths = np.linalg.norm(got, axis=1)
    lacking = wanted * (lengths**2 / np.vecdot(got, wanted).clip(min=0.2 * lengths))[:, None] - got
    return tokens + COMPANY_SHARE * sums(lacking, bags.ravel().argsort() // BAG_SIZE, counts) / counts[
        :, None
    ].astype(np.float32)
