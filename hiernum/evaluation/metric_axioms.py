"""Whether a matrix of distances obeys the axioms of a metric."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# As shares of the greatest distance. Models compute in single precision, whose rounding is no violation.
_SLACK, _ZERO = 1e-5, 1e-9


@dataclass(frozen=True)
class Axiom:
    """The result of testing one axiom.

    Attributes:
        name: The axiom, such as "symmetry".
        cases: How many objects, pairs or triples with known distances it was tested on.
        violations: How many of them violate it.
        rate: Their share of the cases.
        worst: The greatest violation, written out.
        objects: The objects in that violation.
    """

    name: str
    cases: int
    violations: int
    rate: float
    worst: str | None
    objects: tuple[str, ...]


def check_axioms(d: NDArray[np.float64], names: Sequence[str]) -> list[Axiom]:
    """Test each axiom on distances of shape (names, names), in which NaN means unknown."""
    scale = np.nanmax(np.abs(d)) or 1.0
    slack, same = _SLACK * scale, np.eye(len(d), dtype=bool)
    apart = np.where(same, np.nan, d)
    # With no object's distance to itself, where zero lies is only assumed and cannot be tested.
    from_zero = np.nan if np.isnan(d.diagonal()).all() else 0

    def describe(i: int, j: int) -> str:
        return f"d({_short(names[i])}, {_short(names[j])}) = {d[i, j]:z.4g}"

    def of_pairs(name: str, excess: NDArray, both_ways: bool = False) -> Axiom:
        cases, violations, (i, j) = _tally(excess)
        worst = f"{describe(i, j)}, but {describe(j, i)}" if both_ways else describe(i, j)
        return _axiom(name, cases, violations, worst, (names[i], names[j]))

    cases, violations, greatest, (a, b, c) = 0, 0, 0.0, (0, 0, 0)
    for via in range(len(d)):
        excess = apart - apart[:, via, None] - apart[via] - slack
        tested, broken, (i, j) = _tally(excess)
        cases, violations = cases + tested, violations + broken
        if broken and excess[i, j] > greatest:
            greatest, (a, b, c) = excess[i, j], (i, via, j)
    detour = f"{describe(a, c)}, but {describe(a, b)} and {describe(b, c)}"
    return [
        of_pairs("non-negativity", from_zero - d - slack),
        of_pairs("zero to itself", np.where(same, np.abs(d), np.nan) - slack),
        of_pairs("not zero to others", from_zero + _ZERO * scale - np.abs(apart)),
        of_pairs("symmetry", np.abs(apart - apart.T) - slack, both_ways=True),
        _axiom("triangle inequality", cases, violations, detour, (names[a], names[b], names[c])),
    ]


def _tally(excess: NDArray) -> tuple[int, int, tuple[int, int]]:
    """Return how many entries are known, how many are above zero, and the index of the greatest."""
    known = ~np.isnan(excess)
    place = divmod(int(np.where(known, excess, -np.inf).argmax()), len(excess))
    return int(np.count_nonzero(known)), int(np.count_nonzero(excess > 0)), place


def _axiom(name: str, cases: int, violations: int, worst: str, objects: tuple[str, ...]) -> Axiom:
    if not violations:
        return Axiom(name, cases, 0, 0.0, None, ())
    return Axiom(name, cases, violations, violations / cases, worst, objects)


def _short(name: str) -> str:
    return repr(name if len(name) <= 40 else name[:39] + "…")
