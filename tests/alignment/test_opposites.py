"""Opposites stay unmatched when their true partners are absent, and names that only look opposite match."""

import json
from pathlib import Path

import numpy as np
import pytest

from hiernum import Ontology, align
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.io.graph_reader import graph_of_ontology
from hiernum.alignment.seu.opposite_names import Opposites
from hiernum.ontology.draft import Draft, Entry

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


def ontology(*concepts, opposites=()):
    """Each concept is "label|synonym", under one root. Its id is its position."""
    draft = Draft()
    draft.entries["top"] = Entry(labels=[("Findings", "")])
    for number, concept in enumerate(concepts):
        label, *synonyms = [(name, "") for name in concept.split("|")]
        draft.entries[str(number)] = Entry(labels=[label], synonyms=synonyms, parents=["top"])
    for a, b in opposites:
        draft.entries[str(a)].opposites.append(str(b))
    return Ontology.from_draft(draft)


def are_opposed(left, right):
    """Return whether the first concepts of two ontologies are flagged."""
    a, b = graph_of_ontology(left), graph_of_ontology(right)
    return Opposites(EntityNames(a, b, True, []), a, b)(np.array([[a.rows["0"], b.rows["0"]]])).item()


@pytest.mark.parametrize("name", EXPECTED)
def test_reported_case(name):
    case = EXPECTED[name]
    matches = [[match.left, match.right] for match in align(CASES / case["left"], CASES / case["right"])]
    assert all(pair in matches for pair in case["matched"])
    assert not any(pair in matches for pair in case["unmatched"])


OPPOSITES = """Hyperuricemia / Hypouricaemia
Hyperplastic callus / Callus hypoplasia
Hyperoxemia / Hypoxemia
Hyper-IgE syndrome / HypoIgE syndrome
Macrocephaly / Microcephaly
Brachycephaly / Dolichocephaly
Sinus tachycardia / Sinus bradycardia
Pre-axial polydactyly / Postaxial polydactyly
Intrahepatic bile duct / Extrahepatic bile duct
Elevated serum ferritin / Low serum ferritin
Increased low-density lipoprotein / Decreased low-density lipoprotein
Left lung / Right lungs
Men's shoes / Women's shoes
Indoor furniture / Outdoor furniture
Nonsmall cell carcinoma / Small cell carcinoma
Non-alcoholic beverages / Alcoholic beverages
Nonprogressive visual loss / Progressive visual loss
Diabetes without mention of complication / Diabetes with complications
Coffee, not roasted / Coffee, roasted
Unsaturated fatty acid / Saturated fatty acids
Irreversible inhibitor / Reversible inhibitor
Immature B cell / Mature B cell
Atypical pneumonia / Typical pneumonia
Anaerobic respiration / Aerobic respiration
Abnormal gait / Normal gait
Protein dephosphorylation / Protein phosphorylation
Spindle disassembly / Spindle assembly
Painless jaundice / Painful jaundice
Gluten-free flour / Gluten flour
Гипергликемия / Гипогликемия
Неорганическая кислота / Органическая кислота
Мигрень без ауры / Мигрень с аурой"""

NOT_OPPOSITES = """Inflammable liquids / Flammable liquid
Nonsmall cell carcinoma / Non-small cell carcinomas
Hypothalamus / Hypothalamic region
Hypothalamus / Thalamus
Infusion / Fusion
Aetiological agent / Etiological agent
Infertility / Loss of fertility
Joint instability / Decreased stability of a joint
Non-insulin-dependent diabetes / Insulin-independent diabetes
NO biosynthesis / Nitric oxide biosynthesis
Cleft lip with or without cleft palate / Cleft lip and palate
Subclavicular node / Infraclavicular node
Elevated serum ferritin / High serum ferritin
Increased low-density lipoprotein / Elevated LDL
Decreased bone strength|Brittle bones / Increased bone fragility|Brittle bones"""


@pytest.mark.parametrize("pair", OPPOSITES.splitlines())
def test_opposite_names_do_not_match(pair):
    left, right = (ontology(name, "Sarcoma") for name in pair.split(" / "))
    assert are_opposed(left, right)
    assert {(match.left, match.right) for match in align(left, right)} == {("top", "top"), ("1", "1")}


@pytest.mark.parametrize("pair", NOT_OPPOSITES.splitlines())
def test_names_that_only_look_opposite(pair):
    assert not are_opposed(*map(ontology, pair.split(" / ")))


def test_each_of_two_opposites_finds_its_partner():
    left = ontology("Nonsmall cell carcinoma", "Small-cell carcinoma", "Inflammable liquids")
    right = ontology("Non-small cell carcinomas", "Small cell carcinomas", "Flammable liquids")
    assert {(match.left, match.right) for match in align(left, right)} == {(i, i) for i in left}


@pytest.mark.parametrize("side", [1, -1])
def test_declared_opposites_count_in_either_ontology(side):
    names = "Miosis of the pupil", "Pupillary mydriasis"
    other = ontology("Pupillary mydriasis")
    assert are_opposed(*[ontology(*names, opposites=[(0, 1)]), other][::side])
    assert not are_opposed(*[ontology(*names), other][::side])


def test_declared_opposites_teach_their_words():
    names = "Contracture of the left forearm in pronation", "Pronation", "Supination"
    other = ontology("Contracture of the left forearm in supination")
    assert are_opposed(ontology(*names, opposites=[(1, 2)]), other)
    assert not are_opposed(ontology(*names), other)
