"""Training beside SentenceTransformerTrainer, on the same base, examples, batch size and threads, in one run.

    python benchmarks/training_speed.py DATA

Both take the pairs that hiernum makes from HPO, in one order, with a contrastive loss both ways, the same
rates and the same schedule. The peer runs with its defaults, and again in bfloat16. Its time is that of
`trainer.train()`. Ours is that of the steps, which tag each text, and then of the whole `train` call, which
also reads the ontology, builds the model, and validates and tests it seven times. The quality is that of the
models as trained: MRR on the diseases from their vectors, and Spearman on STS-B dev.
"""

from itertools import islice
from tempfile import TemporaryDirectory
from time import perf_counter

import torch
from accelerate import Accelerator
from datasets import Dataset
from diseases import Diseases
from sentence_transformers import SentenceTransformer, SentenceTransformerTrainer
from sentence_transformers import SentenceTransformerTrainingArguments as Arguments
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
from speed_inputs import BASES, arguments, seconds, times

from hiernum import Encoder, Ontology, evaluate, train
from hiernum.cli.output import print_table
from hiernum.training.data.examples import PositivePair
from hiernum.training.data.ontology_examples import ExampleSampler
from hiernum.training.loop import WARMUP_SHARE, Plan, optimise
from hiernum.training.recipe import Recipe


def peer(recipe: Recipe, examples: list[PositivePair], bfloat16: bool) -> tuple[SentenceTransformer, float]:
    model = SentenceTransformer(recipe.base)
    pairs = Dataset.from_dict(
        {"anchor": [e.first for e in examples], "positive": [e.second for e in examples]}
    )
    loss = MultipleNegativesRankingLoss(
        model, directions=("query_to_doc", "doc_to_query"), partition_mode="per_direction"
    )
    with TemporaryDirectory() as scratch:
        settings = Arguments(
            scratch,
            num_train_epochs=1,
            per_device_train_batch_size=recipe.batch_size,
            learning_rate=recipe.learning_rate,
            warmup_steps=WARMUP_SHARE,
            batch_sampler=in_order,
            bf16=bfloat16,
            use_cpu=not torch.cuda.is_available(),
            save_strategy="no",
            logging_strategy="no",
            disable_tqdm=True,
        )
        return model, seconds(SentenceTransformerTrainer(model, settings, pairs, loss=loss).train)


def in_order(dataset: Dataset, batch_size: int, **_: object) -> torch.utils.data.BatchSampler:
    return torch.utils.data.BatchSampler(range(len(dataset)), batch_size, drop_last=False)


def ours(hpo: Ontology, recipe: Recipe, examples: list[PositivePair]) -> tuple[Encoder, float]:
    encoder, size = Encoder.from_ontology(hpo, recipe.base), recipe.batch_size
    batches = (examples[start : start + size] for start in range(0, len(examples), size))
    plan = Plan(len(examples) // size, batches, None, None, False)
    return encoder, seconds(optimise, Accelerator(), encoder, recipe, plan, False)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--base", default=BASES["MiniLM"])
    parser.add_argument("--steps", type=int, default=100)
    given = parser.parse_args()
    diseases, file = Diseases.read(given.data), given.data / "ontologies/hp.obo.gz"
    recipe, hpo = Recipe(base=given.base), Ontology.load(file)
    drawn = islice(ExampleSampler(hpo, recipe.seed).splits().examples, given.steps * recipe.batch_size)
    examples = [example._replace(negative="") for example in drawn]

    # A few steps each first, since the first run in a process pays for loading libraries and kernels.
    ours(hpo, recipe, examples[: 2 * recipe.batch_size])
    runs = {"hiernum, the steps": ours(hpo, recipe, examples)}
    start = perf_counter()
    runs["hiernum, all of train"] = (
        train(file, given.base, max_steps=given.steps, verbose=False),
        perf_counter() - start,
    )
    peer(recipe, examples[: 2 * recipe.batch_size], False)
    runs = {
        "SentenceTransformerTrainer": peer(recipe, examples, False),
        "– in bfloat16": peer(recipe, examples, True),
    } | runs
    usual, dev = runs["SentenceTransformerTrainer"][1], given.data / "sentences/stsbenchmark/sts-dev.csv"
    rows = [
        [
            name,
            round(len(examples) / taken),
            times(usual / taken),
            diseases.by_vectors(model).mean(),
            evaluate(model, dev).spearman,
        ]
        for name, (model, taken) in runs.items()
    ]
    print_table(
        (f"{given.steps} steps of {recipe.batch_size}", "pairs a second", "ratio", "diseases", "STS-B dev"),
        rows,
    )


if __name__ == "__main__":
    main()
