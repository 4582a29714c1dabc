"""Whether every ontology in a folder loads whole, and how fast HPO loads beside pronto and owlready2.

    python benchmarks/loading.py DATA/ontologies [--wordnet /usr/share/wordnet] [--rdfxml hp.owl]

Counts: each file's live concepts are counted a second time by code that shares nothing with hiernum's
readers: rdflib for RDF, horned-owl for OWL's own syntaxes, and a search for lines or elements for the rest.
The exit status is 1 if a count differs.

Speed: the folder's hp.obo.gz is unpacked, and fastobo writes it as RDF/XML unless --rdfxml gives that file.
Each run has a process of its own, the readers take turns, and the best run counts. Imports of Python modules
are not timed, but are in the peak memory. hiernum is timed until every concept has its names and a number
can be given. owlready2 is timed twice: to its SQLite store, where no class is a Python object yet, and to
the names and parents of the live classes.
"""

import argparse
import gzip
import json
import logging
import re
import resource
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from hiernum.common.terminal import format_table

# Independent counts


def content(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def count_rdf(data: bytes, syntax: str) -> int:
    """Named classes and SKOS concepts, and what is named as a parent, less the deprecated."""
    from rdflib import OWL, RDF, RDFS, SKOS, Graph, URIRef

    graph = Graph().parse(data=data, format=syntax)
    found = {
        node for kind in (OWL.Class, RDFS.Class, SKOS.Concept) for node in graph.subjects(RDF.type, kind)
    }
    found |= {end for link in (RDFS.subClassOf, SKOS.broader) for pair in graph[:link] for end in pair}
    found -= {node for node, flag in graph[: OWL.deprecated] if str(flag) == "true"}
    return sum(isinstance(node, URIRef) and not str(node).startswith((str(OWL), str(RDFS))) for node in found)


def count_owl(text: str, syntax: str) -> int:
    """Declared classes, both sides of SubClassOf and the genus of each definition, less the deprecated."""
    import pyhornedowl
    from pyhornedowl import model

    def named(expression) -> list[str]:
        if isinstance(expression, model.ObjectIntersectionOf):
            return [iri for part in expression.first for iri in named(part)]
        return [str(expression.first)] if isinstance(expression, model.Class) else []

    found, deprecated = set(), set()
    for axiom in (a.component for a in pyhornedowl.open_ontology_from_string(text, syntax).get_axioms()):
        if isinstance(axiom, model.DeclareClass):
            found.update(named(axiom.first))
        elif isinstance(axiom, model.SubClassOf) and isinstance(axiom.sub, model.Class):
            found.update(named(axiom.sub) + named(axiom.sup))
        elif isinstance(axiom, model.EquivalentClasses):
            found.update(iri for member in axiom.first for iri in named(member))
        elif isinstance(axiom, model.AnnotationAssertion) and str(axiom.ann.ap.first).endswith("#deprecated"):
            deprecated.add(str(axiom.subject))
    return sum("/owl#" not in iri for iri in found - deprecated)


def count_again(path: Path) -> tuple[str, int]:
    """The method and the count."""
    if path.is_dir():
        return "lines", sum(len(re.findall(rb"(?m)^\d{8} ", content(file))) for file in path.glob("data.*"))
    data, ending = content(path), Path(path.name.removesuffix(".gz")).suffix
    text = data.decode()
    if ending == ".obo":
        stanzas = text.split("\n[")
        return "stanzas", sum(s.startswith("Term]") and "\nis_obsolete: true" not in s for s in stanzas)
    if ending == ".json":
        classes = [node for node in json.loads(text)["graphs"][0]["nodes"] if node.get("type") == "CLASS"]
        return "nodes", sum(not node.get("meta", {}).get("deprecated") for node in classes)
    if ending == ".txt":
        return "lines", sum(line[:1].isdigit() for line in text.splitlines())
    if ending == ".omn":
        return "frames", len(set(re.findall(r"(?m)^Class: (?!owl:)(\S+)", text)))
    if "<LexicalResource" in text:
        return "elements", text.count("<Synset ")
    if ending == ".owx" or text.startswith("Prefix("):
        return "horned-owl", count_owl(text, "owx" if ending == ".owx" else "ofn")
    return "rdflib", count_rdf(data, {".ttl": "turtle", ".nt": "nt", ".jsonld": "json-ld"}.get(ending, "xml"))


def check_counts(paths: list[Path]) -> bool:
    from hiernum import Ontology

    logging.disable(logging.WARNING)  # absent imports
    rows = []
    for path in paths:
        start = time.perf_counter()
        count = len(Ontology.load(path))
        seconds = time.perf_counter() - start
        method, other = count_again(path)
        rows.append((path.name, f"{seconds:.2f}", count, other, method, "yes" if count == other else "NO"))
    print(format_table(("file", "seconds", "concepts", "counted again", "by", "equal"), rows))
    return all(row[-1] == "yes" for row in rows)


# Speed. Each function imports what it needs and returns the job to be timed, which returns its count.


def hiernum_load():
    from hiernum import Ontology
    from hiernum.ontology.readers import obo  # noqa: F401
    from hiernum.ontology.readers.rdf import rdfxml  # noqa: F401

    def load(path: Path) -> int:
        ontology = Ontology.load(path)
        assert ontology.deepest and ontology[ontology.ids[-1]].numbers[0]
        return len(ontology)

    return load


def pronto_load():
    import pronto

    return lambda path: sum(not term.obsolete for term in pronto.Ontology(path, encoding="utf-8").terms())


def owlready2_store():
    import owlready2

    def load(path: Path) -> str:
        owlready2.World().get_ontology(path.as_uri()).load()
        return ""

    return load


def owlready2_load():
    import owlready2

    def load(path: Path) -> int:
        ontology = owlready2.World().get_ontology(path.as_uri()).load()
        live = [term for term in ontology.classes() if not any(term.deprecated)]
        return len([(term.label, getattr(term, "hasExactSynonym", ()), term.is_a) for term in live])

    return load


LOADERS = {
    "hiernum": hiernum_load,
    "pronto": pronto_load,
    "owlready2 with names and parents": owlready2_load,
    "owlready2 to its store only": owlready2_store,
}


def measure(loader: str, path: Path) -> None:
    load = LOADERS[loader]()
    start = time.perf_counter()
    concepts = load(path)
    seconds = time.perf_counter() - start
    if (status := Path("/proc/self/status")).exists():  # Linux carries ru_maxrss over from the parent.
        megabytes = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    else:
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(json.dumps([seconds, megabytes, concepts]))


def race(syntax: str, path: Path, loaders: list[str], runs: int) -> list[tuple]:
    results: dict[str, list] = {loader: [] for loader in loaders}
    for loader in loaders * runs:
        output = subprocess.check_output([sys.executable, __file__, path, "--measure", loader])
        results[loader].append(json.loads(output.splitlines()[-1]))
    best = {loader: min(own) for loader, own in results.items()}
    title, ours = f"{syntax}, {path.stat().st_size / 1e6:.0f} MB", best["hiernum"][0]
    return [
        (title, loader, concepts, f"{seconds:.2f}", f"{seconds / ours:.1f}", round(megabytes))
        for loader, (seconds, megabytes, concepts) in best.items()
    ]


def compare_speed(source: Path, given_rdfxml: Path | None, runs: int) -> None:
    import fastobo

    with TemporaryDirectory() as scratch:
        obo, rdfxml = Path(scratch, "terms.obo"), Path(scratch, "terms.owl")
        obo.write_bytes(content(source))
        if given_rdfxml:
            rdfxml.write_bytes(content(given_rdfxml))
        else:
            fastobo.dump_owl(fastobo.load(str(obo)), str(rdfxml), format="rdf")
        if b"\nimport:" in obo.read_bytes() or b"<owl:imports" in rdfxml.read_bytes():
            sys.exit("The peers would fetch this ontology's imports. Give one that has none.")
        rows = race("OBO", obo, ["hiernum", "pronto"], runs)
        rows += race("RDF/XML", rdfxml, [loader for loader in LOADERS if loader != "pronto"], runs)
    print(format_table(("HPO as", "reader", "concepts", "seconds", "times hiernum's", "peak MB"), rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="ontologies, hp.obo.gz among them")
    parser.add_argument("--wordnet", type=Path, help="WordNet's database folder, to count too")
    parser.add_argument("--rdfxml", type=Path, help="HPO as RDF/XML")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--measure", choices=LOADERS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure, options.folder)
        return
    files = sorted(path for path in options.folder.rglob("*") if path.is_file())
    equal = check_counts(files + [options.wordnet] * bool(options.wordnet))
    print()
    compare_speed(options.folder / "hp.obo.gz", options.rdfxml, options.runs)
    peers = "owlready2", "pronto", "fastobo", "rdflib", "py-horned-owl"
    print("\n" + ", ".join(f"{peer} {version(peer)}" for peer in peers))
    sys.exit(not equal)


if __name__ == "__main__":
    main()
