"""What each route is worth on the diseases of diseases.py, over three seeds and a third of the default steps.

    python benchmarks/ablations.py DATA [--withheld]

The losses see the text vector alone, so the channel and the correction are switched off after training, and
the model without enrichment is the control with those two switched on. Intervals are over the queries, for
the mean of the seeds.

With --withheld, a random third of the names in the queries is taken out of the ontology first, so that
neither the tagger nor training has them. A concept that loses every name is left with its id.
"""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
from diseases import Diseases, arguments, print_comparison
from sentence_transformers import SentenceTransformer

from hiernum import Encoder, Ontology, train
from hiernum.common.default_bases import DEFAULT_BASE
from hiernum.encoding import Routes
from hiernum.ontology.names import LABEL, LOOSE
from hiernum.routes import scoring
from hiernum.text.folding import fold_name
from hiernum.training.trainer import MOST_ONTOLOGY_STEPS

SEEDS = 0, 1, 2
TRAINED = {"off": Routes.of("off"), "ancestors": Routes(), "flat": Routes(table="flat")}
# The model, and its settings for scoring.
ROWS = {
    "control": ("off", {"channel_weight": 0, "correction_weight": 0}),
    "all three routes": ("ancestors", {}),
    "no enrichment": ("off", {}),
    "no channel": ("ancestors", {"channel_weight": 0}),
    "no correction": ("ancestors", {"correction_weight": 0}),
    "enrichment alone": ("ancestors", {"channel_weight": 0, "correction_weight": 0}),
    "all three, flat table": ("flat", {}),
    "enrichment alone, flat table": ("flat", {"channel_weight": 0, "correction_weight": 0}),
}


def without_a_third(ontology: Ontology, queries: list[str]) -> Ontology:
    asked = sorted({fold_name(name) for query in queries for name in query.split("; ")})
    withheld = set(random.Random(0).sample(asked, len(asked) // 3))
    names = []
    for concept in ontology.values():
        left = [tuple(name) for name in concept.names if fold_name(name.text) not in withheld]
        if not left or left[0][2] == LOOSE:
            left.insert(0, (concept.id, "", LABEL))
        names.append([(*left[0][:2], LABEL), *left[1:]])
    return Ontology(replace(ontology.contents, names=names))


def similarities(encoder: Encoder, diseases: Diseases) -> scoring.Similarities:
    encoder.routes = replace(Routes(), enrichment=encoder.routes.enrichment, table=encoder.routes.table)
    sides = encoder.parts(diseases.queries), encoder.parts(diseases.documents)
    return scoring.crossed(encoder.ontology, encoder.routes, *sides)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--withheld", action="store_true")
    given = parser.parse_args()
    diseases, hpo = Diseases.read(given.data), Ontology.load(given.data / "ontologies/hp.obo.gz")
    if given.withheld:
        hpo = without_a_third(hpo, diseases.queries)
    rows = defaultdict(list, base=[diseases.by_vectors(SentenceTransformer(DEFAULT_BASE))])
    for seed in SEEDS:
        found = {}
        for name, routes in TRAINED.items():
            folder = given.models / f"hpo{'-withheld' * given.withheld}-{name}-{seed}"
            options = {"routes": routes, "seed": seed, "max_steps": MOST_ONTOLOGY_STEPS // 3}
            found[name] = similarities(train(hpo, output_dir=folder, resume=True, **options), diseases)
        for row, (name, settings) in ROWS.items():
            rows[row].append(diseases.reciprocal_ranks(scoring.score(hpo, Routes(**settings), found[name])))
    print_comparison({name: np.array(ranks) for name, ranks in rows.items()})


if __name__ == "__main__":
    main()
