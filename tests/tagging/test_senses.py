"""Context chooses among the concepts that share a name, and qualifiers count as everyday words."""

import pickle

import pytest

from hiernum import Ontology, Tagger
from hiernum.ontology.draft import Draft, Entry

PATHS = """Organs > Kidney > Cortex
Organs > Brain > Cortex
Organs > Adrenal gland > Layers > Cortex
Органы > Почка > Кора
Органы > Мозг > Кора
Sports > Baseball > Bats
Animals > Mammals > Bat
Modifiers > Severity > Mild
Modifiers > Severity > Severe
Modifiers > Position > Left
Modifiers > Position > Right
Modifiers > Late onset
Modifiers > Stable
Findings > Fever
Findings > Pain
Findings > Severe combined immunodeficiency
Farm > Barn
Farm > Course
Furniture > Chair
"""


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    path = tmp_path_factory.mktemp("senses") / "paths.txt"
    path.write_text(PATHS, encoding="utf-8")
    return Tagger(path)


def parents_of(tagger, text, word):
    """Return the second step in the path of each concept that `word` mentions."""
    mentions = [m for m in tagger.tag(text) if text[m.start : m.end].lower() == word]
    return [mention.concept.split(" > ")[1] for mention in mentions]


@pytest.mark.parametrize(
    ("text", "organs"),
    [
        ("the cortex of the kidney", ["Kidney"]),
        ("the cortex of the brain", ["Brain"]),
        ("renal cortex", ["Kidney"]),
        ("cerebral cortex", ["Brain"]),
        ("kidney: cortex thinned", ["Kidney"]),
        ("KIDNEYS - CORTEX THIN", ["Kidney"]),
        ("Both kidneys are small. The cortex is echogenic.", ["Kidney"]),
        ("cortex of the kidney and cortex of the brain", ["Kidney", "Brain"]),
        ("kidney cortex, brain cortex", ["Kidney", "Brain"]),
        ("Kidney: very thin cortex. Brain: normal.", ["Kidney"]),
        ("Kidney: very thin cortex\nBrain: normal", ["Kidney"]),
        ("brain normal; the kidney has a thin cortex", ["Kidney"]),
        ("The brain, brain stem and brain vessels were normal, unlike the kidney's cortex", ["Kidney"]),
        ("cortex (CTX) of the kidney", ["Kidney"]),
        ("cortex", ["Adrenal gland"]),
        ("the cortex of some organ", ["Adrenal gland"]),
        ("kidney " + "word " * 40 + "cortex", ["Adrenal gland"]),
    ],
)
def test_the_words_around_a_name_choose_its_concept(tagger, text, organs):
    assert parents_of(tagger, text, "cortex") == organs


def test_inflected_names_and_russian(tagger):
    assert parents_of(tagger, "a wooden bat for baseball", "bat") == ["Baseball"]
    assert parents_of(tagger, "bats are the only flying mammals", "bats") == ["Mammals"]
    assert parents_of(tagger, "кора левой почки", "кора") == ["Почка"]


def test_a_copy_chooses_the_same(tagger):
    prepared = Tagger(tagger.ontology, prepared=(tagger.prepare("key"), "key"))
    for copy in prepared, pickle.loads(pickle.dumps(tagger)):
        assert parents_of(copy, "renal cortex", "cortex") == ["Kidney"]


@pytest.mark.parametrize("kind", ["synonyms", "loose_synonyms"])
def test_a_synonym_needs_clear_support_to_beat_a_label(kind):
    draft = Draft()
    draft.entries["a"] = Entry(labels=[("mouse", "")])
    draft.entries["b"] = Entry(labels=[("pointing device", "")], parents=["c"], **{kind: [("mouse", "")]})
    draft.entries["c"] = Entry(labels=[("computer", "")])
    tagger = Tagger(Ontology.from_draft(draft))
    assert tagger.tag("a mouse for my computer")[0].concept == "b"
    assert tagger.tag("A mouse ran by. I was at my computer.")[0].concept == "a"


@pytest.mark.parametrize(
    ("text", "everyday"),
    [
        ("mild fever and severe pain in the left knee", ["mild", "severe", "left"]),
        ("She left her position, as was her right", ["left", "position", "right"]),
        ("SEVERE PAIN", ["SEVERE"]),
        ("late-onset fever, now stable", ["late-onset", "stable"]),
        ("severe combined immunodeficiency in a boy", []),
        ("a chair in the barn by the course", []),
        ("mild", []),
        ("Left.", []),
    ],
)
def test_qualifiers_are_everyday_words(tagger, text, everyday):
    mentions = tagger.tag(text)
    assert mentions
    assert [text[m.start : m.end] for m in mentions if m.everyday] == everyday


def test_things_and_abbreviations_keep_their_weight(ontology_of):
    tagger = Tagger(ontology_of("position", "salary", "stable", "cough", "lymphoblastic leukemia|ALL"))
    assert [m.weight for m in tagger.tag("The position at the stable ended in a cough and ALL")] == [1] * 4
    assert [m.weight for m in Tagger("political-news").tag("an attack began the war")] == [1] * 2
