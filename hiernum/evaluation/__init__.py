"""Evaluating sources on similarity and retrieval benchmarks, and measuring their geometry."""

from hiernum.evaluation.benchmarks import Benchmark, Retrieval, as_benchmark, save_scores
from hiernum.evaluation.evaluator import evaluate
from hiernum.evaluation.results import Difference, Evaluation, Result
from hiernum.evaluation.space_geometry import Geometry, geometry

__all__ = [
    "Benchmark",
    "Difference",
    "Evaluation",
    "Geometry",
    "Result",
    "Retrieval",
    "as_benchmark",
    "evaluate",
    "geometry",
    "save_scores",
]
