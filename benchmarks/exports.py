"""What each back end keeps of a model's quality.

    python benchmarks/exports.py DATA MODEL

MODEL is a saved folder, whose exports are kept beside it. The diseases are those of diseases.py, by
`score_matrix` and by vectors; STS-B is Spearman of `score`. The static model's constants were set on STS-B's
training set and on tasks made from the ontology.
"""

from pathlib import Path

from diseases import Diseases
from speed_inputs import arguments, exported

from hiernum import Encoder, evaluate
from hiernum.cli.output import print_table
from hiernum.encoding.persistence import BACKENDS

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("model", type=Path)
    given = parser.parse_args()
    diseases, sts, rows = Diseases.read(given.data), given.data / "sentences/stsbenchmark", []
    for name, export in BACKENDS.items():
        encoder = Encoder.from_pretrained(
            exported(given.model, export) if export else given.model, backend=name
        )
        scores = encoder.score_matrix(diseases.queries, diseases.documents)
        ranks = diseases.reciprocal_ranks(scores).mean(), diseases.by_vectors(encoder).mean()
        rows.append(
            [
                name,
                *ranks,
                *(f"{evaluate(encoder, sts / f'sts-{part}.csv').spearman:.4f}" for part in ("dev", "test")),
            ]
        )
    print_table(("backend", "diseases, score_matrix", "diseases, encode", "STS-B dev", "STS-B test"), rows)
