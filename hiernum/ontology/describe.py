"""What `hiernum inspect` shows of an ontology and of a concept, as JSON values of bounded size."""

from itertools import islice
from typing import Any

from hiernum.algebra import HierNum
from hiernum.ontology.core import Concept, Ontology


def summary(ontology: Ontology) -> dict[str, Any]:
    """Return the ontology's name, languages and counts."""
    hierarchy, names = ontology.hierarchy, ontology.contents.names
    return {
        "name": ontology.name,
        "concepts": len(ontology),
        "names": sum(map(len, names)),
        "languages": sorted({tag for own in names for _, tag, _ in own} - {""}),
        "relations": list(ontology.relations),
        "roots": 1 if hierarchy.members[hierarchy.top] else len(hierarchy.children[hierarchy.top]),
        "longest_number": ontology.deepest,
        "with_several_parents": int((hierarchy.parents.sizes[hierarchy.nodes] > 1).sum()),
        "with_a_definition": sum(map(bool, ontology.contents.definitions)),
        "pairs_of_opposites": len(ontology.counterparts) // 2,
    }


def details(ontology: Ontology, concept: Concept, depth: int, limit: int) -> dict[str, Any]:
    """Return a concept's names, links, first `limit` numbers, and its subtree to `depth` levels."""
    numbers = concept.numbers
    links = {
        kind: [{"id": other, "label": ontology[other].label} for other in getattr(concept, kind)]
        for kind in ("parents", "equivalents", "opposites")
    }
    return {
        "id": concept.id,
        "label": concept.label,
        "synonyms": list(concept.synonyms),
        "definition": concept.definition,
        **links,
        "numbers": [str(number) for number in islice(numbers, limit)],
        "count_of_numbers": numbers.total,
        "tree": tree(ontology, concept, depth, limit),
    }


def tree(ontology: Ontology, start: Concept | None, depth: int, limit: int) -> list[dict[str, Any]]:
    """List the tree under `start`, or the top, depth first. `hidden` counts the children past `limit`.

    A concept's children are listed only the first time, since paths can outnumber concepts by far.
    """
    hierarchy, lines, opened = ontology.hierarchy, [], set()
    if start:
        stack = [(hierarchy.nodes.item(ontology.row(start.id)), start.numbers[0], 0)]
    else:
        stack = [(hierarchy.top, HierNum((0,)), 0)]
    while stack:
        node, number, level = stack.pop()
        children = hierarchy.children[node]
        shown = children[:limit] if level < depth and node not in opened else []
        opened.update([node] if shown else [])
        stack += reversed([(child, number.child(part), level + 1) for part, child in enumerate(shown)])
        concepts = [Concept(ontology, row) for row in hierarchy.members[node]]
        lines.append(
            {
                "number": str(number),
                "level": level,
                "ids": [concept.id for concept in concepts],
                "labels": [concept.label for concept in concepts],
                "hidden": len(children) - len(shown),
            }
        )
    return lines
