"""Time and memory to load an ontology, beside owlready2 and pronto, and how they grow with its size.

    python benchmarks/loading.py DATA/ontologies/hp.obo.gz [--rdfxml FILE] [--growth]

The RDF/XML is made from the OBO file by fastobo, notes on axioms included, unless --rdfxml gives one.
Each run has a process of its own, and the runs take turns. Imports of Python modules are not timed.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from hiernum.files import read_bytes


def hiernum_load():
    from hiernum.ontology import Ontology
    from hiernum.ontology.readers import obo, rdf, rdfxml  # noqa: F401

    def load(path: str) -> int:
        onto = Ontology.load(path)
        # Numbers are made on demand from the hierarchy, which the deepest one needs whole.
        assert onto.deepest and onto[onto.ids[-1]].numbers[0]
        return len(onto)

    return load


def owlready2_parse():
    """The file into owlready2's SQLite store. No class, name or parent is a Python object yet."""
    import owlready2

    def load(path: str) -> None:
        owlready2.World().get_ontology(Path(path).as_uri()).load()

    return load


def owlready2_load():
    """As far as hiernum goes: the live classes, with their names and parents."""
    import owlready2

    def load(path: str) -> int:
        onto = owlready2.World().get_ontology(Path(path).as_uri()).load()
        live = [term for term in onto.classes() if not any(term.deprecated)]
        return len([(term.label, getattr(term, "hasExactSynonym", ()), term.is_a) for term in live])

    return load


def pronto_load():
    import pronto

    def load(path: str) -> int:
        return sum(not term.obsolete for term in pronto.Ontology(path, encoding="utf-8").terms())

    return load


LOADERS = {
    "hiernum": hiernum_load,
    "owlready2, store only": owlready2_parse,
    "owlready2, with names and parents": owlready2_load,
    "pronto": pronto_load,
}


def measure(loader: str, path: str) -> None:
    load = LOADERS[loader]()
    start = time.perf_counter()
    concepts = load(path)
    seconds = time.perf_counter() - start
    # Linux carries ru_maxrss over from the parent process.
    status = Path("/proc/self/status")
    if status.exists():
        megabytes = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    else:
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(json.dumps([seconds, megabytes, concepts]))


def compare(title: str, path: Path, loaders: list[str], runs: int) -> None:
    results: dict[str, list[list[float]]] = {loader: [] for loader in loaders}
    for _ in range(runs):
        for loader in loaders:
            command = [sys.executable, __file__, str(path), "--measure", loader]
            results[loader].append(json.loads(subprocess.check_output(command).splitlines()[-1]))
    ours = min(results["hiernum"])[0]
    for loader in loaders:
        seconds, megabytes, concepts = min(results[loader])
        size = f"{title}, {path.stat().st_size / 1e6:.0f} MB"
        print(f"| {size} | {loader} | {concepts or ''} | {seconds:.2f} | {seconds / ours:.1f} | {megabytes:.0f} |")


def write_rdfxml(obo: Path, target: Path) -> None:
    import fastobo

    fastobo.dump_owl(fastobo.load(str(obo)), str(target), format="rdf")


def write_random_obo(path: Path, size: int) -> None:
    """A random tree in which each fifth term has a second parent."""
    rng = random.Random(0)
    with path.open("w") as out:
        out.write("format-version: 1.2\ndefault-namespace: x\nontology: x\n")
        for term in range(size):
            out.write(f'\n[Term]\nid: X:{term}\nname: term {term}\nsynonym: "other name {term}" EXACT []\n')
            out.writelines(f"is_a: X:{rng.randrange(term)}\n" for _ in range(bool(term) * (1 + (term % 5 == 0))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("obo", type=Path, help="an OBO file that imports nothing, plain or gzipped")
    parser.add_argument("--rdfxml", type=Path, help="the same ontology as RDF/XML")
    parser.add_argument("--growth", action="store_true", help="40,000 and 400,000 random concepts instead")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--measure", choices=LOADERS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options.measure, str(options.obo))
    print("| File | Reader | Concepts | Best seconds | Times hiernum's | Peak MB |\n|---|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        obo, rdfxml = Path(scratch, "terms.obo"), Path(scratch, "terms.owl")
        if options.growth:
            for size in 40_000, 400_000:
                write_random_obo(obo, size)
                write_rdfxml(obo, rdfxml)
                compare("OBO", obo, ["hiernum"], options.runs)
                compare("RDF/XML", rdfxml, ["hiernum"], options.runs)
            return None
        obo.write_bytes(read_bytes(options.obo))
        if options.rdfxml:
            rdfxml.write_bytes(read_bytes(options.rdfxml))
        else:
            write_rdfxml(obo, rdfxml)
        if b"\nimport:" in obo.read_bytes() or b"<owl:imports" in rdfxml.read_bytes():
            sys.exit("The peers would fetch this ontology's imports. Give one that has none.")
        compare("OBO", obo, ["hiernum", "pronto"], options.runs)
        compare("RDF/XML", rdfxml, [loader for loader in LOADERS if loader != "pronto"], options.runs)
    return None


if __name__ == "__main__":
    main()
