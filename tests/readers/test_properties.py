"""Random ontologies through each parser of ours, and random damage to good files."""

import json
import re
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiernum import HiernumError

OBO = "http://purl.obolibrary.org/obo/"
EXACT = "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"
PIECES = [*"\"'\\!{}[]()<>#&@^=:,;aя😀 ", "EXACT", "Class:", "[Term]", "is_a:", "]]>", '{a="b"}', "\\n"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(lambda p: " ".join("".join(p).split()))
# A label, a synonym, and numbers that pick the parents from the earlier terms.
terms = st.lists(
    st.tuples(texts.filter(bool), texts.filter(bool), st.lists(st.integers(0, 9), max_size=3)),
    min_size=1,
    max_size=6,
).map(lambda rows: [(n, a, b, sorted({p % n for p in up if n})) for n, (a, b, up) in enumerate(rows)])


def quoted(text):
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def obo(terms):
    return "".join(
        f'[Term]\nid: X:{n}\nsynonym: {quoted(synonym)} EXACT [A:1] {{a="b"}}\n'
        + "name: {} ! a note\n".format(re.sub(r"[\\!{}]", r"\\\g<0>", label))
        + "".join(f"is_a: X:{parent} ! {label.rstrip(chr(92))}\n" for parent in parents)
        for n, label, synonym, parents in terms
    )


def functional(terms):
    axioms = "".join(
        f"Declaration(Class(:X_{n})) # {label}\nAnnotationAssertion(rdfs:label :X_{n} {quoted(label)})"
        f"AnnotationAssertion(Annotation(:p {quoted(label)}@en)"
        f"<{EXACT}> :X_{n} {quoted(synonym)}^^xsd:string)"
        f"SubClassOf(:X_{n} ObjectIntersectionOf(owl:Thing {' '.join(f':X_{p}' for p in parents)}))"
        for n, label, synonym, parents in terms
    )
    return f"Prefix(:=<{OBO}>)Ontology({axioms})"


def manchester(terms):
    return f"Prefix: : <{OBO}>\n" + "".join(
        f"Class: X_{n} # {label}\nAnnotations: rdfs:label {quoted(label)},"
        f"Annotations: p {quoted(label)}@en <{EXACT}> {quoted(synonym)}^^xsd:string\n"
        f"SubClassOf: (p only (A or not B)){''.join(f' and (X_{p})' for p in parents)}\n"
        for n, label, synonym, parents in terms
    )


def owlxml(terms):
    axioms = "".join(
        f'<Declaration><Class IRI="X_{n}"/></Declaration>'
        + "".join(f'<SubClassOf><Class IRI="X_{n}"/><Class IRI="X_{p}"/></SubClassOf>' for p in parents)
        + "".join(
            f"<AnnotationAssertion><AnnotationProperty {name}/><IRI>X_{n}</IRI>"
            f"<Literal>{escape(text)}</Literal></AnnotationAssertion>"
            for name, text in (('abbreviatedIRI="rdfs:label"', label), (f'IRI="{EXACT}"', synonym))
        )
        for n, label, synonym, parents in terms
    )
    return f'<Ontology xml:base="{OBO}">{axioms}</Ontology>'


def rdfxml(terms):
    classes = "".join(
        f'<Class r:about="X_{n}"><label>{escape(label)}</label>'
        f'<hasExactSynonym xmlns="{EXACT.partition("#")[0]}#">{escape(synonym)}</hasExactSynonym>'
        + "".join(f'<subClassOf r:resource="X_{p}"/>' for p in parents)
        + "</Class>"
        for n, label, synonym, parents in terms
    )
    return (
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns="http://www.w3.org/2000/01/rdf-schema#" xml:base="{OBO}">{classes}</r:RDF>'
    )


def obographs(terms):
    nodes = [
        {"id": f"X:{n}", "lbl": label, "meta": {"synonyms": [{"pred": "hasExactSynonym", "val": synonym}]}}
        for n, label, synonym, _ in terms
    ]
    edges = [{"sub": f"X:{n}", "pred": "is_a", "obj": f"X:{p}"} for n, *_, parents in terms for p in parents]
    return json.dumps({"graphs": [{"nodes": nodes, "edges": edges}]})


@pytest.mark.parametrize("write", [obo, functional, manchester, owlxml, rdfxml, obographs])
@settings(max_examples=60)
@given(terms=terms, rng=st.randoms(use_true_random=False))
def test_what_is_written_is_read_in_any_order(reused_files, write, terms, rng):
    ontology = reused_files.load(write(rng.sample(terms, len(terms))))
    assert [(c.id, c.label, c.synonyms, c.parents) for c in ontology.values()] == [
        (f"X:{n}", label, (synonym,) * (synonym != label), tuple(f"X:{p}" for p in parents))
        for n, label, synonym, parents in terms
    ]


@pytest.mark.parametrize(
    "name",
    [f"fleet.{ending}" for ending in ("obo", "ofn", "omn", "owx", "owl", "ttl", "json")] + ["wordnet.xml"],
)
@settings(max_examples=80)
@given(rng=st.randoms(use_true_random=False))
def test_damage_gives_a_result_or_a_message(reused_files, name, rng):
    text = (reused_files.samples / name).read_text(encoding="utf-8")
    tokens = re.findall(r'"[^"\n]*"|<[^<>]*>|[\w:]+|\s+|.', text)
    for _ in range(rng.randint(1, 3)):
        others = tokens if rng.random() < 0.7 else ["", "5", "null", '""', "<>", "_:b", *PIECES]
        tokens[rng.randrange(len(tokens))] = rng.choice(others)
    with suppress(HiernumError):
        ontology = reused_files.load("".join(tokens), name, relations=["is-a", "part-of"], individuals=True)
        assert all(concept.label and concept.numbers[0] for concept in ontology.values())
