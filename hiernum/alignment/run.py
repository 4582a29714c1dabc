"""The `align` function: read two graphs, run an aligner, and keep its confident, consistent matches."""

import logging
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from hiernum.alignment import sparse
from hiernum.alignment.aligner import Aligner
from hiernum.alignment.ancestry import inverting_matches
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.graphs import Graph, are_ontologies
from hiernum.alignment.io.folders import read_folder
from hiernum.alignment.io.graph_reader import read_graph
from hiernum.alignment.io.links import read_seeds
from hiernum.alignment.io.translation import translate_names
from hiernum.alignment.matches import Alignment
from hiernum.alignment.seu.matcher import Seu
from hiernum.alignment.seu.weights import Weights
from hiernum.common.checks import check_ordered
from hiernum.common.columns import ontology_columns, split_columns
from hiernum.common.files import using_encoding, using_header
from hiernum.errors import HiernumError
from hiernum.sources import VectorSource, as_source
from hiernum.sources.loading import may_be_table
from hiernum.tables import read_pairs

logger = logging.getLogger(__name__)

METHODS = "seu", "rdgcn", "multike"
CHARACTERS = "characters"


def align(
    left: Any,
    right: Any = None,
    *,
    names: Any = CHARACTERS,
    method: str = "seu",
    seeds: Any = None,
    threshold: float = 0.5,
    kind: str | None = None,
    translate_left: Any = None,
    translate_right: Any = None,
    translation_prompt: str = "",
    columns: Any = None,
    left_columns: Any = None,
    right_columns: Any = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Alignment:
    """Match the entities of two ontologies or knowledge graphs one to one.

    Args:
        left: Anything that `Ontology.load` takes, an `Ontology`, or an RDF knowledge graph. Without `right`,
            a folder in the layout of DBP15K or OpenEA.
        right: The other ontology or graph.
        names: How names are compared: "characters" (n-grams), any source of vectors that `as_source` takes,
            or a list of these, whose similarities are averaged.
        method: "seu", or "rdgcn" or "multike", which need seeds.
        seeds: Known links: pairs of ids, or a file with a table, SSSOM, the OAEI format or RDF.
        threshold: A match needs a greater confidence than this, from 0 to below 1.
        kind: Read RDF as an "ontology" or as a "graph". By default its content decides.
        translate_left: Translates the left names: a Hugging Face translation model, or a table or mapping
            from names to translations.
        translate_right: The same for the right names.
        translation_prompt: Text to put before each name, for a model such as T5.
        columns: The columns of each side that is a table, as for `Ontology.load`, and "A,B" for a table of
            translations.
        left_columns: The columns of the left table, where the two sides differ.
        right_columns: The columns of the right table.
        header: Whether a table's first row is a header, where its names do not show that.
        encoding: The encoding of files that are not UTF-8. By default it is detected.

    Returns:
        The matches, the most confident first. The seeds are among them, with confidence 1.
    """
    if method not in METHODS:
        raise HiernumError(f"There is no method {method!r}. Choose one of {', '.join(METHODS)}.")
    if not 0 <= threshold < 1:
        raise HiernumError(f"The threshold is a confidence from 0 to below 1, not {threshold}.")
    if method != "seu" and seeds is None:
        raise HiernumError(
            f"The method {method} learns from known links. Give seeds, or use the default, seu."
        )
    with using_encoding(encoding), using_header(header):
        a, b = read_graphs(left, right, kind, columns, left_columns, right_columns)
        known = np.empty((0, 2), np.int64) if seeds is None else read_seeds(seeds, a, b)
        by_characters, sources = _name_sources(names, split_columns(columns)[1])
        a, b = (
            translate_names(a, _translator(translate_left, columns), translation_prompt),
            translate_names(b, _translator(translate_right, columns), translation_prompt),
        )
    logger.info("Aligning %s (%s entities) with %s (%s).", a.name, f"{len(a):,}", b.name, f"{len(b):,}")
    entity_names = EntityNames(a, b, by_characters, sources)
    aligner = _make_aligner(method, a, b, entity_names, known)
    pairs, probabilities = aligner.solve()
    # Rounding keeps floating-point noise from breaking a tie, such as one at 0.5.
    probabilities = probabilities.round(4)
    kept = sparse.mutual_best(pairs, probabilities) & (probabilities > threshold)
    pairs, probabilities = (
        np.concatenate([known, pairs[kept]]),
        np.r_[np.ones(len(known)), probabilities[kept]],
    )
    kept = ~inverting_matches(pairs, probabilities, a, b)
    kept[: len(known)] = True
    given = [left, right, seeds, translate_left, translate_right, *_as_list(names)]
    inputs = [one for one in given if isinstance(one, str | os.PathLike)]
    return Alignment(a, b, pairs[kept], probabilities[kept], known, method, aligner, entity_names, inputs)


def read_graphs(
    left: Any,
    right: Any,
    kind: str | None,
    columns: Any = None,
    left_columns: Any = None,
    right_columns: Any = None,
) -> tuple[Graph, Graph]:
    """Read two inputs, or one benchmark folder if `right` is None. The arguments are those of `align`."""
    if right is None:
        return read_folder(left)
    shared = split_columns(columns)[1]
    a, b = (
        read_graph(side, kind, ontology_columns(own) or (shared if may_be_table(side) else None))
        for side, own in ((left, left_columns), (right, right_columns))
    )
    return a, b


def _translator(given: Any, columns: Any) -> Any:
    """Read a table of translations by its named columns. Anything else is passed on as it is."""
    named = split_columns(columns)[0]
    return read_pairs(given, scores=False, columns=named) if named and may_be_table(given) else given


def _as_list(names: Any) -> list[Any]:
    check_ordered(names=names)
    return list(names) if isinstance(names, list | tuple) else [names]


def _name_sources(names: Any, columns: Any) -> tuple[bool, Sequence[VectorSource]]:
    """Return whether `names` asks for character n-grams, and the sources of vectors that it lists."""
    given = _as_list(names)
    if not given:
        raise HiernumError(f"Names need something to compare them: {CHARACTERS!r}, word vectors or a model.")
    others = [one for one in given if not (isinstance(one, str) and one == CHARACTERS)]
    sources = []
    for source in (as_source(one, columns=columns) for one in others):
        if not isinstance(source, VectorSource):
            raise HiernumError(
                f"{source.name} has no vectors for names. Give word vectors, a model or {CHARACTERS!r}."
            )
        sources.append(source)
    return len(others) < len(given), sources


def _make_aligner(method: str, left: Graph, right: Graph, names: EntityNames, seeds: ndarray) -> Aligner:
    if method == "seu":
        kind = "ontology" if are_ontologies(left, right) else "graph"
        return Seu(left, right, names, seeds, Weights.fitted(kind))
    from hiernum.alignment.baselines.embedding_aligner import EmbeddingAligner
    from hiernum.alignment.baselines.multike import MultiKe
    from hiernum.alignment.baselines.rdgcn import Rdgcn

    return EmbeddingAligner(Rdgcn if method == "rdgcn" else MultiKe, left, right, names, seeds)
