"""One ontology in every syntax, saved in many ways, and what each syntax has of its own."""

import gzip
import json
from pathlib import Path

import owlready2
import pytest
import rdflib

from hiernum import HiernumError, Ontology

SAMPLES = Path(__file__).parent / "samples"
TEXTS = {path.suffix[1:]: path.read_text(encoding="utf-8") for path in sorted(SAMPLES.glob("fleet.*"))}
GRAPH = rdflib.Graph().parse(SAMPLES / "fleet.ttl")
TEXTS |= {syntax: GRAPH.serialize(format=syntax) for syntax in ("nt", "json-ld", "xml", "longturtle", "trig")}
TEXTS["compact json-ld"] = GRAPH.serialize(format="json-ld", auto_compact=True)
TEXTS["nq"] = TEXTS["nt"].replace(" .\n", " <urn:graph> .\n")
EVERYTHING = {"relations": ["is-a", "part-of", "cause-effect"], "individuals": True}
SAVED = {
    "as it is": str.encode,
    "gzipped": lambda text: gzip.compress(text.encode()),
    "by Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "with bare returns": lambda text: text.replace("\n", "\r").encode(),
    "pasted": lambda text: ("\n\n  " + text.replace("\n", " \n").rstrip()).encode(),
}


def test_what_is_read(files):
    fleet = Ontology.load(SAMPLES / "fleet.obo", **EVERYTHING)
    assert files.parents_in(fleet) == {
        **{"vessel": [], "ship": ["vessel"], "steamer": ["vessel"], "ferry": ["ship", "steamer"]},
        **{"ramp": ["ferry"], "Aurora": ["ferry"], "storm": [], "calm": [], "wreck": ["storm"]},
    }
    ship = fleet["FL:2"]
    assert [(name.text, name.kind) for name in ship.names] == [
        ("ship", "label"),
        ('seagoing "vessel"', "synonym"),
        ("boat", "loose"),
    ]
    assert (ship.equivalents, ship.definition) == (("FL:5",), "")
    assert fleet["FL:1"].definition == "A craft that floats."
    assert fleet["FL:8"].opposites == ("FL:6",)
    assert (fleet["FL:20"].id, fleet["FL:9"].id) == ("FL:2", "FL:3")


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("syntax", TEXTS)
def test_every_syntax_gives_the_same_whatever_its_name(files, syntax, saved):
    for options in {}, EVERYTHING:
        expected = Ontology.load(SAMPLES / "fleet.obo", **options)
        found = files.load(SAVED[saved](TEXTS[syntax]), "fleet.owl", **options)
        assert files.facts(found) == files.facts(expected)
        assert found.contents.old_ids == expected.contents.old_ids


def test_live_objects(files):
    world, dataset = owlready2.World(), rdflib.Dataset()
    loaded = world.get_ontology(files.write(TEXTS["xml"]).as_uri()).load()
    dataset.graph(rdflib.URIRef("urn:graph")).parse(SAMPLES / "fleet.ttl")
    expected = files.facts(Ontology.load(SAMPLES / "fleet.obo", **EVERYTHING))
    for source in GRAPH, dataset, loaded, world:
        assert files.facts(Ontology.load(source, **EVERYTHING)) == expected
    with pytest.raises(HiernumError, match="type dict"):
        Ontology.load({})


@pytest.mark.parametrize("syntax", ["owl", "owx", "ofn", "json", "json-ld", "ttl", "nt"])
def test_a_file_that_is_cut_off_is_refused(files, syntax):
    text = TEXTS[syntax]
    ends = [end for end in range(100, len(text) - 3, 37) if not text[:end].rstrip().endswith(".")]
    for end in ends:
        assert "line" in files.refusal(text[:end])


