"""The matches that `align` returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from numpy import ndarray

from hiernum.alignment.accuracy import Scores, score
from hiernum.alignment.aligner import Aligner
from hiernum.alignment.entity_names import Names
from hiernum.alignment.graphs import Graph, are_ontologies
from hiernum.alignment.io.links import read_links
from hiernum.alignment.io.match_writer import Match, write_matches
from hiernum.common.files import StrPath
from hiernum.common.outputs import check_outputs

__all__ = ["Alignment", "Match"]


@dataclass(eq=False, repr=False)
class Alignment:
    """A sequence of matches, the most confident first. `pairs` and `seeds` hold rows of the two graphs."""

    left: Graph
    right: Graph
    pairs: ndarray
    confidences: ndarray
    seeds: ndarray
    method: str
    aligner: Aligner
    names: Names
    inputs: Sequence[StrPath] = ()

    def __post_init__(self) -> None:
        left, right, seeds = self.left, self.right, set(self.seeds[:, 0].tolist())
        matches = [
            Match(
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

    def __iter__(self) -> Iterator[Match]:
        return iter(self._matches)

    def __len__(self) -> int:
        return len(self._matches)

    def __getitem__(self, place: Any) -> Any:
        return self._matches[place]

    def __repr__(self) -> str:
        return f"<Alignment of {self.left.name} and {self.right.name}: {len(self):,} matches>"

    def unmatched(self) -> tuple[list[str], list[str]]:
        """The ids without a partner, on the left and on the right."""
        return (
            sorted({*self.left.ids} - {match.left for match in self}),
            sorted({*self.right.ids} - {match.right for match in self}),
        )

    def evaluate(self, reference: Any) -> Scores:
        """Score against a file of links, SSSOM or the OAEI format, or pairs of ids."""
        links = read_links(reference, self.left, self.right)
        return score(links, self.pairs, self.seeds, self.method, self.aligner, self.names)

    def save(self, path: StrPath, *, predicate: str | None = None) -> None:
        """SSSOM for `.tsv`, Turtle for `.ttl`, and a plain table for the other endings of tables.

        The predicate is "skos:exactMatch" for two ontologies and "owl:sameAs" otherwise, unless it is given.
        """
        check_outputs(self.inputs, outputs=[path])
        usual = "skos:exactMatch" if are_ontologies(self.left, self.right) else "owl:sameAs"
        write_matches(path, self._matches, predicate or usual)
