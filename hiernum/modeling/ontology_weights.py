"""Filling a model's added layers from an ontology. Nothing here is learnt."""

import string

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hiernum.errors import HiernumError
from hiernum.modeling.model import HiernumModel
from hiernum.modeling.tokenizer import HiernumTokenizer
from hiernum.ontology import Ontology
from hiernum.ontology.digest import ontology_digest
from hiernum.routes.fixed_tables import ancestor_shares, channel_directions

# An H-id embedding starts at this fraction of a token's length: it should colour a word, not drown it.
ENRICHMENT_SCALE = 0.4


def settings_of(ontology: Ontology) -> dict[str, object]:
    """The fields of a model's configuration that describe its ontology."""
    return {
        "concept_count": len(ontology),
        "concept_checksum": ontology.checksum,
        "ontology_digest": ontology_digest(ontology),
        "ancestor_links": len(ontology.ancestry[1]),
    }


def check_tokenizer(model: object, tokenizer: object) -> None:
    """Refuse a tokenizer whose H-ids or tokens mean something else to this model."""
    if not isinstance(model, HiernumModel) or not isinstance(tokenizer, HiernumTokenizer):
        raise HiernumError(
            f"Expected a hiernum model and its tokenizer, not {type(model).__name__} and "
            f"{type(tokenizer).__name__}. For a folder use Encoder.from_pretrained, and for a plain model "
            "Encoder.from_ontology."
        )
    ontology, config = tokenizer.ontology, model.config
    # A configuration may have no digest. The ids and the ancestors then have to tell.
    if not (
        config.concept_checksum == ontology.checksum
        and np.array_equal(model.ancestry.ancestors.cpu(), ontology.ancestry[1] + 1)
        and getattr(config, "ontology_digest", "") in ("", ontology_digest(ontology))
    ):
        raise HiernumError(
            f"The tokenizer's ontology, {ontology.name}, is not the one that the model was made for. Load "
            "both from one folder or, for a new release of the ontology, use Encoder.with_ontology."
        )
    # The fillers are token ids, so they also tell one vocabulary from another.
    fillers = {*model.coverage.fillers.tolist(), tokenizer.unk_token_id}
    probe = set(tokenizer.fast_tokenizer.encode(" ".join(string.punctuation)).ids)
    if len(tokenizer) > model.get_input_embeddings().num_embeddings or not probe <= fillers:
        raise HiernumError(
            f"The tokenizer does not have the vocabulary of {config.base_name}. Load it from the model's "
            "folder or, if you added tokens, call the model's resize_token_embeddings."
        )


def label_vectors(model: HiernumModel, tokenizer: HiernumTokenizer) -> Tensor:
    """Each label's mean token embedding, less what all tokens share, at unit length."""
    labels = [concept.label for concept in tokenizer.ontology.values()]
    backend, words = tokenizer.backend_tokenizer, model.get_input_embeddings().weight
    backend.no_padding()
    tokens = [encoding.ids for encoding in backend.encode_batch_fast(labels, add_special_tokens=False)]
    flat = torch.tensor([token for label in tokens for token in label], dtype=torch.long)
    offsets = torch.from_numpy(np.cumsum([0, *map(len, tokens[:-1])]))
    return functional.normalize(functional.embedding_bag(flat, words, offsets) - words.mean(dim=0))


def embedding_length(model: HiernumModel) -> Tensor:
    return ENRICHMENT_SCALE * model.get_input_embeddings().weight.norm(dim=1).median()


def fill(model: HiernumModel, ontology: Ontology, rows: Tensor) -> None:
    """Set the H-id table to `rows`, and the ancestry and the channel to the ontology's."""
    shares = ancestor_shares(ontology)
    model.ancestry.offsets[1:] = torch.from_numpy(shares.indptr)
    model.ancestry.ancestors[:] = torch.from_numpy(shares.indices + 1)
    model.ancestry.shares[:] = torch.from_numpy(shares.data)
    table = model.hierarchic_embeddings
    table.weight[1:] = rows
    if table.summed:
        # Related labels add up to more than unrelated ones, so each sum is brought to the same length.
        lengths = torch.from_numpy(shares @ rows.numpy()).norm(dim=1).clamp(min=1e-3)
        table.scales[1:] = embedding_length(model) / lengths
    channel = model.concept_channel
    channel.slots[1:], channel.values[1:] = map(
        torch.from_numpy, channel_directions(ontology, shares, channel.size)
    )
