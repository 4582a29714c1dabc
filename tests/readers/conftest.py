import socket
from pathlib import Path

import pytest

from hiernum import HiernumError, Ontology

PREFIXES = """@prefix : <http://example.org/o#> .
@prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
NAMESPACES = (
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#" '
    'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"'
)


class Files:
    """Writes small ontologies into a scratch folder, and loads them."""

    samples = Path(__file__).parent / "samples"

    def __init__(self, folder):
        self.folder = folder

    def write(self, content, name="o.owl"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, content, name="o.owl", **options):
        return Ontology.load(self.write(content, name), **options)

    def refusal(self, content, name="o.owl", **options):
        """The message, which must name the file."""
        with pytest.raises(HiernumError) as caught:
            self.load(content, name, **options)
        assert Path(name).name in str(caught.value)
        return str(caught.value)

    def parents(self, content, name="o.owl", **options):
        return self.parents_in(self.load(content, name, **options))

    @staticmethod
    def parents_in(ontology):
        """Each label with its parents' labels."""
        return {c.label: sorted(ontology[parent].label for parent in c.parents) for c in ontology.values()}

    @staticmethod
    def facts(ontology):
        return {
            c.id: (c.names, c.definition, c.parents, c.equivalents, c.opposites, list(map(str, c.numbers)))
            for c in ontology.values()
        }

    @staticmethod
    def turtle(body):
        return PREFIXES + body

    @staticmethod
    def rdfxml(body, prolog=""):
        return f"{prolog}<rdf:RDF {NAMESPACES}>\n{body}\n</rdf:RDF>"


@pytest.fixture(scope="session")
def reused_files(tmp_path_factory):
    """For hypothesis, which calls a test many times with one fixture."""
    return Files(tmp_path_factory.mktemp("examples"))


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path / "ontologies")


@pytest.fixture
def address():
    """The address of a server of the test's own, which fails the test if anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            server.accept()
