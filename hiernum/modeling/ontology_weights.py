"""Filling a model's added layers from an ontology. Nothing here is learnt."""

import hashlib
import string

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from hiernum.errors import HiernumError
from hiernum.modeling.layers import SLOTS, ConceptChannel
from hiernum.modeling.model import HiernumModel
from hiernum.modeling.tokenizer import HiernumTokenizer
from hiernum.ontology import Ontology
from hiernum.ontology.digest import ontology_digest

# An H-id embedding starts at this fraction of a token's length: it should colour a word, not drown it.
ENRICHMENT_SCALE = 0.4
# Even the top concept, which tells nothing, needs a vector for the texts that mention nothing else.
LEAST_INFORMATION = 0.1
# Of a channel with more concepts than places, this share goes to the ancestors that the most concepts have.
OWN_PLACES = 1 / 8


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
    _fill_channel(model.concept_channel, ontology, shares)


def ancestor_shares(ontology: Ontology) -> sparse.csr_array:
    """(concepts, concepts) with unit rows, in proportion to each ancestor's information content."""
    offsets, rows, _ = ontology.ancestry
    weights = np.maximum(ontology.information, LEAST_INFORMATION)[rows]
    lengths = np.sqrt(np.add.reduceat(weights**2, offsets[:-1]))
    shares = (weights / np.repeat(lengths, np.diff(offsets))).astype(np.float32)
    return sparse.csr_array((shares, rows, offsets), shape=(len(ontology), len(ontology)), copy=True)


def _fill_channel(channel: ConceptChannel, ontology: Ontology, shares: sparse.csr_array) -> None:
    """Directions that are orthogonal if the channel has the room, and otherwise nearly so."""
    used = (shares * shares).sum(axis=0)
    owners = np.arange(len(used))
    if channel.size < len(used):
        # A concept that is no other's ancestor is used once, and has no claim to a place of its own.
        owners = np.argsort(-used, kind="stable")[: min(int(OWN_PLACES * channel.size), (used > 1.001).sum())]
        digests = b"".join(hashlib.shake_128(concept.encode()).digest(4 * SLOTS) for concept in ontology.ids)
        hashes = torch.from_numpy(np.frombuffer(digests, "<u4").astype(np.int64)).view(-1, SLOTS)
        channel.slots[1:] = len(owners) + (hashes >> 1) % (channel.size - len(owners))
        channel.values[1:] = (2 * (hashes & 1) - 1) / SLOTS**0.5
    channel.slots[owners + 1] = torch.arange(len(owners), dtype=torch.int32)[:, None]
    channel.values[owners + 1] = 1 / SLOTS
