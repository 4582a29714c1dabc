"""Past a limit a file is refused. Below it the work is linear: the long inputs here would hang otherwise."""

import gzip
import json
from contextlib import suppress

import pytest

from hiernum import HiernumError
from hiernum.ontology.readers.shared import MAX_IRI, MAX_NESTING
from hiernum.ontology.readers.xmlfile import MAX_DEPTH, MAX_ENTITIES

SHIP = '<owl:Class rdf:about="#A"><rdfs:label>{}</rdfs:label></owl:Class>'.format
SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"


def nested(depth, before, inner, after):
    return before * depth + inner + after * depth


def doctype(declarations):
    return f"<!DOCTYPE rdf:RDF [{''.join(declarations)}]>"


NESTED = {
    "functional": lambda n: f"Ontology(SubClassOf(:A {nested(n, 'ObjectIntersectionOf(:B ', ':B', ')')}))",
    "Manchester": lambda n: f"Class: A SubClassOf: B, {nested(n, 'B or B and (', 'B', ')')}",
    "Manchester, not": lambda n: f"Class: A SubClassOf: B, {'not ' * n}B",
    "Manchester, notes": lambda n: f"Class: A SubClassOf: {nested(n, 'Annotations: ', '', 'p 1 ')} B",
    "OWL/XML": lambda n: (
        '<Ontology><SubClassOf><Class IRI="#A"/>'
        + nested(n, "<ObjectIntersectionOf>", '<Class IRI="#B"/>', "</ObjectIntersectionOf>")
        + "</SubClassOf></Ontology>"
    ),
    "JSON-LD": lambda n: (
        f'{{"@id": "#A", "{SUBCLASS}": {{"@id": "#B"}}, "urn:p": ' + nested(n, '{"urn:p": ', "1", "}") + "}"
    ),
    "Turtle, triples": lambda n: (
        f"<#A> <{SUBCLASS}> <#B> . <#A> <p> {nested(n, '<<( <s> <p> ', '1', ' )>>')} ."
    ),
}


@pytest.mark.parametrize("syntax", NESTED)
def test_nesting(files, syntax):
    assert files.load(NESTED[syntax](MAX_NESTING - 3)).ids == ("#A", "#B")
    for depth in MAX_NESTING + 1, 100_000:
        assert "limit" in files.refusal(NESTED[syntax](depth))


def test_rdf_nests_deeper(files):
    chain = nested(20_000, "[ owl:intersectionOf ( ", ":Ship", " ) ]")
    assert files.parents(files.turtle(f":Ferry rdfs:subClassOf {chain} ."))["ferry"] == ["ship"]

    def xml(depth):
        return files.rdfxml(
            nested(depth // 2, "<owl:Class><rdfs:seeAlso>", SHIP("ship"), "</rdfs:seeAlso></owl:Class>")
        )

    assert files.parents(xml(MAX_DEPTH - 10)) == {"ship": []}
    assert "limit" in files.refusal(xml(10 * MAX_DEPTH))


LAUGHS = ['<!ENTITY e0 "ha">', *(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))]
BOMBS = {
    "nested": (LAUGHS, "&e11;"),
    "declared last first": (LAUGHS[::-1], "&e11;"),
    "one long entity, often": ([f'<!ENTITY e "{"a" * 50_000}">'], "&e;" * 50_000),
    "a short entity, often": ([f'<!ENTITY e "{"a" * 200}">'], "&e;" * 50_000),
    "a circle": (['<!ENTITY a "&b;">', '<!ENTITY b "&a;">'], "&a;"),
    "too many": ([f'<!ENTITY e{n} "&e{n + 1};">' for n in range(MAX_ENTITIES + 1)], "&e0;"),
    "a default": ([f'<!ATTLIST b note CDATA "{"a" * 50_000}">'], "<b/>" * 50_000),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_entity_expansion(files, bomb):
    declarations, label = BOMBS[bomb]
    assert "limit" in files.refusal(files.rdfxml(SHIP(label), doctype(declarations)))


def test_entities_within_entities_are_read(files):
    assert files.parents(files.rdfxml(SHIP("&e1;"), doctype(LAUGHS[:2]))) == {"ha" * 10: []}


def test_nothing_external_is_read(files, address):
    private = files.write('<!ENTITY e "private">', "private.dtd").as_uri()
    for place in private, address:
        for declaration in f'<!ENTITY e SYSTEM "{place}">', f'<!ENTITY % p SYSTEM "{place}"> %p;':
            assert "external entity" in files.refusal(files.rdfxml(SHIP("&e;"), doctype([declaration])))
        prolog = f'<!DOCTYPE rdf:RDF SYSTEM "{place}">'
        assert files.parents(files.rdfxml(SHIP("ship"), prolog)) == {"ship": []}
        assert "undefined entity" in files.refusal(files.rdfxml(SHIP("&e;"), prolog))


@pytest.mark.parametrize(
    "text",
    [
        "@prefix : <LONG> . :a a :b .",
        "Prefix(:=<LONG>) Ontology()",
        "Prefix: : <LONG>",
        '<Ontology><Prefix name="" IRI="LONG"/></Ontology>',
        '<RDF xmlns="urn:rdf" xml:base="LONG"><a/></RDF>',
        '<RDF xmlns="LONG"/>',
        '{"@context": {"@base": "LONG/"}, "@id": "a", "@type": "b"}',
    ],
)
def test_a_prefix_cannot_expand_without_end(files, text):
    assert "limit" in files.refusal(text.replace("LONG", "http://example.org/" + "a" * MAX_IRI))


def test_a_saved_context_cannot_expand_without_end(files):
    files.write(json.dumps({"@context": {}, "note": "a" * 100_000}), "terms")
    assert "limit" in files.refusal(json.dumps([{"@context": "terms"}] * 1_000))


def test_jsonld_terms_that_define_each_other(files):
    def chain(length):
        terms = {f"t{n}": f"t{n + 1}:" for n in range(length)} | {f"t{length}": "urn:x:"}
        return json.dumps({"@context": terms, "@id": "#A", SUBCLASS: {"@id": "#B"}})

    assert len(files.load(chain(MAX_NESTING // 2))) == 2
    assert "limit" in files.refusal(chain(30_000))


def test_a_gzip_that_unpacks_without_end(files):
    assert "unpacks to more than" in files.refusal(gzip.compress(b" " * (1 << 20)) * 200, "o.obo.gz")


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        ("{}", "\n"),
        ("Prefix(", " "),
        ("Ontology(", "a"),
        ("Ontology(", "1"),
        ("Class: A Annotations: p ", "1"),
        ("Class: A\nRule: ", '\\"'),
        ("Class: A\nRule: ", "' \\"),
        ("Class: A\nRule: ", "< "),
        ("<a> <b> ", '"<<'),
        ("[Term]\nid: A\nname: ", '{\\"'),
        ("[Term]\nid: A\nname: ", '{a="\\"'),
        ("[Term]\nid: A\nname: ", ' {a=\\"'),
        ("[Term]\nid: A\nsynonym: ", '" '),
        ("[Term]\nid: A\nsynonym: ", '"a['),
        ("[Term]\nid: A\nsynonym: a", " "),
        ("[Term]\nid: A\nis_a: B ", "{ "),
        ("[Term]\nid: A", "\n "),
        ("[Term]\nid: A", "\\\n"),
    ],
)
def test_long_runs_end_in_a_result_or_a_message(files, start, unit):
    with suppress(HiernumError):
        assert len(files.load(start + unit * 200_000 + "x !"))