@pytest.mark.parametrize(
    ("syntax", "right", "wrong"),
    [
        ("obo", 'synonym: "boat" RELATED', 'synonym: "boat RELATED'),
        ("obo", "id: FL:4", "id: FL 4"),
        ("obo", "[Instance]", "[Instanse]"),
        ("obo", "is_a: FL:1", "is_a: "),
        ("ttl", "obo:FL_4 a", "ob:FL_4 a"),
        ("owl", "<rdfs:label>steamer", "<rdfs:label>steamer & tug"),
        ("ofn", "EquivalentClasses(:FL_2", "EquivalentClass(:FL_2"),
        ("ofn", "SubClassOf(:FL_7", "SubClassOf(x:FL_7"),
        ("omn", "Types: FL_3", "Types: FL_3 and )"),
        ("owx", "<ClassAssertion><Class IRI=", "<ClassAssertion><Class abbreviatedIRI="),
        ("json", '"lbl": "ramp"', '"lbl" "ramp"'),
    ],
)
def test_an_error_names_its_line(files, syntax, right, wrong):
    line = TEXTS[syntax].partition(right)[0].count("\n") + 1
    assert f"line {line}:" in files.refusal(TEXTS[syntax].replace(right, wrong))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"# to do\n", "only comments"),
        (b"404: Not Found", "Not Found"),
        (b"\n<!-- page -->\n<html lang=en><body>", "HTML"),
        (b'<?xml version="1.0"?>\n<!DOCTYPE html PUBLIC "x" "y"><html/>', "HTML"),
        (b"<Error><Code>AccessDenied</Code></Error>", "<Error>"),
        (b'{"message": "Not Found"}', "no concepts"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        (b"%PDF-1.7", "PDF"),
        (b"PK\3\4 word/document.xml", "zip"),
        (b"\1\2\3\4\0\5\6\7", "binary"),
        (gzip.compress(TEXTS["obo"].encode())[:-30], "cut-off gzip"),
        (TEXTS["owl"].encode("cp1251"), "not UTF-8"),
        (b'<?xml version="1.0" encoding="runes"?><a/>', "runes"),
        (b"format-version: 1.2\n", "no concepts"),
        (b"Ontology()", "no concepts"),
        (b'{"graphs": [{"nodes": [{"lbl": "ship"}]}]}', "has no 'id'"),
        (b'{"graphs": [{"nodes": [{"id": "X:1", "type": "KIND"}]}]}', "wrong type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_ontology_is_named(files, content, cause):
    assert cause in files.refusal(content)


@pytest.mark.parametrize("syntax", ["ttl", "owl", "owx", "ofn", "omn", "json", "compact json-ld"])
def test_text_above_an_ontology_does_not_make_it_a_table(files, syntax):
    assert "line 1: found '```'" in files.refusal(f"```\n{TEXTS[syntax]}```\n", "pasted.txt")


def test_a_folder_or_a_missing_file(files):
    folder = files.write(TEXTS["obo"], "fleet.obo").parent
    for source, cause in (folder, "such as fleet.obo"), (folder / "x.owl", "Cannot read"):
        with pytest.raises(HiernumError, match=cause):
            Ontology.load(source)


@pytest.mark.parametrize("syntax", ["owl", "owx"])
@pytest.mark.parametrize(
    ("declared", "real"),
    [("windows-1251", "cp1251"), ("KOI8-R", "koi8_r"), ("Shift_JIS", "shift_jis"), ("windows-1251", "utf-8")],
)
def test_the_encoding_that_xml_declares(files, syntax, declared, real):
    text = f"<?xml version='1.0' encoding='{declared}'?>\n" + TEXTS[syntax].partition("\n")[2]
    assert files.load(text.encode(real))["FL:3"].synonyms == ("паром",)


@pytest.mark.parametrize(
    "text",
    [
        '<CargoShip> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <Vessel> ; <note> "<b>big</b>" .',
        "PREFIX r: <http://www.w3.org/2000/01/rdf-schema#>\n<#CargoShip> r:subClassOf <#Vessel> .",
        "# licence\n" * 20_000 + "Class: CargoShip SubClassOf: Vessel",
        "Class: 'cargo ship' SubClassOf: Vessel,\nClass: Vessel",
        "Class: CargoShip SubClassOf: Vessel,, owl:Thing\nRule: Vessel(?x) -> Vessel(?x)",
        "Prefix ( : = <urn:x:> )\nOntology( SubClassOf( :CargoShip :Vessel ) HasKey(:Vessel () (:code)) )",
        '<Ontology><SubClassOf><Class IRI="#CargoShip"/><Class IRI="#Vessel"/></SubClassOf></Ontology>',
        '{"@id": "#CargoShip", "http://www.w3.org/2000/01/rdf-schema#subClassOf": {"@id": "#Vessel"}}',
        '{"nodes": [{"id": "a.b:1", "lbl": "cargo ship"}, {"id": "X:2", "lbl": "vessel"}],'
        '"edges": [{"sub": "a.b:1", "pred": "rdfs:subClassOf", "obj": "X:2"}]}',
        "[term]\nID: 1\nName: vessel\n\n[Term] ! new\n  id : 2\n  name:cargo ship\n  Is-a: 1",
        '[Term]\nid: 1\nname: vessel\n[Term]\nid: 2\nname: cargo \\\nship {source="a ! b"} ! c\nis_a 1\n',
    ],
    ids=range(11),
)
def test_as_people_type_them(files, text):
    assert files.parents(text) == {"cargo ship": ["vessel"], "vessel": []}


def test_rdfxml_as_early_editors_wrote_it(files):
    body = """<owl:Class rdf:ID="3Master" xml:lang="RU"><rdfs:label>барк</rdfs:label>
        <rdfs:comment rdf:parseType="Literal">A <b>tall</b> ship</rdfs:comment>
        <rdfs:subClassOf rdf:nodeID="n"/></owl:Class>
      <owl:Class rdf:nodeID="n"><owl:intersectionOf rdf:parseType="Collection">
        <rdfs:Class about="#Ship"><rdfs:subClassOf resource="#Vessel"/></rdfs:Class>
      </owl:intersectionOf></owl:Class>"""
    ontology = files.load(files.rdfxml(body))
    assert files.parents_in(ontology) == {"барк": ["ship"], "ship": ["vessel"], "vessel": []}
    assert (ontology["#3Master"].names[0].language, ontology["#3Master"].definition) == ("ru", "A tall ship")


def test_manchester_names_that_are_datatypes_too(files):
    text = "DataProperty: length\nClass: float SubClassOf: string, length some float[> 1.5f]\nClass: label"
    assert files.parents(text) == {"float": ["string"], "string": [], "label": []}


def test_obo_synonyms_old_and_sloppy(files):
    text = """synonymtypedef: SHORT "short form" EXACT
[Term]
id: X:1
name: ship
exact_synonym: "old" []
broad_synonym: "wide" []
synonym: "a 12" gun ship" EXACT []
synonym: "S" SHORT []
synonym: “curly” EXACT []
synonym: "unscoped" []
property_value: skos:altLabel "alt" xsd:string
"""
    ship = files.load(text)["X:1"]
    assert set(ship.synonyms) == {"old", 'a 12" gun ship', "S", "curly", "alt"}
    assert {name.text for name in ship.names if name.kind == "loose"} == {"wide", "unscoped"}


def test_obo_relations_by_their_typedefs(files):
    text = """[Term]\nid: ship\nrelationship: r2 hull
[Term]\nid: hull\nrelationship: part_of car {gci_relation="in", gci_filler="X:1"}
[Term]\nid: keel\nrelationship: r1 hull ! a note\nrelationship: near ship
[Typedef]\nid: r0\nxref: BFO:0000050\n[Typedef]\nid: r1\nis_a: r0\n[Typedef]\nid: r2\ninverse_of: r1\n"""
    assert files.parents(text, relations="part-of") == {"ship": [], "hull": ["ship"], "keel": ["hull"]}


@pytest.mark.parametrize("end", ["is_a: FL:", "is_a: F", 'synonym: "sea', "name:", "[Te"])
def test_obo_cut_off_in_a_line(files, end):
    assert "line" in files.refusal(TEXTS["obo"] + end)


def test_a_jsonld_context_is_read_from_beside_it_and_never_fetched(files, address):
    document = json.dumps({"@context": f"{address}/terms", "@id": "#Ship", "under": "#Vessel"})
    assert "Save that context beside it as 'terms'" in files.refusal(document)
    assert "JSON-LD" in files.refusal(json.dumps({"@context": {"@import": f"{address}/terms"}, "@id": "a"}))
    under = {"@id": "http://www.w3.org/2000/01/rdf-schema#subClassOf", "@type": "@id"}
    files.write(json.dumps({"@context": {"under": under}}), "terms.jsonld")
    assert files.parents(document) == {"ship": ["vessel"], "vessel": []}
    files.write(json.dumps({"@context": [f"{address}/terms"] * 2}), "terms.jsonld")
    assert "JSON-LD" in files.refusal(document)
