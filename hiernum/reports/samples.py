"""Choosing the concepts or texts that pictures show. No source's scores are used, so none is favoured."""

from typing import NamedTuple

import numpy as np

from hiernum.evaluation import Benchmark, Retrieval
from hiernum.ontology import Ontology
from hiernum.sources.protocol import spread_sample

_BRANCHES, _TSNE_SIZE, _HEAT_MAP_SIZE = 8, 200, 12


class Sample(NamedTuple):
    """The texts to plot.

    Attributes:
        kind: What the texts are, for captions.
        close: A few related texts, for the heat maps.
        close_note: A sentence on how they were chosen.
        groups: Many texts by group name, for the t-SNE maps.
        group_note: A sentence on what the groups are.
    """

    kind: str
    close: list[str]
    close_note: str
    groups: dict[str, list[str]]
    group_note: str


def concept_sample(ontology: Ontology) -> Sample:
    """Sample concept labels from the ontology's largest branches."""
    hierarchy = ontology.hierarchy

    def label_of(node: int) -> str:
        return ontology[ontology.ids[hierarchy.members[node][0]]].label

    branches = _large_branches(ontology)
    groups = {
        label_of(top): list(map(label_of, spread_sample(nodes.tolist(), _TSNE_SIZE // len(branches))))
        for top, nodes in branches
    }
    families = [_family(ontology, nodes) for _, nodes in branches[: _HEAT_MAP_SIZE // 3]]
    close = list(dict.fromkeys(label_of(node) for family in families for node in family))
    if len(groups) < 2:
        labels = [concept.label for concept in ontology.values()]
        return Sample(
            "concepts", spread_sample(labels, _HEAT_MAP_SIZE), "", {"": spread_sample(labels, _TSNE_SIZE)}, ""
        )
    return Sample(
        "concepts",
        close,
        "They come in threes from different branches: a concept and two of its children.",
        groups,
        "Each colour is a large branch of the ontology.",
    )


def text_sample(benchmark: Benchmark | Retrieval) -> Sample:
    """Sample a benchmark's texts. The heat map gets its top-rated pairs, or queries with their answers."""
    if isinstance(benchmark, Benchmark):
        ranked = sorted(zip(-benchmark.scores, benchmark.first, benchmark.second, strict=True))
        pairs, note = (
            [pair[1:] for pair in ranked],
            f"They come in pairs that {benchmark.name} rates highest.",
        )
    else:
        answers = (benchmark.documents[own[0]] for own in benchmark.right)
        pairs, note = (
            list(zip(benchmark.queries, answers, strict=True)),
            "Each query is followed by its answer.",
        )
    close: list[str] = []
    for pair in pairs:
        if len(close) < _HEAT_MAP_SIZE and len({*close, *pair}) == len(close) + 2:
            close += pair
    texts = spread_sample(sorted({text for pair in pairs for text in pair}), _TSNE_SIZE)
    return Sample(f"texts of {benchmark.name}", close, note, {"": texts}, "")


def _large_branches(ontology: Ontology) -> list[tuple[int, np.ndarray]]:
    """Return each large branch's root, and those of its nodes that are in no larger branch.

    A branch that holds over 40% of the nodes is split into its children's branches.
    """
    hierarchy = ontology.hierarchy
    sizes = np.bincount(hierarchy.shortest.ancestors)
    tops = set(hierarchy.children[hierarchy.top])
    while tops:
        largest = max(sorted(tops), key=sizes.item)
        parts = hierarchy.children[largest]
        if sizes[largest] <= 0.4 * hierarchy.count or max(map(sizes.item, parts), default=0) < 3:
            break
        tops = tops - {largest} | set(parts)
    branches, taken = [], np.zeros(hierarchy.count, bool)
    for top in sorted(sorted(tops), key=sizes.item, reverse=True)[:_BRANCHES]:
        nodes = hierarchy.branches(np.array([top]))
        if len(nodes := nodes[~taken[nodes]]) >= 3:
            branches.append((top, nodes))
            taken[nodes] = True
    return branches


def _family(ontology: Ontology, nodes: np.ndarray) -> list[int]:
    """Pick one of these nodes that has children, and return it with up to two of them."""
    children = ontology.hierarchy.children
    sizes = children.sizes[nodes].clip(max=2)
    (parent,) = spread_sample(nodes[sizes == sizes.max()].tolist(), 1)
    return [parent, *children[parent][:2]]
