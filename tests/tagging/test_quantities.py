"""Numbers and units in names."""

from itertools import permutations

import pytest

from hiernum import Tagger

SPELLINGS = [
    "type 2 diabetes|type two diabetes|type II diabetes|Type-2 diabetes",
    "type 1 diabetes|type one diabetes|type I diabetes",
    "trisomy 21|trisomy twenty-one|Trisomy Twenty One",
    "5 mg tablet|5mg tablet|5-mg tablet|5 milligram tablet|five milligrams tablet|5MG TABLET",
    "2.5 ml dose|2.5mL dose|2.5 millilitre dose",
    "50 mcg patch|50µg patch|50 ug patch|fifty microgram patch",
    "1000 mg dose|1,000mg dose|one thousand milligram dose",
    "1 g vial|1g vial|one gram vial",
    "250 mg/5 ml syrup|250mg/5ml syrup|250 mg/5mL syrup",
    "110 metre hurdles|110m hurdles|one hundred and ten meter hurdles|one hundred ten metre hurdles",
    "24 hour urine|24h urine|24-hr urine|twenty-four-hour urine",
    "5% dextrose|5 percent dextrose|five percent dextrose",
    "2 liter bottle|2L bottle|two-litre bottle",
]


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_each_spelling_finds_the_others(ontology_of, spellings):
    for name, text in permutations(spellings.split("|"), 2):
        mentions = Tagger(ontology_of(name)).tag(f"See {text}.")
        assert [(m.start, m.end, m.concept) for m in mentions] == [(4, 4 + len(text), name)], (name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("5 mg tablet", "a 25mg tablet"),
        ("5 mg tablet", "a 2.5 mg tablet"),
        ("5 mg tablet", "a twenty-five mg tablet"),
        ("5 mg tablet", "a 5 mcg tablet"),
        ("5 mg tablet", "a 5g tablet"),
        ("trisomy 20", "trisomy twenty-one"),
        ("type 2 diabetes", "two types of diabetes"),
        ("type 2 diabetes", "type one diabetes"),
        ("5G", "5 g of salt"),
        ("3M", "3 m of rope"),
        ("2", "two of them"),
        ("phase 1", "the phase I liked"),
        ("gram stain", "G stain"),
    ],
)
def test_another_quantity_is_not_found(found, name, text):
    assert found(text, name) == []


def test_the_spelling_that_is_listed_wins(found):
    assert found("Formula One, Formula 1", "Formula 1", "Formula One") == ["Formula One", "Formula 1"]


def test_a_name_with_many_quantities_is_found_in_one_style(found):
    name = " / ".join(f"{number} mg" for number in range(21, 41))
    assert found(name.replace(" mg", "mg"), name) == [name]
