"""From an ontology and a base model to a hiernum model that is useful before any training."""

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
from hiernum.tagging.vocabulary import FUNCTION_WORDS, NEGATIONS

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


def build(tagger: Tagger, base_name: StrPath, routes: Routes) -> tuple[HiernumModel, HiernumTokenizer]:
    """The same arguments give the same weights, whatever the state of the random generators."""
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(0)
        base = load_base(base_name)
        stock, fillers = base[0].model, _fillers(base.tokenizer)
        if (routes.embedding_size or 0) > (most := stock.config.hidden_size):
            raise HiernumError(
                f"embedding_size is {routes.embedding_size}, and can be at most the base's {most}."
            )
        model_class = MODELS[stock.config.model_type]
        settings = _base_settings(base, base_name) | ontology_weights.settings_of(tagger.ontology)
        model = model_class(
            model_class.config_class(**settings, routes=asdict(routes), filler_count=len(fillers))
        )
        model.load_state_dict(stock.state_dict(), strict=False)
        for own, dense in zip(list(model.text_pooling.dense)[::2], list(base)[2:], strict=True):
            own.load_state_dict(dense.linear.state_dict())
        model.coverage.fillers[:] = torch.tensor(fillers)

        prompts = {name: prompt for name, prompt in base.prompts.items() if prompt}
        positions = stock.config.max_position_embeddings - model.first_position
        tokenizer = HiernumTokenizer.from_base(
            base.tokenizer,
            tagger,
            model_max_length=min(base.max_seq_length, positions),
            prompts=prompts,
            default_prompt_name=base.default_prompt_name if base.default_prompt_name in prompts else None,
        )
        ontology_weights.fill(model, tagger.ontology, _first_rows(model, tokenizer))
    return model.eval(), tokenizer


def _base_settings(base: "SentenceTransformer", base_name: StrPath) -> dict[str, Any]:
    dropped = ("model_type", "architectures", "auto_map", "_name_or_path", "transformers_version")
    folder = user_path(base_name)
    return {name: value for name, value in base[0].model.config.to_dict().items() if name not in dropped} | {
        # A shared model should not show its maker's folders.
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


def _fillers(tokenizer: Any) -> list[int]:
    """The special tokens, punctuation and function words. Part of a letter decodes to U+FFFD, and is none."""
    texts = tokenizer.backend_tokenizer.decode_batch([[token] for token in range(len(tokenizer))])
    words = FUNCTION_WORDS | NEGATIONS
    return [
        token
        for token, text in enumerate(texts)
        if token != tokenizer.unk_token_id
        and (text.strip().lower() in words or not any(c.isalnum() or c == "\ufffd" for c in text))
    ]


def _first_rows(model: HiernumModel, tokenizer: HiernumTokenizer) -> Tensor:
    """Random for the paper's table. Otherwise the labels' vectors, on their main axes if it is narrower."""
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
