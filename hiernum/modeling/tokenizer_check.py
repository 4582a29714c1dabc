"""Checking that a tokenizer and a model belong together."""

import string

import numpy as np

from hiernum.errors import HiernumError
from hiernum.modeling.model import HiernumModel
from hiernum.modeling.tokenizer import HiernumTokenizer


def check_tokenizer(model: object, tokenizer: object) -> None:
    """Refuse a tokenizer whose H-ids or tokens mean something else to this model."""
    if not isinstance(model, HiernumModel) or not isinstance(tokenizer, HiernumTokenizer):
        raise HiernumError(
            f"Expected a hiernum model and its tokenizer, not {type(model).__name__} and "
            f"{type(tokenizer).__name__}. For a folder use Encoder.from_pretrained, and for a plain model "
            "Encoder.from_ontology."
        )
    ontology, config = tokenizer.ontology, model.config
    # An older configuration has no digest, so the ids and the ancestors are compared too.
    if not (
        config.concept_checksum == ontology.checksum
        and np.array_equal(model.ancestry.ancestors.cpu(), ontology.ancestry[1] + 1)
        and getattr(config, "ontology_digest", "") in ("", ontology.digest)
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
