"""The bundled ontology and its sample pairs."""

import re
from itertools import combinations
from pathlib import Path

import pytest
import rdflib
from rdflib import OWL, RDF, RDFS, SKOS

from hiernum.ontology import Ontology
from hiernum.tables import read_pairs
from hiernum.tagging import Tagger

FOLDER = Path(__file__).parents[1] / "ontologies"
NEWS = "https://example.org/hiernum/political-news#"
OBO = rdflib.Namespace("http://purl.obolibrary.org/obo/")
# Within a line all are relatives, and no two lines are related.
TOPICS = [
    "Election Referendum VoteCount",
    "Rifle Missile Bomb",
    "Airstrike Shelling Ambush Invasion",
    "Earthquake Flood Famine",
    "Inflation Recession TaxCut",
    "Arrest Trial Acquittal",
    "Negotiations Summit Ceasefire",
    "Bribery Embezzlement ElectoralFraud",
    "President PrimeMinister Lawmaker",
    "Refugee Migrant Hostage",
    "Terrorist Militant Rebel",
    "Parliament Government Ministry",
    "Protest Boycott LabourStrike",
    "StateBorder CapitalCity Province",
]


@pytest.fixture(scope="module")
def graph():
    return rdflib.Graph().parse(FOLDER / "political-news.ttl")


@pytest.fixture(scope="module")
def onto():
    return Ontology.load()


def test_every_concept_is_named_in_both_languages_and_defined(graph, onto):
    classes = set(graph.subjects(RDF.type, OWL.Class))
    assert set(map(str, classes)) == set(onto) and len(classes) >= 200
    for concept in classes:
        assert re.fullmatch(re.escape(NEWS) + "[A-Za-z]+", concept)
        assert sorted(label.language for label in graph.objects(concept, RDFS.label)) == ["en", "ru"]
        assert {name.language for name in graph.objects(concept, SKOS.altLabel)} == {"en", "ru"}
        assert [text.language for text in graph.objects(concept, SKOS.definition)] == ["en"]


def test_it_keeps_to_the_el_profile(graph):
    annotations = {RDFS.label, RDFS.comment, *graph.subjects(RDF.type, OWL.AnnotationProperty)}
    assert set(graph.predicates()) - annotations == {
        RDF.type,
        RDFS.subClassOf,
        OWL.onProperty,
        OWL.someValuesFrom,
    }
    assert OBO.RO_0002604 in annotations
    assert set(graph.objects(None, OWL.onProperty)) == {OBO.BFO_0000050, OBO.RO_0002411}
    for link in (RDFS.subClassOf, OWL.someValuesFrom, OBO.RO_0002604):
        for target in graph.objects(None, link):
            assert graph.value(target, RDF.type) in (OWL.Class, OWL.Restriction)


def test_the_general_layer_divides_into_opposites(graph):
    layer = [rdflib.URIRef(NEWS + "AnyEntity")]
    for node in layer:
        children = set(graph.subjects(RDFS.subClassOf, node))
        halves = [child for child in children if graph.value(child, OBO.RO_0002604) in children]
        if len(layer) < 15:
            assert len(halves) == 2
            layer += halves
    assert len(layer) == 15
    assert all((b, OBO.RO_0002604, a) in graph for a, b in graph.subject_objects(OBO.RO_0002604))


def test_the_attack_concepts(graph, onto):
    for name, parent in [
        ("civilian", "person"),
        ("military person", "person"),
        ("мирные жертвы", "гражданское лицо"),
        ("combat losses", "military person"),
        ("terrorist", "person"),
    ]:
        (below,), (above,) = onto.find(name), onto.find(parent)
        assert any(a.is_ancestor_of(b) for a in above.numbers for b in below.numbers)
    links = graph.objects(rdflib.URIRef(NEWS + "Attack"), RDFS.subClassOf)
    assert rdflib.URIRef(NEWS + "CivilianCasualties") in [
        graph.value(link, OWL.someValuesFrom) for link in links
    ]
    assert sum(len(concept.parents) > 1 for concept in onto.values()) >= 10


def test_all_three_relations_number_without_a_cycle(caplog):
    onto = Ontology.load(relations=("is-a", "part-of", "cause-effect"))
    assert len(onto[NEWS + "CivilianCasualties"].numbers) > 2
    assert not caplog.text


def test_relatives_are_alike_and_other_topics_are_not(onto):
    topic = {NEWS + name: line for line in TOPICS for name in line.split()}
    wrong = [
        (a, b) for a, b in combinations(topic, 2) if (onto.similarity(a, b) > 0.5) != (topic[a] == topic[b])
    ]
    assert wrong == []
    # Under the general layer's third level, this is the depth at which strangers score at most a half.
    assert min(len(number) for c in onto.values() if not c.children for number in c.numbers) >= 6


def test_every_name_tags_as_its_own_concept(onto):
    tagger = Tagger(onto)
    found = {
        (name.text, concept.id): [(m.concept, m.start, m.end, m.negated) for m in tagger.tag(name.text)]
        for concept in onto.values()
        for name in concept.names
    }
    assert {text: tags for (text, own), tags in found.items() if tags != [(own, 0, len(text), False)]} == {}


def test_everyday_prose_has_no_concepts(onto):
    text = (
        "In general it is important to state the right time and place, and to act on a good idea. We "
        "talk at a party, and the world may change. Правда, мир велик, и у каждого своё дело и место."
    )
    assert [text[m.start : m.end] for m in Tagger(onto).tag(text)] == []


def test_the_sample_pairs(onto):
    pairs = read_pairs(FOLDER / "political-news-pairs.csv", scores=True)
    assert len(set(zip(pairs.first, pairs.second, strict=True))) == len(pairs) >= 190
    assert (pairs.scores.min(), pairs.scores.max()) == (0, 1)
    assert 0.1 < sum(not text.isascii() for text in pairs.second) / len(pairs) < 0.5
    tagger = Tagger(onto)
    assert sum(bool(tagger.tag(text)) for text in pairs.first) > 0.9 * len(pairs)
