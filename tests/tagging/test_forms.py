"""The ways to write one name."""

import json
from pathlib import Path

import pytest

from hiernum import Ontology, Tagger

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(("text", "labels"), json.loads((CASES / "expected.json").read_bytes()).items())
def test_awkward_cases(text, labels):
    onto = Ontology.load(CASES / "terms.obo")
    assert [onto[mention.concept].label for mention in Tagger(onto).tag(text)] == labels


SAME = {
    "plurals": """ship:ships, box:boxes, city:cities, knife:knives, hero:heroes, bus:buses,
        child:children, grandchild:grandchildren, woman:women, tooth:teeth, mouse:mice, person:people,
        analysis:analyses, index:indices, vertebra:vertebrae, fungus:fungi, bacterium:bacteria,
        criterion:criteria, NGO:NGOs, weapons:weapon, head of state:heads of state,
        attorney general:attorneys general""",
    "verbs": "attack:attacked, kidnapping:kidnapped, take office:took office, resignation:resigned",
    "hyphens": """salt-water pump:salt water pump, salt water pump:salt‑water pump, email:e-mail,
        e-mail:email, cease-fire:ceasefire, air strike:airstrike, hypoplasia:hypo-\nplasia,
        hypoplasia:hypo\xadplasia, cargo ship:cargo_ship, cargo ship:cargo\xa0ship,
        cargo ship:cargo\r\nship, COVID-19:COVID19,
        thick eyebrow:thick eye brows, toenail:toe nails, overfolded helix:over folded helix""",
    "apostrophes": """Down syndrome:Down's syndrome, Crohn's disease:Crohn’s disease,
        Crohn's disease:Crohn disease, workers' council:workers council, coup d'état:coup d’etat""",
    "unicode": """café:cafe, cafe:café, café:cafe\u0301, Straße:STRASSE, fire:ﬁre, ship:ｓｈｉｐ,
        İzmir:izmir, ёлка:елка, война:вои\u0306на, beta blocker:β-blocker""",
    "symbols": """C++:c++, C#:C#, R&D:R & D, track & field:track and field, CD4+ cell:CD4+ cells,
        U.S. army:US army""",
    "numerals": "type 2 diabetes:type II diabetes, fifth finger:5th finger",
    "spelling": """tumor:tumours, anaemia:anemia, edema:oedema, organization:organisations,
        centre:center, defense:defence, gray matter:grey matter, program:programme, diarrhea:diarrhoea,
        tire:tyres""",
    "derived": """ataxia:ataxic, blindness:blind, president:presidential, infertility:infertile,
        autism:autistic, laryngeal pain:larynx pain, gait abnormality:abnormal gait,
        joint pain:painful joints, hyperactivity:hyperactive""",
    "faults": "valve abnormality:valve defects, valve anomaly:valve malformation",
    "order": """nail hypoplasia:hypoplasia of the nails, hypoplasia of the nails:nail hypoplasia,
        hypoplastic nails:nail hypoplasia, hypoplastic nails:nails were hypoplastic,
        press freedom:freedom of the press""",
    "insertions": """kidney hypoplasia:hypoplasia of the left kidney,
        kidney stone:stones in both kidneys, growth hormone deficiency:growth hormone (GH) deficiency""",
    "russian": """жертва:жертвами, потери:потерь, выборы:выборах, боец:бойцов, забастовка:забастовок,
        ребёнок:детей, гражданин:граждан, время:времени, санкция:санкций, мирный житель:мирных жителей,
        окно:окон, министр обороны:министром обороны, президентские выборы:выборов президента,
        беженец:БЕЖЕНЦЫ""",
    "stemmed": "hôpital@fr:hôpital, Kind@de:Kinder, escuela@es:escuelas",
}
DIFFERENT = {
    "part of a word": "art:party, ship:friendship, акт:контакт, deck 7:deck 7.5, deck 7:deck 71",
    "look-alikes": """new:news, universe:university, organ:organic, arms:arm, afters:after, Ares:are,
        plane:planned, past:pasta, allied countries:all countries, the States:the statement, боль:более,
        Мали:мало, Самоа:самое, сталь:стать""",
    "abbreviations": """WHO:who, AIDS:aids, AIDS:aid, IT:it, US:us, B:b, CAT:cats, WHO:ASK WHO PAID,
        IT services:it services""",
    "symbols": "C++:C, C:C++, C#:C++, CD4+ cell:CD4- cell, 23:2-3",
    "order": """cargo ship:ship cargo, war on drugs:war of drugs,
        retinal atrophy:atrophy of the retinal artery""",
    "derived": "impulsivity:impulse, developmental cataract:cataract development, limbic pain:limb pain",
    "open ends": """muscle abnormality:defects of muscle growth,
        brain abnormality:defects in brain development, upper hypoplasia:hypoplasia of the upper limbs""",
    "compounds": "overgrowth:control over growth, gene 1:gene ones",
    "bare signs": "1:in 1 case, s:it s so, All:all of them",
    "borders": """cargo ship:cargo. Ships, cargo ship:cargo; ship, cargo ship:cargo\n\nship,
        cargo ship:cargo\nShip, cargo ship:cargo\n- ship, cargo ship:cargo - ship,
        cargo ship:cargo! Ship, cargo ship:cargo.Ship""",
}


