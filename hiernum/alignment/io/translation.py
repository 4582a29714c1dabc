"""Translating entities' main names, by a table or by a Hugging Face model whose output is cached on disk."""

import logging
import os
import sqlite3
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from hiernum.alignment.graphs import MAX_NAME, Graph
from hiernum.common.files import cache_folder, ending, user_path
from hiernum.errors import HiernumError
from hiernum.storage.hub import loading, locate
from hiernum.tables import read_pairs
from hiernum.tables.writing import ENDINGS
from hiernum.text.folding import fold_name

logger = logging.getLogger(__name__)

_BATCH = 64


def translate_names(graph: Graph, translator: Any, prompt: str = "") -> Graph:
    """Return the graph with the translation of each main name put before the entity's own names.

    `translator` is a table, a mapping, a model's id or folder, or None for no translation. A model gets
    `prompt` before each name.
    """
    if translator is None:
        return graph
    names = sorted({entity.names[0] for entity in graph.entities if entity.names})
    is_path = isinstance(translator, str | os.PathLike)
    if is_path and not user_path(translator).is_file() and ending(translator) not in ENDINGS:
        found = _by_model(names, os.fspath(translator), prompt)
    else:
        found = _by_table(names, translator)
    if not found:
        table = translator if is_path else "The table"
        raise HiernumError(
            f"{table} translates no name of {graph.name}, such as {names[:3]}. "
            "Put the names first and their translations second, and check the side."
        )
    logger.info("Translated %d of the %d names of %s.", len(found), len(names), graph.name)
    entities = [
        replace(entity, names=[found[entity.names[0]], *entity.names])
        if entity.names and entity.names[0] in found
        else entity
        for entity in graph.entities
    ]
    return replace(graph, entities=entities)


def _by_table(names: list[str], table: Any) -> dict[str, str]:
    # A header of unknown names is harmless as a row: it translates a name that no entity has.
    pairs = read_pairs(
        list(table.items()) if isinstance(table, Mapping) else table, scores=False, header=False
    )
    rows = sorted(zip(pairs.first, pairs.second, strict=True), reverse=True)
    known = {
        fold_name(name.replace("_", " ")): translation for name, translation in rows if translation.strip()
    }
    return {name: known[key] for name in names if (key := fold_name(name.replace("_", " "))) in known}


def _by_model(names: list[str], model: str, prompt: str) -> dict[str, str]:
    """Translate names with a model, running it only on those that the cache lacks."""
    folder = user_path(model)
    # A local model may be trained further, so the cache key includes its files' sizes and times.
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.glob("*"))
    key = repr((str(folder.resolve()) if files else model, files, prompt))
    path = cache_folder() / "translations.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS said (model, name, translation, PRIMARY KEY (model, name))"
            )
            known = dict(cache.execute("SELECT name, translation FROM said WHERE model = ?", [key]))
            missing = sorted((name for name in names if name not in known), key=len)
            for batch in _generate(missing, model, prompt) if missing else ():
                with cache:
                    cache.executemany(
                        "REPLACE INTO said VALUES (?, ?, ?)", [(key, *row) for row in batch.items()]
                    )
                known |= batch
    except (sqlite3.Error, OSError) as error:
        raise HiernumError(
            f"Cannot keep translations in {path}: {error}. Delete it, or set HIERNUM_CACHE to another folder."
        ) from error
    return {name: known[name] for name in names if known[name]}


def _generate(names: list[str], model: str, prompt: str) -> Iterator[dict[str, str]]:
    """Yield the translations of each batch of names, by greedy decoding."""
    import torch
    from tqdm import tqdm
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    with loading(place := locate(model)), warnings.catch_warnings():
        # Marian's tokenizer asks for a normaliser that it never calls.
        warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
        tokenizer = AutoTokenizer.from_pretrained(place)
        network = AutoModelForSeq2SeqLM.from_pretrained(place)
    network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    for start in tqdm(range(0, len(names), _BATCH), "Translating", disable=None):
        batch = names[start : start + _BATCH]
        texts = [f"{prompt.strip()} {name[:MAX_NAME]}".strip() for name in batch]
        inputs = tokenizer(texts, padding=True, return_token_type_ids=False, return_tensors="pt").to(
            network.device
        )
        limit = 2 * inputs["input_ids"].shape[1] + 8
        tokens = network.generate(**inputs, max_length=limit, num_beams=1, do_sample=False)
        yield dict(
            zip(batch, map(str.strip, tokenizer.batch_decode(tokens, skip_special_tokens=True)), strict=True)
        )
