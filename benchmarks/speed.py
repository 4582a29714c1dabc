"""Encoding and scoring beside sentence-transformers, on the same base, texts and threads, in one run.

    python benchmarks/speed.py DATA --wordnet FOLDER [--peer-python PYTHON]

A cell is the time of sentence-transformers' default `encode` of the plain base over ours, so more is better.
Ours includes tagging. A cell has one figure for the bundled ontology and one for WordNet. Each model first
encodes other texts. Ten texts and one pair are medians over different sets. A long list is timed once, and is
10,000 texts, or as many as the peer encodes in --seconds. Commands are timed from start to exit, beside a
script that does the same with sentence-transformers. `score_matrix` takes texts that are already encoded,
beside the product of their vectors; its memory is the peak beyond its result.

PYTHON is that of speed_peer.py, for the peer's own int8 back ends. With a GPU, both sides use it.
"""

import json
import random
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sentence_transformers
import torch
from sentence_transformers import SentenceTransformer
from speed_inputs import BASES, arguments, model_folder, seconds, texts_of, times

from hiernum import Encoder, Ontology
from hiernum.cli.output import print_table
from hiernum.encoding.persistence import BACKENDS

MANY, FEW, ROUNDS = 10_000, 10, 7
PEER_SCRIPT = """
import sys, numpy, sentence_transformers
texts = open(sys.argv[2], encoding="utf-8").read().splitlines()
numpy.save(sys.argv[3], sentence_transformers.SentenceTransformer(sys.argv[1]).encode(texts))
"""

Timer = Callable[[list[str]], float]


def timers(given, base: str, ontology: Path | None) -> dict[str, Timer]:
    found = {
        "SentenceTransformer(folder)": partial(
            seconds, SentenceTransformer(str(model_folder(given.models, base, ontology))).encode
        )
    }
    for name in given.backends:
        encoder = Encoder.from_pretrained(
            model_folder(given.models, base, ontology, BACKENDS[name]), backend=name
        )
        found[name] = partial(seconds, partial(encode_or_score, encoder))
    return found


class Pairs(list):
    """Texts of which an Encoder scores the first half against the second. The peers only encode them."""


def encode_or_score(encoder: Encoder, texts: list[str]) -> object:
    half = len(texts) // 2
    return encoder.score(texts[:half], texts[half:]) if isinstance(texts, Pairs) else encoder.encode(texts)


def peer_timers(given, base: str) -> dict[str, Timer]:
    if not given.peer_python:
        return {}
    command = [given.peer_python, Path(__file__).with_name("speed_peer.py"), base, given.models]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(backend: str, texts: list[str]) -> float:
        print(json.dumps([backend, texts]), file=worker.stdin, flush=True)
        return json.loads(worker.stdout.readline())

    return {"its ONNX int8": partial(ask, "onnx"), "its OpenVINO int8": partial(ask, "openvino")}


def jobs(texts: dict[str, list[str]], peer: Timer, limit: float) -> Iterator[tuple[str, list[list[str]]]]:
    for kind, own in texts.items():
        few = [own[start:][:FEW] for start in range(0, FEW * ROUNDS, FEW)]
        rest = own[FEW * ROUNDS : -32]
        count = min(MANY, len(rest), round(limit * 64 / peer(rest[:64]) / 10) * 10)
        yield f"{FEW} {kind}", few[: 3 if kind == "abstracts" else None]
        yield f"{count:,} {kind}", [rest[:count]]
        if kind == "sentences":
            yield "score, one pair", [Pairs(own[-start - 2 : -start]) for start in range(32, 132, 2)]
            yield "score, 500 pairs", [Pairs(own[-1132:-132])]


def print_python(given, texts: dict[str, list[str]]) -> None:
    for title in given.bases:
        base = BASES[title]
        peer, others = partial(seconds, SentenceTransformer(base).encode), peer_timers(given, base)
        ours = [timers(given, base, ontology) for ontology in given.ontologies]
        columns = {name: [own[name] for own in ours] for name in ours[0]} | {
            n: [t] for n, t in others.items()
        }
        for timer in (peer, *(timer for column in columns.values() for timer in column)):
            for own in texts.values():
                timer(own[-32:])
        rows = []
        for job, sets in jobs(texts, peer, given.seconds):
            usual = median(map(peer, sets))
            ratios = [
                " / ".join(times(usual / median(map(t, sets))) for t in column) for column in columns.values()
            ]
            rows.append([job, f"{usual * 1000:,.0f} ms", *ratios])
        print_table((title, "its default", *columns), rows)
        print(flush=True)


