"""The base that is chosen when the user names none."""

import logging

import pytest

from hiernum import Ontology
from hiernum.common.default_bases import DEFAULT_BASE, MULTILINGUAL_BASE
from hiernum.encoding.base_choice import choose_base

ENGLISH = [f"The {animal} sleeps in the garden." for animal in ("dog", "cat", "wolf", "bird", "horse")]
GERMAN = [f"{animal} schläft im Garten." for animal in ("Der Hund", "Die Katze", "Der Wolf", "Das Pferd")]


def thesaurus(tmp_path, labels, language=None):
    """Each label is a Turtle literal, or several with commas between them."""
    lines = [f"<urn:x:{n}> a skos:Concept; skos:prefLabel {label} ." for n, label in enumerate(labels)]
    path = tmp_path / "terms.ttl"
    path.write_text("\n".join(["@prefix skos: <http://www.w3.org/2004/02/skos/core#> .", *lines]), "utf-8")
    return Ontology.load(path, language=language)


@pytest.mark.parametrize(
    ("language", "base"), [(None, DEFAULT_BASE), ("en", DEFAULT_BASE), ("ru", MULTILINGUAL_BASE)]
)
def test_the_chosen_language_decides_and_translations_do_not(language, base, caplog):
    with caplog.at_level(logging.INFO, "hiernum"):
        assert choose_base(Ontology.load(language=language)) == base
    assert (MULTILINGUAL_BASE in caplog.text) == (base == MULTILINGUAL_BASE)


def test_language_tags_in_latin_script(tmp_path):
    both = ['"hand"@en, "Hand"@de', '"arm"@en, "Arm"@de']
    assert choose_base(thesaurus(tmp_path, both)) == DEFAULT_BASE
    assert choose_base(thesaurus(tmp_path, both, "de")) == MULTILINGUAL_BASE
    assert choose_base(thesaurus(tmp_path, ['"Hand"@de', '"Arm"@de'])) == MULTILINGUAL_BASE
    assert choose_base(thesaurus(tmp_path, ['"manus"@la', '"brachium"@la'])) == DEFAULT_BASE


@pytest.mark.parametrize(
    ("names", "base"),
    [
        ("Tier,Hund,Katze,Vogel,Fisch,Pferd", MULTILINGUAL_BASE),
        ("animal,chien,chat,oiseau,poisson,cheval", MULTILINGUAL_BASE),
        ("động vật,con chó,con mèo,con ngựa", MULTILINGUAL_BASE),
        ("животное,собака,кошка", MULTILINGUAL_BASE),
        ("癫痫,蛋糕", MULTILINGUAL_BASE),
        ("animal,dog,cat,bird,Katze,собака", DEFAULT_BASE),
        ("BRCA1,TP53,EGFR,KRAS,MYC,ALK,RET,DES", DEFAULT_BASE),
        ("Musculus biceps brachii,Arteria carotis communis,Nervus vagus,Os femoris,Hepar", DEFAULT_BASE),
    ],
)
def test_untagged_names(tmp_path, names, base):
    assert choose_base(thesaurus(tmp_path, [f'"{name}"' for name in names.split(",")])) == base


@pytest.mark.parametrize(
    ("texts", "base"),
    [
        (GERMAN, MULTILINGUAL_BASE),
        (ENGLISH + GERMAN, MULTILINGUAL_BASE),
        (["Собака спит в саду."], MULTILINGUAL_BASE),
        ([*ENGLISH, "Собака спит.", "Кошка спит."], DEFAULT_BASE),
        ([*ENGLISH, GERMAN[0]], DEFAULT_BASE),
        (["12", "", "..."], DEFAULT_BASE),
    ],
)
def test_the_users_texts(zoo, texts, base):
    assert choose_base(zoo, texts) == base
