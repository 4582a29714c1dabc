"""Word similarity from MiniLM with WordNet, by the one recipe training/words.toml.

    python benchmarks/words.py DATA --wordnet FOLDER

The control has the same data, steps and seed, and no H-ids. The recipe was chosen on RG-65, Rare Words and
WordNet's own held-out tasks.
"""

from pathlib import Path

from diseases import arguments

from hiernum import Ontology, Tagger, evaluate, train
from hiernum.common.default_bases import DEFAULT_BASE
from hiernum.sources import as_source

RECIPE = Path(__file__).parents[1] / "training/words.toml"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wordnet", required=True)
    given = parser.parse_args()
    tagger = Tagger(Ontology.load(given.wordnet))
    models = {"base": DEFAULT_BASE} | {
        name: train(
            tagger, config=RECIPE, routes=routes, output_dir=given.models / f"words-{name}", resume=True
        )
        for name, routes in (("control", "off"), ("hiernum", None))
    }
    sources = [as_source(model).named(name) for name, model in models.items()]
    print(evaluate(sources, ["SimLex-999", "MEN", "WordSim-353"], data=given.data))


if __name__ == "__main__":
    main()
