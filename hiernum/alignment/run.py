"""`align`."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from hiernum.alignment import sparse
from hiernum.alignment.aligner import Aligner
from hiernum.alignment.folders import read_folder
from hiernum.alignment.graphs import Graph, are_ontologies
from hiernum.alignment.links import read_seeds
from hiernum.alignment.names import Names
from hiernum.alignment.reading import read_graph
from hiernum.alignment.results import Alignment
from hiernum.alignment.seu import Seu
from hiernum.alignment.translation import translated
from hiernum.alignment.weights import Weights
from hiernum.errors import HiernumError
from hiernum.sources import VectorSource, as_source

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
) -> Alignment:
    """Match two ontologies or knowledge graphs one to one.

    Args:
        left: Anything that `Ontology.load` takes, an `Ontology`, or RDF that describes things. Alone, a
            folder in the layout of DBP15K or OpenEA.
        names: What compares names: "characters", anything with vectors that `as_source` takes, or a list.
        method: "seu", or "rdgcn" or "multike", which need seeds.
        seeds: Links that are known: a file of links, SSSOM or the OAEI format, or pairs of ids.
        threshold: A match needs a greater confidence than this.
        kind: "ontology" or "graph", for RDF that should not be told by its content.
        translate_left: A Hugging Face translation model, or a table or mapping from names to translations.
        translation_prompt: Put before each name, for a model such as T5.

    """
    if method not in METHODS:
        raise HiernumError(f"There is no method {method!r}. Choose one of {', '.join(METHODS)}.")
    if not 0 <= threshold < 1:
        raise HiernumError(f"The threshold is a confidence from 0 to below 1, not {threshold}.")
    if method != "seu" and seeds is None:
        raise HiernumError(
            f"The method {method} learns from known links. Give seeds, or use the default, seu."
        )
    a, b = read_graphs(left, right, kind)
    known = np.empty((0, 2), np.int64) if seeds is None else read_seeds(seeds, a, b)
    by_characters, sources = _sources(names)
    a, b = (
        translated(a, translate_left, translation_prompt),
        translated(b, translate_right, translation_prompt),
    )
    logger.info("Aligning %s (%s entities) with %s (%s).", a.name, f"{len(a):,}", b.name, f"{len(b):,}")
    compared = Names(a, b, by_characters, sources)
    aligner = _aligner(method, a, b, compared, known)
    pairs, chances = aligner.solve()
    # Rounded, so that neither the last digits nor a tie at one half decide.
    chances = chances.round(4)
    kept = sparse.mutual_best(pairs, chances) & (chances > threshold)
    pairs, chances = np.concatenate([known, pairs[kept]]), np.r_[np.ones(len(known)), chances[kept]]
    kept = ~inverting(pairs, chances, a, b)
    kept[: len(known)] = True
    return Alignment(a, b, pairs[kept], chances[kept], known, method, aligner, compared)


def read_graphs(left: Any, right: Any, kind: str | None) -> tuple[Graph, Graph]:
    return read_folder(left) if right is None else (read_graph(left, kind), read_graph(right, kind))


def inverting(pairs: ndarray, chances: ndarray, left: Graph, right: Graph) -> ndarray:
    """Marks matches to drop, so that no concept is above another on one side and below it on the other.

    Of two that clash, the one goes whose opponents have the more confidence in sum; in a tie, both.
    """
    dropped = np.zeros(len(pairs), bool)
    if left.ancestors is None or right.ancestors is None:
        return dropped
    a, b = pairs.T
    clashes = left.ancestors[a][:, a].multiply(right.ancestors[b][:, b].T)
    clashes = sparse.ordered(clashes + clashes.T)
    while (against := clashes @ (chances * ~dropped) * ~dropped).any():
        doubt = (against / chances).round(6)
        worst = sparse.best_of(sparse.rows_of(clashes), doubt[clashes.indices], len(pairs))
        dropped |= (doubt > 0) & (doubt >= worst)
    return dropped


def _sources(names: Any) -> tuple[bool, Sequence[VectorSource]]:
    given = list(names) if isinstance(names, list | tuple) else [names]
    if not given:
        raise HiernumError(f"Names need something to compare them: {CHARACTERS!r}, word vectors or a model.")
    others = [one for one in given if not (isinstance(one, str) and one == CHARACTERS)]
    sources = []
    for source in map(as_source, others):
        if not isinstance(source, VectorSource):
            raise HiernumError(
                f"{source.name} has no vectors for names. Give word vectors, a model or {CHARACTERS!r}."
            )
        sources.append(source)
    return len(others) < len(given), sources


def _aligner(method: str, left: Graph, right: Graph, names: Names, seeds: ndarray) -> Aligner:
    if method == "seu":
        kind = "ontology" if are_ontologies(left, right) else "graph"
        return Seu(left, right, names, seeds, Weights.fitted(kind))
    from hiernum.alignment.multike import MultiKe
    from hiernum.alignment.rdgcn import Rdgcn
    from hiernum.alignment.trained import Trained

    return Trained(Rdgcn if method == "rdgcn" else MultiKe, left, right, names, seeds)
