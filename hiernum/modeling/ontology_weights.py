"""Initialising a model's added layers from an ontology."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hiernum.modeling.model import HiernumModel
from hiernum.modeling.tokenizer import HiernumTokenizer
from hiernum.ontology import Ontology
from hiernum.routes.fixed_tables import ancestor_shares, channel_directions

# An H-id embedding starts at this fraction of a token embedding's norm, so that it does not dominate.
ENRICHMENT_SCALE = 0.4


def settings_of(ontology: Ontology) -> dict[str, object]:
    """Return the fields of a model's configuration that describe its ontology."""
    return {
        "concept_count": len(ontology),
        "concept_checksum": ontology.checksum,
        "ontology_digest": ontology.digest,
        "ancestor_links": len(ontology.ancestry[1]),
    }


def label_vectors(model: HiernumModel, tokenizer: HiernumTokenizer) -> Tensor:
    """Return each label's mean token embedding, centred and normalised, of shape (concepts, hidden size)."""
    labels = [concept.label for concept in tokenizer.ontology.values()]
    backend, words = tokenizer.backend_tokenizer, model.get_input_embeddings().weight
    backend.no_padding()
    tokens = [encoding.ids for encoding in backend.encode_batch_fast(labels, add_special_tokens=False)]
    flat = torch.tensor([token for label in tokens for token in label], dtype=torch.long)
    offsets = torch.from_numpy(np.cumsum([0, *map(len, tokens[:-1])]))
    return functional.normalize(functional.embedding_bag(flat, words, offsets) - words.mean(dim=0))


def embedding_length(model: HiernumModel) -> Tensor:
    """Return the norm that an H-id embedding starts with."""
    return ENRICHMENT_SCALE * model.get_input_embeddings().weight.norm(dim=1).median()


def fill(model: HiernumModel, ontology: Ontology, rows: Tensor) -> None:
    """Set the H-id table to `rows` (concepts, size), and copy the ontology's fixed tables into the model."""
    shares = ancestor_shares(ontology)
    model.ancestry.offsets[1:] = torch.from_numpy(shares.indptr)
    model.ancestry.ancestors[:] = torch.from_numpy(shares.indices + 1)
    model.ancestry.shares[:] = torch.from_numpy(shares.data)
    table = model.hierarchic_embeddings
    table.weight[1:] = rows
    if table.summed:
        # Similar rows add up to a longer vector than unrelated ones, so all sums are scaled to one norm.
        lengths = torch.from_numpy(shares @ rows.numpy()).norm(dim=1).clamp(min=1e-3)
        table.scales[1:] = embedding_length(model) / lengths
    channel = model.concept_channel
    channel.slots[1:], channel.values[1:] = map(
        torch.from_numpy, channel_directions(ontology, shares, channel.size)
    )