def pairs(table):
    return [
        pytest.param(*pair.strip().split(":"), id=f"{kind}-{pair.strip()}")
        for kind, listed in table.items()
        for pair in listed.split(",")
    ]


@pytest.mark.parametrize(("name", "text"), pairs(SAME))
def test_a_name_is_found_whole(ontology_of, name, text):
    mentions = Tagger(ontology_of(name)).tag(f"İ 🚢; {text}.")
    assert [(m.start, m.end, m.concept) for m in mentions] == [(5, 5 + len(text), name.partition("@")[0])]


@pytest.mark.parametrize(("name", "text"), pairs(DIFFERENT))
def test_a_name_is_not_found(found, name, text):
    assert found(name, name) == [name]
    assert found(text, name) == []


def test_a_possessive_is_no_part_of_the_mention(ontology_of):
    (mention,) = Tagger(ontology_of("ship")).tag("the ship’s crew")
    assert (mention.start, mention.end) == (4, 8)


@pytest.mark.parametrize("name", ["St. John's wort", "E. coli infection", "vitamin A", "1,2-dichloroethane"])
def test_signs_inside_a_name_are_no_border(found, name):
    assert found(f"They tried {name} there.", name) == [name]


def test_an_inverted_name(found):
    assert found("a selective tooth agenesis", "Tooth agenesis, selective") == ["Tooth agenesis, selective"]


def test_a_final_remark_is_optional_unless_one_word_needs_it(found):
    assert found("a nerve agent", "nerve agent (chemistry)") == ["nerve agent (chemistry)"]
    assert found("golf clubs", "clubs (gymnastics)") == []


def test_a_plain_adjective_stands_for_a_synonym_only_without_a_noun(found):
    assert found("He is weak.", "asthenia|weakness") == ["asthenia"]
    assert found("a weak signal", "asthenia|weakness") == []


def test_a_letter_that_is_also_an_article(found):
    assert found("She has hepatitis a.", "hepatitis A") == ["hepatitis A"]
    assert found("Give the vitamin a try.", "vitamin A") == []


def test_an_abbreviation_that_is_no_word_matches_in_any_case(found):
    assert found("the unesco report", "UNESCO") == ["UNESCO"]


def test_a_foreign_name_is_not_found_in_english(found):
    assert found("Das Kind schläft.", "child|Kind@de") == ["child"]
    assert found("It was the kind thing to do.", "child|Kind@de") == []
    assert found("Kind Stranger Returns Wallet", "child|Kind@de") == []
    assert found("Kind nach Unfall in Berlin verletzt", "child|Kind@de") == ["child"]


def test_an_adjective_that_is_short_for_its_label_needs_no_other_noun(found):
    assert found("The storm is tropical.", "tropical storm|tropical") == ["tropical storm"]
    assert found("tropical fruit", "tropical storm|tropical") == []