def print_commands(given, texts: list[str]) -> None:
    def run(*command: object) -> float:
        return seconds(partial(subprocess.run, [sys.executable, *command], check=True, capture_output=True))

    hiernum, base, rows = partial(run, "-m", "hiernum"), BASES["MiniLM"], []
    with TemporaryDirectory() as scratch:
        file, out = Path(scratch, "texts.txt"), Path(scratch, "vectors.npy")
        for count in (2, MANY):
            file.write_text("\n".join(texts[:count]), encoding="utf-8")
            job = ("encode", file, "--out", out) if count > 2 else ("score", *texts[:2])
            row = [f"{job[0]}, {count:,} sentences", f"{run('-c', PEER_SCRIPT, base, file, out):.1f}"]
            for name in given.backends:
                folders = [model_folder(given.models, base, one, BACKENDS[name]) for one in given.ontologies]
                row.append(
                    " / ".join(f"{hiernum(job[0], one, *job[1:], '--backend', name):.1f}" for one in folders)
                )
            rows.append(row)
    print_table(("MiniLM, seconds", "sentence-transformers", *given.backends), rows)
    for command in (["--help"], ["inspect", "political-news"], ["tag", "political-news", texts[0]]):
        print(f"hiernum {command[0]}: {median(hiernum(*command) for _ in range(5)):.2f} s")
    print(flush=True)


def print_matrices(given, texts: list[str]) -> None:
    rng, rows, hpo = random.Random(0), [], given.data / "ontologies/hp.obo.gz"
    findings = [concept.label for concept in Ontology.load(hpo).values()]
    pairs = [f"{rng.choice(texts)} {rng.choice(texts)}" for _ in range(101_000)]
    lists = ["; ".join(rng.sample(findings, rng.randint(2, 12))) for _ in range(101_000)]
    cases = [("two sentences", ontology, pairs) for ontology in given.ontologies]
    for kind, ontology, own in [*cases, ("2 to 12 findings", hpo, lists)]:
        encoder = Encoder.from_pretrained(model_folder(given.models, BASES["MiniLM"], ontology, "static"))
        sides = own[:1000], own[1000:]
        (queries, documents), parts = map(encoder.encode, sides), list(map(encoder.parts, sides))
        bare = min(seconds(queries.__matmul__, documents.T) for _ in range(2))
        taken = min(seconds(encoder.score_matrix, *parts) for _ in range(2))
        tracemalloc.start()
        result = encoder.score_matrix(*parts).nbytes
        beyond = (tracemalloc.get_traced_memory()[1] - result) >> 20
        tracemalloc.stop()
        rows.append(
            [f"{kind}, {encoder.ontology.name}", f"{bare:.2f}", f"{taken:.2f}", times(taken / bare), beyond]
        )
    print_table(("1,000 x 100,000 texts of", "product, s", "score_matrix, s", "times as long", "MB"), rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wordnet", type=Path)
    parser.add_argument("--peer-python")
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--bases", nargs="+", choices=BASES, default=list(BASES))
    parser.add_argument("--backends", nargs="+", choices=BACKENDS, default=list(BACKENDS))
    tables = ["python", "commands", "matrices"]
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    given = parser.parse_args()
    given.ontologies = [None, given.wordnet] if given.wordnet else [None]
    device = (
        torch.cuda.get_device_name() if torch.cuda.is_available() else f"{torch.get_num_threads()} threads"
    )
    print(f"sentence-transformers {sentence_transformers.__version__}, torch {torch.__version__}, {device}\n")
    texts = texts_of(given.data)
    if "python" in given.tables:
        print_python(given, texts)
    if "commands" in given.tables:
        print_commands(given, texts["sentences"])
    if "matrices" in given.tables:
        print_matrices(given, texts["sentences"])


if __name__ == "__main__":
    main()
