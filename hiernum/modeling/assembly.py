"""Building a hiernum model from an ontology and a base model. It is usable before any training."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiernum.common.files import StrPath, user_path
from hiernum.errors import HiernumError
from hiernum.modeling import ontology_weights
from hiernum.modeling.base_model import load_base
from hiernum.modeling.model import MODELS, HiernumModel
from hiernum.modeling.tokenizer import HiernumTokenizer
from hiernum.routes.settings import Routes
from hiernum.tagging import Tagger
from hiernum.text.languages import FUNCTION_WORDS, NEGATIONS

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


def build(tagger: Tagger, base_name: StrPath, routes: Routes) -> tuple[HiernumModel, HiernumTokenizer]:
    """Build a model and its tokenizer. The weights are deterministic, whatever the global random state."""
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(0)
        base = load_base(base_name)
        encoder, fillers = base[0].model, _filler_ids(base.tokenizer)
        if (routes.embedding_size or 0) > (hidden_size := encoder.config.hidden_size):
            raise HiernumError(
                f"embedding_size is {routes.embedding_size}, and can be at most the base's {hidden_size}."
            )
        model_class = MODELS[encoder.config.model_type]
        settings = _base_settings(base, base_name) | ontology_weights.settings_of(tagger.ontology)
        model = model_class(
            model_class.config_class(**settings, routes=asdict(routes), filler_count=len(fillers))
        )
        model.load_state_dict(encoder.state_dict(), strict=False)
        for own, dense in zip(list(model.text_pooling.dense)[::2], list(base)[2:], strict=True):
            own.load_state_dict(dense.linear.state_dict())
        model.coverage.fillers[:] = torch.tensor(fillers)

        prompts = {name: prompt for name, prompt in base.prompts.items() if prompt}
        positions = encoder.config.max_position_embeddings - model.first_position
        tokenizer = HiernumTokenizer.from_base(
            base.tokenizer,
            tagger,
            model_max_length=min(base.max_seq_length, positions),
            prompts=prompts,
            default_prompt_name=base.default_prompt_name if base.default_prompt_name in prompts else None,
        )
        ontology_weights.fill(model, tagger.ontology, _initial_embeddings(model, tokenizer))
    return model.eval(), tokenizer


def _base_settings(base: "SentenceTransformer", base_name: StrPath) -> dict[str, Any]:
    """Return the configuration fields that come from the base: its own, its pooling and its dense layers."""
    dropped = ("model_type", "architectures", "auto_map", "_name_or_path", "transformers_version")
    folder = user_path(base_name)
    return {name: value for name, value in base[0].model.config.to_dict().items() if name not in dropped} | {
        # Store no local path, since models get shared.
        "base_name": folder.resolve().name if folder.is_dir() else str(base_name),
        "pooling": base[1].pooling_mode,
        "dense_layers": [
            {
                "size": dense.linear.out_features,
                "bias": dense.linear.bias is not None,
                "tanh": isinstance(dense.activation_function, nn.Tanh),
            }
            for dense in list(base)[2:]
        ],
    }


def _filler_ids(tokenizer: Any) -> list[int]:
    """Return the ids of special tokens, punctuation and function words, which coverage ignores.

    A token that holds part of a character's bytes decodes to U+FFFD, and is not a filler.
    """
    texts = tokenizer.backend_tokenizer.decode_batch([[token] for token in range(len(tokenizer))])
    words = FUNCTION_WORDS | NEGATIONS
    return [
        token
        for token, text in enumerate(texts)
        if token != tokenizer.unk_token_id
        and (text.strip().lower() in words or not any(c.isalnum() or c == "\ufffd" for c in text))
    ]


def _initial_embeddings(model: HiernumModel, tokenizer: HiernumTokenizer) -> Tensor:
    """Return the initial concept embeddings, of shape (concepts, embedding size).

    The paper's flat table starts random. A table that is summed over ancestors starts from the labels'
    vectors. If it is narrower than the base, they are projected onto their principal axes, and those axes are
    written into the model's projection layer.
    """
    table, width = model.hierarchic_embeddings, model.config.hidden_size
    if not table.summed:
        return ontology_weights.embedding_length(model) * functional.normalize(
            torch.randn_like(table.weight[1:])
        )
    vectors = ontology_weights.label_vectors(model, tokenizer)
    if table.embedding_dim == width:
        return vectors
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -table.embedding_dim :]
    model.hierarchic_projection.weight[:, width:] = axes
    return vectors @ axes
