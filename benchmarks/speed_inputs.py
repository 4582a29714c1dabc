"""The texts and models that the speed benchmarks share, and how they time and print."""

import argparse
import gzip
import random
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from hiernum import Encoder, Ontology
from hiernum.common.default_bases import DEFAULT_BASE

BASES = {"MiniLM": DEFAULT_BASE, "DistilBERT": "distilbert/distilbert-base-cased"}


def texts_of(data: Path) -> dict[str, list[str]]:
    """Distinct, and in a fixed random order."""
    names = ("google-taxonomy-with-ids.en-US.txt", "unesco-thesaurus.ttl.gz", "iptc/mediatopic.ttl.gz")
    pairs = (data / "sentences/stsbenchmark/sts-train.csv").read_text(encoding="utf-8").splitlines()
    ncbi = gzip.decompress((data / "linking/ncbi-disease/NCBItrainset_corpus.txt.gz").read_bytes()).decode()
    found = {
        "phrases": {c.label for name in names for c in Ontology.load(data / "ontologies" / name).values()},
        "sentences": {text for line in pairs for text in line.split("\t")[5:7]},
        "abstracts": {line.partition("|a|")[2] for line in ncbi.splitlines()} - {""},
    }
    return {kind: random.Random(0).sample(sorted(texts), len(texts)) for kind, texts in found.items()}


def model_folder(models: Path, base: str, ontology: Path | None, export: str | None = None) -> Path:
    """An untrained model, which is as quick as a trained one, or its export. Each is made once."""
    plain = models / f"speed-{Path(base).name}-{ontology.name if ontology else 'news'}"
    if not plain.exists():
        Encoder.from_ontology(ontology, base).save_pretrained(plain)
    return exported(plain, export) if export else plain


def exported(model: Path, export: str) -> Path:
    if not (folder := model.with_name(f"{model.name}-{export}")).exists():
        Encoder.from_pretrained(model).export(folder, export)
    return folder


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def times(ratio: float) -> str:
    return f"{ratio:.0f}" if ratio >= 20 else f"{ratio:.1f}"


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path, default=Path("models"), help="where models are kept")
    return parser
