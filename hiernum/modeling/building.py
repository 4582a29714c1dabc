"""From an ontology and a base model to a hiernum model that is useful before any training."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.modeling.base import load_base
from hiernum.modeling.config import HiernumConfig
from hiernum.modeling.model import MODELS, HiernumModel
from hiernum.modeling.tokenizer import HiernumTokenizer
from hiernum.ontology import Ontology
from hiernum.routes import Routes
from hiernum.tagging import Tagger

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

# An H-id embedding starts at this fraction of a token's length: it should colour a word, not drown it.
ENRICHMENT_SCALE = 0.4
# Even the top concept, which tells nothing, needs a vector for the texts that mention nothing else.
LEAST_INFORMATION = 0.1


def build(tagger: Tagger, base_name: StrPath, routes: Routes) -> tuple[HiernumModel, HiernumTokenizer]:
    """The same arguments give the same weights, whatever the state of the random generators."""
    ontology = tagger.ontology
    shares = ancestor_shares(ontology)
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(0)
        base = load_base(base_name)
        stock = base[0].model
        model_class = MODELS[stock.config.model_type]
        model = model_class(_config(model_class, base, base_name, ontology, routes, shares.nnz))
        model.load_state_dict(stock.state_dict(), strict=False)
        for own, dense in zip(list(model.text_pooling.dense)[::2], list(base)[2:], strict=True):
            own.load_state_dict(dense.linear.state_dict())

        # These models count positions from just after the padding token's id.
        unusable = stock.embeddings.padding_idx + 1 if model.positions_skip_padding else 0
        tokenizer = HiernumTokenizer.from_base(
            base.tokenizer,
            tagger,
            model_max_length=min(base.max_seq_length, stock.config.max_position_embeddings - unusable),
            prompts={name: prompt for name, prompt in base.prompts.items() if prompt},
            default_prompt_name=base.default_prompt_name
            if base.prompts.get(base.default_prompt_name)
            else None,
        )
        _start_enrichment(model, tokenizer, shares)
        model.concept_channel.weight[1:] = _channel_vectors(shares, model.config.channel_size)
    return model.eval(), tokenizer


def checksum(ontology: Ontology) -> str:
    return hashlib.sha256("\n".join(ontology.ids).encode()).hexdigest()[:16]


def ancestor_shares(ontology: Ontology) -> sparse.csr_array:
    """(concepts, concepts) with unit rows: how much each ancestor, the concept among them, says about it."""
    offsets, rows, _ = ontology.ancestry
    weights = np.maximum(ontology.information, LEAST_INFORMATION)[rows]
    lengths = np.sqrt(np.add.reduceat(weights**2, offsets[:-1]))
    shares = (weights / np.repeat(lengths, np.diff(offsets))).astype(np.float32)
    return sparse.csr_array((shares, rows, offsets), shape=(len(ontology), len(ontology)), copy=True)


def _config(
    model_class: type[HiernumModel],
    base: "SentenceTransformer",
    base_name: StrPath,
    ontology: Ontology,
    routes: Routes,
    links: int,
) -> HiernumConfig:
    stock = base[0].model.config
    if (routes.embedding_size or 0) > stock.hidden_size:
        raise HiernumError(
            f"embedding_size is {routes.embedding_size}, and can be at most the base's {stock.hidden_size}."
        )
    dropped = ("model_type", "architectures", "auto_map", "_name_or_path", "transformers_version")
    folder = Path(base_name).expanduser()
    return model_class.config_class(
        **{name: value for name, value in stock.to_dict().items() if name not in dropped},
        # A shared model should not show its maker's folders.
        base_name=folder.resolve().name if folder.is_dir() else str(base_name),
        concept_count=len(ontology),
        concept_checksum=checksum(ontology),
        ancestor_links=links if routes.table == "ancestors" else 0,
        routes=asdict(routes),
        pooling=base[1].pooling_mode,
        dense_layers=[
            {
                "size": dense.linear.out_features,
                "bias": dense.linear.bias is not None,
                "tanh": isinstance(dense.activation_function, nn.Tanh),
            }
            for dense in list(base)[2:]
        ],
    )


def _start_enrichment(model: HiernumModel, tokenizer: HiernumTokenizer, shares: sparse.csr_array) -> None:
    table = model.hierarchic_embeddings
    words = model.get_input_embeddings().weight
    length = ENRICHMENT_SCALE * words.norm(dim=1).median()
    if not table.links:
        table.weight[1:] = length * functional.normalize(torch.randn_like(table.weight[1:]))
        return

    vectors = _label_vectors(tokenizer, words)
    if table.embedding_dim < words.shape[1]:
        axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -table.embedding_dim :]
        model.hierarchic_projection.weight[:, words.shape[1] :] = axes
        vectors = vectors @ axes
    table.weight[1:] = vectors
    # Related labels add up to more than unrelated ones, so each sum is brought to the same length.
    lengths = np.linalg.norm(shares @ vectors.numpy(), axis=1).clip(min=1e-3)
    table.offsets[1:] = torch.from_numpy(shares.indptr)
    table.ancestors[:] = torch.from_numpy(shares.indices + 1)
    table.shares[:] = length * torch.from_numpy(shares.data / np.repeat(lengths, np.diff(shares.indptr)))


def _label_vectors(tokenizer: HiernumTokenizer, words: Tensor) -> Tensor:
    """Each label's mean token embedding, less what all tokens share, at unit length."""
    labels = [concept.label for concept in tokenizer.ontology.values()]
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    tokens = [encoding.ids for encoding in backend.encode_batch_fast(labels, add_special_tokens=False)]
    flat = torch.tensor([token for label in tokens for token in label], dtype=torch.long)
    offsets = torch.from_numpy(np.cumsum([0, *map(len, tokens[:-1])]))
    return functional.normalize(functional.embedding_bag(flat, words, offsets) - words.mean(dim=0))


def _channel_vectors(shares: sparse.csr_array, size: int) -> Tensor:
    """Unit vectors whose dot products are those of the rows of `shares`: exactly, if `size` has the room."""
    if size == shares.shape[1]:
        return torch.from_numpy(shares.toarray())
    directions = np.random.default_rng(0).standard_normal((shares.shape[1], size), dtype=np.float32)
    return functional.normalize(torch.from_numpy(shares @ directions))
