"""What the statements of OWL, RDFS and SKOS mean for concepts."""

import pytest

SOME = "[ owl:onProperty {} ; owl:someValuesFrom {} ]".format


@pytest.mark.parametrize(
    "body",
    [
        ":Ferry rdfs:subClassOf :Ship, :Ferry, owl:Thing . owl:Nothing rdfs:subClassOf :Ferry .",
        ":Ferry rdfs:subClassOf [ owl:intersectionOf ( [ owl:intersectionOf ( :Ship ) ] ) ] .",
        f":Ferry owl:intersectionOf ( :Ship {SOME(':carries', ':Car')} ) .",
        "[ owl:intersectionOf ( :Ship ) ] owl:equivalentClass :Ferry .",
        ':Ferry owl:intersectionOf ( :C1 ) . :C1 rdfs:label "ship" .',
        ":Ship owl:equivalentClass [ owl:unionOf ( :Ferry ) ] . :Ferry a owl:Class .",
        ":Ship owl:disjointUnionOf ( :Ferry ) . :Ferry a owl:Class .",
        ":Ferry rdfs:subClassOf :Ship, [ owl:unionOf ( :Ship :Car ) ], [ owl:complementOf :Car ] .",
        ":Ferry rdfs:subClassOf :Ship ; owl:equivalentClass <http://elsewhere.org/Boat> .",
        ":Ferry rdfs:subClassOf :Ship . :p a owl:ObjectProperty ; rdfs:subClassOf :Ship .",
        ":Ferry rdfs:subClassOf _:a . _:a owl:intersectionOf _:l . _:l rdf:first _:a ; rdf:rest _:m ."
        "_:m rdf:first :Ship ; rdf:rest _:l .",
        ":Ferry rdfs:subClassOf :Ship . :Old a owl:DeprecatedClass . :Older a owl:Class ; owl:deprecated 1 .",
        ":Ferry rdfs:subClassOf :Ship ; owl:deprecated false . :Aurora a :Ferry .",
        ":Ship skos:narrower :Ferry ; skos:broadMatch <http://elsewhere.org/Vessel> .",
        ":Ferry skos:broader :Ship . :Ship skos:broader :S . :S a skos:ConceptScheme .",
        ":Ferry skos:inScheme :S ; skos:broaderTransitive :Ship . :Ship skos:inScheme :S ."
        ":G a skos:Collection ; skos:inScheme :S ; skos:member :Ship .",
        ":Ferry a skos:Concept, owl:NamedIndividual ; :up :Ship . :Ship skos:topConceptOf :S ."
        ":up rdfs:subPropertyOf skos:broader .",
    ],
)
def test_ways_to_put_one_concept_under_another(files, body):
    assert files.parents(files.turtle(body)) == {"ferry": ["ship"], "ship": []}


@pytest.mark.parametrize(
    "body",
    [
        ":Boat owl:equivalentClass :Ship .",
        ":Ship owl:equivalentClass :Boat .",
        ":Boat a owl:Class ; owl:sameAs :Ship .",
        ":Boat rdfs:subClassOf :Craft . :Craft rdfs:subClassOf :Ship . :Ship rdfs:subClassOf :Boat .",
        ":Boat a owl:Class ; owl:equivalentClass <urn:x:1> . :Ship owl:equivalentClass <urn:x:1> .",
    ],
)
def test_ways_to_be_equivalent(files, body):
    parents = files.parents(files.turtle(":Ferry rdfs:subClassOf :Ship . :Ship a owl:Class ." + body))
    assert {"boat", "ship"} <= set(parents["ferry"])


@pytest.mark.parametrize(
    ("relation", "body"),
    [
        ("part-of", f":B rdfs:subClassOf {SOME(':isPartOf', ':A')} ."),
        ("part-of", f":A rdfs:subClassOf {SOME('obo:BFO_0000051', ':B')} ."),
        ("part-of", f':B rdfs:subClassOf {SOME(":p1", ":A")} . :p1 rdfs:label "является частью"@ru .'),
        ("part-of", f":B rdfs:subClassOf {SOME('[ owl:inverseOf :hasPart ]', ':A')} ."),
        ("part-of", ":B <http://purl.org/dc/terms/isPartOf> :A ."),
        (
            "part-of",
            ":A rdfs:subClassOf [ owl:onProperty :hasPart ; owl:qualifiedCardinality 2 ; owl:onClass :B ] .",
        ),
        (
            "cause-effect",
            f":A rdfs:subClassOf {SOME(':sparks', ':B')} . :sparks rdfs:subPropertyOf :causes .",
        ),
        ("cause-effect", ":B :resultsFrom :A ."),
    ],
)
def test_other_relations_only_when_asked(files, relation, body):
    text = files.turtle(':A a owl:Class ; rdfs:label "a" . :B a owl:Class ; rdfs:label "b" . ' + body)
    assert files.parents(text, relations=relation) == {"a": [], "b": ["a"]}
    assert not any(files.parents(text).values())


