"""The matches that `align` returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

from numpy import ndarray

from hiernum.alignment.accuracy import Scores, score
from hiernum.alignment.aligner import Aligner
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.graphs import Graph, are_ontologies
from hiernum.alignment.io.links import read_links
from hiernum.alignment.io.match_writer import Correspondence, write_matches
from hiernum.common.files import StrPath
from hiernum.common.outputs import check_outputs


@dataclass(eq=False, repr=False)
class Alignment:
    """The result of `align`: a sequence of `Correspondence`, the most confident first.

    Attributes:
        left: The left graph, as `right` is the right one.
        pairs: (matches, 2) left and right indices, the seeds included, not in the sequence's order.
        confidences: (matches,) the confidence of each of `pairs`.
        seeds: The same for the seeds alone, (seeds, 2).
        method: The aligner's name.
        aligner: The solved aligner, which `evaluate` asks for rankings.
        names: The entities' names and their vectors.
        inputs: The files that were read, which `save` refuses to overwrite.
    """

    left: Graph
    right: Graph
    pairs: ndarray
    confidences: ndarray
    seeds: ndarray
    method: str
    aligner: Aligner
    names: EntityNames
    inputs: Sequence[StrPath] = ()

    def __post_init__(self) -> None:
        left, right, seeds = self.left, self.right, set(self.seeds[:, 0].tolist())
        matches = [
            Correspondence(
                left.ids[a],
                right.ids[b],
                confidence,
                left.entities[a].label,
                right.entities[b].label,
                a in seeds,
            )
            for (a, b), confidence in zip(self.pairs.tolist(), self.confidences.tolist(), strict=True)
        ]
        self._matches = sorted(matches, key=lambda match: (-match.score, match.left_label, match.left))

    def __iter__(self) -> Iterator[Correspondence]:
        return iter(self._matches)

    def __len__(self) -> int:
        return len(self._matches)

    @overload
    def __getitem__(self, index: int) -> Correspondence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Correspondence]: ...
    def __getitem__(self, index: int | slice) -> Correspondence | list[Correspondence]:
        return self._matches[index]

    def __repr__(self) -> str:
        return f"<Alignment of {self.left.name} and {self.right.name}: {len(self):,} matches>"

    def unmatched(self) -> tuple[list[str], list[str]]:
        """Return the sorted ids that have no partner, on the left and on the right."""
        return (
            sorted({*self.left.ids} - {match.left for match in self}),
            sorted({*self.right.ids} - {match.right for match in self}),
        )

    def evaluate(self, reference: Any) -> Scores:
        """Compute Hits@k, MRR, precision, recall and F1 against a reference. Seeds are left out.

        Args:
            reference: The right links: pairs of ids, or a file with a table, SSSOM, the OAEI format or RDF.
        """
        links = read_links(reference, self.left, self.right)
        return score(links, self.pairs, self.seeds, self.method, self.aligner, self.names)

    def save(self, path: StrPath, *, predicate: str | None = None) -> None:
        """Write the matches to a file.

        Args:
            path: `.tsv` gives SSSOM, `.ttl` gives Turtle, and any other ending of a table gives a plain
                table.
            predicate: "skos:exactMatch" or "owl:sameAs". By default the first for two ontologies, and
                otherwise the second.
        """
        check_outputs(self.inputs, outputs=[path])
        usual = "skos:exactMatch" if are_ontologies(self.left, self.right) else "owl:sameAs"
        write_matches(path, self._matches, predicate or usual)
