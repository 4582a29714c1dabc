"""Putting a new release of an ontology into a trained model, with no training."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hiernum.modeling import ontology_weights
from hiernum.modeling.model import HiernumModel
from hiernum.modeling.tokenizer import HiernumTokenizer
from hiernum.ontology import Ontology
from hiernum.routes.fixed_tables import ancestor_shares
from hiernum.tagging import Tagger

_ONTOLOGY_WEIGHTS = ("ancestry.", "hierarchic_embeddings.", "concept_channel.")


def update(
    old: HiernumModel, old_tokenizer: HiernumTokenizer, tagger: Tagger
) -> tuple[HiernumModel, HiernumTokenizer]:
    """Return a new model, on the CPU, and tokenizer for the tagger's ontology. Trained weights stay."""
    config = deepcopy(old.config)
    config.update(ontology_weights.settings_of(tagger.ontology))
    prompts = {"prompts": old_tokenizer.prompts, "default_prompt_name": old_tokenizer.default_prompt_name}
    tokenizer = HiernumTokenizer.from_base(old_tokenizer, tagger, **prompts)
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        model = type(old)(config)
        learnt = {
            name: value for name, value in old.state_dict().items() if not name.startswith(_ONTOLOGY_WEIGHTS)
        }
        model.load_state_dict(learnt, strict=False)
        old_rows = old.hierarchic_embeddings.weight[1:].float().cpu()
        ontology_weights.fill(
            model, tagger.ontology, _updated_embeddings(model, tokenizer, old_tokenizer.ontology, old_rows)
        )
    return model.eval(), tokenizer


def _updated_embeddings(
    model: HiernumModel, tokenizer: HiernumTokenizer, old: Ontology, old_rows: Tensor
) -> Tensor:
    """Return the new ontology's concept embeddings, of shape (concepts, embedding size).

    An existing concept keeps its row. A new one is initialised from its label and its ancestors.
    """
    ontology, table = tokenizer.ontology, model.hierarchic_embeddings
    rows = ontology_weights.label_vectors(model, tokenizer)
    if table.embedding_dim < rows.shape[1]:
        rows = rows @ model.hierarchic_projection.weight[:, rows.shape[1] :]

    sources = np.full(len(ontology), -1)
    for row, concept in enumerate(old.ids):
        # A concept whose id changed keeps its row too. If two old ids lead to it, the unchanged id wins.
        if (now := ontology.get(concept)) and (now.id == concept or sources[ontology.row(now.id)] < 0):
            sources[ontology.row(now.id)] = row
    kept = torch.from_numpy(sources >= 0)
    if table.summed:
        # The layer adds the ancestors itself, so a row encodes only a label. Reset it if the label changed.
        kept &= torch.tensor(
            [old[old.ids[s]].label == c.label for s, c in zip(sources, ontology.values(), strict=True)]
        )
    else:
        inherited = ancestor_shares(ontology) @ (old_rows[sources] * kept[:, None]).numpy()
        rows = functional.normalize(
            functional.normalize(rows) + functional.normalize(torch.from_numpy(inherited))
        )
        rows *= ontology_weights.embedding_length(model)
    return torch.where(kept[:, None], old_rows[sources], rows)