@pytest.mark.parametrize(
    "condition", ["owl:allValuesFrom :Ship", "owl:qualifiedCardinality 0 ; owl:onClass :Ship"]
)
def test_a_restriction_that_needs_no_whole_is_no_link(files, condition):
    text = files.turtle(
        f":Ship a owl:Class . :Hull rdfs:subClassOf [ owl:onProperty :partOf ; {condition} ] ."
    )
    assert files.parents(text, relations="part-of") == {"ship": [], "hull": []}


@pytest.mark.parametrize(
    ("body", "opposed"),
    [
        (":War :oppositeOf :Peace .", True),
        (":War owl:equivalentClass [ owl:complementOf :Peace ] .", True),
        (":War owl:intersectionOf ( :State [ owl:complementOf :Peace ] ) .", True),
        (f":War owl:intersectionOf ( {SOME(':has', ':Army')} [ owl:complementOf :Peace ] ) .", False),
        (":War owl:disjointWith :Peace .", False),
    ],
)
def test_opposites(files, body, opposed):
    ontology = files.load(files.turtle(":War a owl:Class . :Peace a owl:Class ." + body))
    assert ontology.find("peace")[0].opposites == ("http://example.org/o#War",) * opposed


@pytest.mark.parametrize(
    "body",
    [
        ':C1 skos:prefLabel "ship" ; rdfs:label "boat" ; skos:definition "It floats." ; rdfs:comment "no" .',
        ':C1 rdfs:label "ship" ; skos:hiddenLabel "boat" ; rdfs:comment "It floats." .',
        ':C1 :name "ship" ; <http://purl.org/dc/terms/alternative> "boat" ; skos:scopeNote "It floats." .',
        ':C1 xl:prefLabel :l ; xl:altLabel [ xl:literalForm "boat" ] .'
        ':C1 skos:definition [ rdf:value "It floats." ] .'
        ':l a xl:Label, owl:NamedIndividual ; xl:literalForm "ship" .',
        ':C1 rdfs:label """ship\n""" ; :P90 "boat" ; :P97 "It floats."^^rdf:XMLLiteral .'
        ':P90 rdfs:label "FULL_SYN" . :P97 rdfs:subPropertyOf skos:definition .',
    ],
)
def test_ways_to_name_a_concept(files, body):
    (ship,) = files.load(files.turtle(":C1 a skos:Concept . " + body), individuals=True).values()
    assert (ship.label, ship.synonyms, ship.definition) == ("ship", ("boat",), "It floats.")


def test_a_link_to_another_concept_is_no_name(files):
    text = files.turtle(':Surgeon a owl:Class ; :hasTitle :C1 . :C1 a owl:Class ; rdfs:label "doctor" .')
    assert set(files.parents(text)) == {"surgeon", "doctor"}


def test_languages(files):
    text = files.turtle(
        ':C1 a owl:Class ; skos:prefLabel "harbour"@en-GB ; rdfs:label "гавань@ru"^^rdf:PlainLiteral .'
    )
    for language, label in ("en", "harbour"), ("ru", "гавань"):
        (concept,) = files.load(text, language=language).values()
        assert (concept.label, concept.synonyms) == (label, ())


def test_obo_ids_are_curies_under_any_iri(files):
    text = files.turtle(
        """obo:NCBITaxon_9606 a owl:Class . obo:NCIT_C12 a owl:Class .
        <http://purl.org/obo/owl/GO#GO_1> a owl:Class .
        @prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
        :EFO_2 a owl:Class ; oio:id "EFO:2" . :3 a owl:Class ; oio:id "EX:3" .
        :a a owl:Class ; oio:id "X:4" ."""
    )
    expected = {"NCBITaxon:9606", "NCIT:C12", "GO:1", "EFO:2", "EX:3", "http://example.org/o#a"}
    assert set(files.load(text)) == expected


def test_relative_ids_do_not_depend_on_where_the_file_lies(files):
    text = files.turtle("<#Ferry> rdfs:subClassOf <Ship>, <../up#Vessel> .")
    assert files.load(text, "a.ttl").ids == files.load(text, "deep/b.ttl.gz").ids
    assert files.load(text).ids == ("#Ferry", "../up#Vessel", "Ship")
