import gzip
import json

import pytest

from hiernum import HiernumError, Ontology

IRI = "http://example.org/2024/upper"
UPPER = "Prefix(:=<http://example.org/o#>) Ontology(<{}> SubClassOf(:Ship :Vessel))".format
WHOLE = {"ferry": ["ship"], "ship": ["vessel"], "vessel": []}
ALONE = {"ferry": ["ship"], "ship": []}


def importing(files, *iris):
    imports = ", ".join(f"<{iri}>" for iri in iris)
    return files.turtle(f"<urn:main> a owl:Ontology ; owl:imports {imports} . :Ferry rdfs:subClassOf :Ship .")


def catalog(entries):
    return f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entries}</catalog>'


@pytest.mark.parametrize(
    ("iri", "name", "own_iri"),
    [
        (IRI, "anything.ofn", IRI),
        (IRI, "anything.owl.gz", IRI.replace("http", "https") + "#"),
        (IRI, "upper.owl", "urn:other"),
        (IRI + ".owl", "upper.ofn", "urn:other"),
        (IRI + ".owl", "2024/upper.owl.gz", "urn:other"),
        ("parts/my%20upper.owl", "parts/my upper.owl", "urn:other"),
        ("file:/C:/Users/ann/upper.owl", "upper.owl", "urn:other"),
    ],
)
def test_an_import_beside_the_file(files, caplog, iri, name, own_iri):
    content = UPPER(own_iri).encode()
    files.write(gzip.compress(content) if name.endswith(".gz") else content, name)
    assert files.parents(importing(files, iri)) == WHOLE
    assert not caplog.text


@pytest.mark.parametrize(
    ("entries", "name"),
    [
        (f'<uri name="{IRI}" uri="../shared/u%201.owl"/>', "../shared/u 1.owl"),
        (f'<group xml:base="in/"><uri name="duplicate:{IRI}" uri="u.owl"/></group>', "in/u.owl"),
        (f'<uri name="{IRI}" uri="in\\u.owl"/>', "in/u.owl"),
        (f'<uri name="{IRI}" uri="file:/C:/Users/ann/u.owl"/>', "u.owl"),
        (f'<uri name="{IRI}" uri="FOLDER/in/u.owl"/>', "in/u.owl"),
        ('<rewriteURI uriStartString="http://example.org/" rewritePrefix="mirror/"/>', "mirror/2024/upper"),
    ],
)
def test_an_import_by_the_catalog(files, entries, name):
    files.write(catalog(entries.replace("FOLDER", files.folder.as_uri())), "catalog-v001.xml")
    files.write(UPPER("urn:other"), name)
    assert files.parents(importing(files, IRI)) == WHOLE


@pytest.mark.parametrize(
    "text",
    [
        "Ontology: <urn:a>\nImport: <upper.obo>",
        "Ontology(Import(<http://purl.obolibrary.org/obo/upper.owl>))",
        "<Ontology><Import>upper.obo</Import></Ontology>",
        "format-version: 1.2\nimport: upper\n[Term]\nid: X:2\n",
        json.dumps({"@id": "urn:a", "http://www.w3.org/2002/07/owl#imports": "upper.obo"}),
    ],
)
def test_every_syntax_imports(files, text):
    files.write("[Term]\nid: X:1\nname: vessel\n[Term]\nid: X:2\nname: ship\nis_a: X:1\n", "upper.obo")
    assert files.parents(text) == {"ship": ["vessel"], "vessel": []}


def test_imports_of_imports_from_the_working_folder(files, monkeypatch):
    files.write(files.turtle("<> owl:imports <upper.ofn>, <../o.owl> ."), "in/middle.ttl")
    files.write(UPPER("urn:other"), "in/upper.ofn")
    files.write(importing(files, "in/middle.ttl"))
    monkeypatch.chdir(files.folder)
    assert files.parents_in(Ontology.load("o.owl")) == WHOLE


def test_what_is_missing_is_reported_once_and_never_fetched(files, caplog, address):
    files.write(catalog(f'<uri name="{address}/b" uri="{address}/c"/>'), "catalog-v001.xml")
    files.write(files.turtle(f"<> owl:imports <{address}/a> ."), "middle.ttl")
    text = importing(files, f"{address}/a", f"{address}/b", "middle.ttl", "urn:main", "x" * 300, "%00")
    assert files.parents(text) == ALONE
    (record,) = caplog.records
    assert record.message.count(f"{address}/a") == record.message.count(f"{address}/b") == 1
    assert "urn:main" not in record.message
    with pytest.raises(HiernumError, match="fetches nothing"):
        Ontology.load(f"{address}/a.owl")


@pytest.mark.parametrize(
    "iri", ["OUTSIDE", "../private.owl", "in/..%2F..%2Fprivate.owl", "urn:m:../private.owl"]
)
def test_an_import_cannot_leave_the_folder(files, caplog, iri):
    files.write(catalog('<rewriteURI uriStartString="urn:m:" rewritePrefix="."/>'), "catalog-v001.xml")
    outside = files.write(UPPER("urn:other"), "../private.owl").resolve()
    assert files.parents(importing(files, iri.replace("OUTSIDE", outside.as_uri()))) == ALONE
    assert "private.owl" in caplog.text


def test_an_import_is_never_read_as_a_list(files):
    files.write("salaries > Ann > 100\nsalaries > Bob > 90\n", "notes")
    with pytest.raises(HiernumError, match="notes is imported, but is not OWL"):
        files.load(importing(files, "notes"))
