"""The shape of a source's space: how many dimensions it uses, and whether its distance is a metric."""

from collections.abc import Set
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.files import using_encoding, using_header
from hiernum.common.terminal import format_table, printable
from hiernum.errors import HiernumError
from hiernum.evaluation.metric_axioms import Axiom, check_axioms
from hiernum.sources import VectorSource, as_source
from hiernum.sources.protocol import spread_sample
from hiernum.tables import read_texts

OBJECTS = 10_000
# Every triple of these is tested, which is 27 million.
METRIC_OBJECTS = 300
VARIANCE_SHARES = (0.9, 0.95, 0.99)
NEIGHBOURS = 10
_PROBES, _PROBES_AT_ONCE = 2000, 250


@dataclass(frozen=True, repr=False)
class Geometry:
    """The result of `geometry`, which `print` shows as tables. A source with no vectors has no dimensions.

    Attributes:
        vectors: How many vectors the dimensions are measured on.
        nominal: Their width.
        pca: For each share of the variance, how many principal components hold it.
        intrinsic: The dimension of the manifold on which they lie; None if too few are distinct.
        objects: How many objects the axioms are tested on.
        ceiling: The score that counts as distance 0: a distance is this less the score.
    """

    source: str
    vectors: int
    nominal: int | None
    pca: dict[float, int] | None
    intrinsic: float | None
    objects: int
    ceiling: float
    axioms: list[Axiom]

    @property
    def is_metric(self) -> bool | None:
        """Whether all axioms hold on these objects. None if none is violated but one was not testable."""
        if any(axiom.violations for axiom in self.axioms):
            return False
        return all(axiom.cases for axiom in self.axioms) or None

    def as_dict(self) -> dict[str, Any]:
        """Return the fields and `is_metric` as JSON values."""
        return asdict(self) | {"is_metric": self.is_metric}

    def __repr__(self) -> str:
        parts = [printable(self.source)]
        if self.pca is not None:
            rows: list[tuple[str, object]] = [("nominal", self.nominal)]
            rows += [(f"PCA, {share:.0%} of the variance", count) for share, count in self.pca.items()]
            rows += [("intrinsic", "too few vectors" if self.intrinsic is None else f"{self.intrinsic:.1f}")]
            parts.append(format_table((f"dimension of {self.vectors:,} vectors", ""), rows))
        verdict = {
            True: "is a metric",
            False: "is not a metric",
            None: "breaks no axiom that could be tested",
        }
        parts.append(f"On {self.objects:,} objects, d = {self.ceiling:g} - score {verdict[self.is_metric]}.")
        lines = [
            (one.name, f"{one.violations:,} of {one.cases:,}", f"{100 * one.rate:.3g}%", one.worst or "-")
            if one.cases
            else (one.name, "not testable", "-", "-")
            for one in self.axioms
        ]
        return "\n\n".join([*parts, format_table(("axiom", "violations", "rate", "worst"), lines)])


def geometry(
    source: Any,
    texts: Any = None,
    *,
    column: str | int | None = None,
    distance: Any = None,
    case_sensitive: bool = False,
    columns: Any = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Geometry:
    """Estimate a source's dimension, and test whether its distance is a metric.

    Args:
        source: Anything that `as_source` takes.
        texts: A file or a list of texts to sample from. By default the source's own words or names.
        column: The name or position of the texts' column, if they are in a table.
        distance: How to compare vectors, as for `as_source`.
        case_sensitive: Whether word vectors and tables tell "Apple" from "apple".
        columns: The columns of a source that is a table, as for `as_source`.
        header: Whether a table's first row is a header, where its names do not show that.
        encoding: The encoding of files that are not UTF-8.
    """
    with using_encoding(encoding), using_header(header):
        if texts is not None:
            # They are sorted, so a set will do.
            listed = read_texts(list(texts) if isinstance(texts, Set) else texts, column=column)
            texts = spread_sample(sorted({text for text in listed if text.strip()}), OBJECTS)
        loaded = as_source(source, distance=distance, case_sensitive=case_sensitive, columns=columns)
    objects = loaded.objects(OBJECTS) if texts is None else texts
    if not objects:
        raise HiernumError(
            f"{loaded.name} has no words of its own. Give some with --texts (texts= in Python)."
        )
    vectors = None
    if isinstance(loaded, VectorSource):
        vectors = loaded.encode(objects)
        covered = np.flatnonzero(~np.isnan(vectors[:, 0]))
        objects, vectors = [objects[place] for place in covered], vectors[covered]
    if len(objects) < 3:
        raise HiernumError(f"{loaded.name} covers {len(objects)} distinct objects, and its geometry needs 3.")
    # A source with no vectors knows best which of its objects can be compared.
    own = texts is None and vectors is None
    sample = loaded.objects(METRIC_OBJECTS) if own else spread_sample(objects, METRIC_OBJECTS)
    scores = loaded.score_matrix(sample, sample)
    if np.isnan(scores).all():
        raise HiernumError(f"{loaded.name} covers no pair of the texts. Give texts that it knows.")
    ceiling = _ceiling(scores) if loaded.ceiling is None else float(loaded.ceiling)
    axioms = check_axioms(ceiling - scores, sample)
    if vectors is None:
        return Geometry(loaded.name, 0, None, None, None, len(sample), ceiling, axioms)
    dimensions = vectors.shape[1], pca_dimensions(vectors), intrinsic_dimension(vectors)
    return Geometry(loaded.name, len(vectors), *dimensions, len(sample), ceiling, axioms)


def pca_dimensions(vectors: NDArray) -> dict[float, int]:
    """Return how many principal components of (count, width) vectors hold each share of the variance."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    gram = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
    held = np.concatenate([[0], np.linalg.eigvalsh(gram)[::-1].clip(min=0).cumsum()])
    return {share: int(held.searchsorted(share * held[-1])) for share in VARIANCE_SHARES}


def intrinsic_dimension(vectors: NDArray) -> float | None:
    """Return Levina and Bickel's maximum-likelihood estimate, for vectors of shape (count, width).

    It comes from how fast the Euclidean distances to the nearest neighbours grow, and is None for too few
    vectors. Like all such estimates it runs low above about 15 dimensions, where samples are sparse.
    """
    points = np.unique(vectors, axis=0).astype(np.float64)
    if len(points) <= 2 * NEIGHBOURS:
        return None
    points -= points.mean(axis=0)
    squares = np.einsum("ij,ij->i", points, points)
    probes, logs = np.random.default_rng(0).permutation(len(points))[:_PROBES], []
    for start in range(0, len(probes), _PROBES_AT_ONCE):
        some = probes[start : start + _PROBES_AT_ONCE]
        squared = squares[some, None] + squares - 2 * points[some] @ points.T
        squared[np.arange(len(some)), some] = np.inf
        nearest = np.sort(np.partition(squared, NEIGHBOURS)[:, :NEIGHBOURS]).clip(min=1e-14 * squares.mean())
        logs.append(np.log(nearest[:, -1:] / nearest[:, :-1]) / 2)
    growth = np.concatenate(logs).mean()
    return float(1 / growth) if growth > 1e-9 else None


def _ceiling(scores: NDArray) -> float:
    """Return the highest score of an object with itself or, if none is known, of any pair."""
    own = scores.diagonal()
    return float(np.nanmax(scores if np.isnan(own).all() else own))
