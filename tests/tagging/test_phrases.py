"""Names among other names: nesting, coordination, shared names, and what the ontology or the text defines."""

import pytest

PARTS = "arm", "leg", "hip", "rib", "jaw", "lip", "toe", "ear"
NAMES = [
    *(
        "hypoplastic nails",
        "absent nails",
        "short finger",
        "short toe",
        "short neck",
        "neck pain",
        "back pain",
    ),
    *("renal cyst", "hepatic cyst", "pancreatic cyst", "cargo ship", "prenatal growth", "postnatal growth"),
    *("президентские выборы", "парламентские выборы"),
]


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("hypoplastic or absent nails", ["hypoplastic nails", "absent nails"]),
        ("hypoplastic and/or absent nails", ["hypoplastic nails", "absent nails"]),
        ("hypoplastic/absent nails", ["hypoplastic nails", "absent nails"]),
        ("hypoplasia or absence of the nails", ["hypoplastic nails", "absent nails"]),
        ("short fingers and toes", ["short toe", "short finger"]),
        ("renal, hepatic, and pancreatic cysts", ["renal cyst", "hepatic cyst", "pancreatic cyst"]),
        ("pre- and postnatal growth", ["prenatal growth", "postnatal growth"]),
        ("cargo and passenger ships", ["cargo ship"]),
        ("президентские и парламентские выборы", ["президентские выборы", "парламентские выборы"]),
        ("short neck and back pain", ["short neck", "back pain"]),
        ("cargo and two ships", []),
        ("They lost the cargo, and other ships came.", []),
        ("no renal or hepatic cysts", ["-renal cyst", "-hepatic cyst"]),
    ],
)
def test_coordination(found, text, concepts):
    assert found(text, *NAMES) == concepts


def test_a_name_with_a_conjunction_beats_coordination(found):
    names = "head and neck cancer", "head cancer", "neck cancer"
    assert found("head and neck cancer", *names) == ["head and neck cancer"]


def test_a_name_with_alternatives_covers_each(found):
    name = "Aplasia/Hypoplasia of the radius"
    assert found("aplasia of the radius; aplasia or hypoplasia of the radius", name) == [name, name]


def test_nested_mentions_come_on_request(found):
    names = "cargo ship", "ship", "cargo", "ship owner"
    assert found("a cargo ship owner", *names) == ["cargo ship"]
    assert found("a cargo ship owner", *names, nested=True) == ["cargo ship", "cargo", "ship owner", "ship"]


@pytest.mark.parametrize(
    ("text", "concepts", "winner"),
    [
        ("glasses", ["glass", "spectacles|glasses"], "spectacles"),
        ("bank", ["a shore|bank", "bank"], "bank"),
        ("bank", ["Bank", "A shore|bank", *(f"Branch {i}" for i in range(9))], "Bank"),
        ("banks", ["a shore|~banks", "bank"], "bank"),
        ("bank", ["shore|bank", "lender|bank"], "lender"),
        ("turkey", ["Turkey", "turkey"], "turkey"),
        ("Turkey", ["Turkey", "turkey"], "Turkey"),
        ("Stocks", ["inventory|Stocks@fr", "stocks"], "stocks"),
    ],
)
def test_a_shared_name_goes_to_one_concept(found, text, concepts, winner):
    assert found(text, *concepts) == found(text, *reversed(concepts)) == [winner]


def test_an_abbreviation_means_what_the_text_says(found):
    names = "diabetes mellitus|DM", "myotonic dystrophy"
    assert found("DM", *names) == ["diabetes mellitus"]
    assert found("Myotonic dystrophy (DM). Both DMs differ.", *names) == ["myotonic dystrophy"] * 3
    assert found("A direct message (DM) came. The DM was short.", *names) == []


def test_an_abbreviation_of_part_of_a_name_is_not_that_name(found):
    assert found("raised blood pressure (BP). BP fell.", "raised blood pressure") == ["raised blood pressure"]


def test_synonyms_teach_which_words_stand_for_each_other(found):
    taught = [f"patellar {noun}|kneecap {noun}" for noun in ("cyst", "pain", "spur")]
    assert found("kneecap fracture", "patellar fracture", *taught) == ["patellar fracture"]
    assert found("kneecap fracture", "patellar fracture", taught[0]) == []


def test_words_that_tell_concepts_apart_do_not_stand_for_each_other(found):
    taught = [f"left {noun}|right {noun}" for noun in ("cyst", "pain")]
    apart = [f"{side} {noun}" for side in ("left", "right") for noun in ("hand", "foot")]
    assert found("right ear", "left ear", *taught, *apart) == []


def test_synonyms_teach_which_words_can_be_left_out_but_the_rarest_stays(found):
    taught = [f"odd {part} shape|odd {part}" for part in PARTS]
    assert found("odd nose", "odd nose shape", *taught) == ["odd nose shape"]
    common = [f"{word} {part} bone" for word in ("odd", "big") for part in PARTS]
    assert found("odd bone", "odd bone shape", *taught, *common, "odd bone size", "bone age") == []


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("short, broad fingers", ["short finger", "broad finger"]),
        ("short broad fingers", ["short finger", "broad finger"]),
        ("low set, broad fingers", ["low set finger", "broad finger"]),
        ("mild to severe back pain", ["mild back pain", "severe back pain"]),
        ("no short, broad fingers", ["-short finger", "-broad finger"]),
        ("a short neck, broad fingers", ["short neck", "broad finger"]),
        ("in the neck, severe back pain", ["severe back pain"]),
    ],
)
def test_modifiers_in_a_row_share_their_noun(found, text, concepts):
    others = "broad finger", "low set finger", "mild back pain", "severe back pain"
    assert found(text, *NAMES, *others) == concepts


def test_a_list_shares_words_on_both_sides(found):
    names = "anomaly of the outer ear", "anomaly of the middle ear"
    assert sorted(found("anomalies of the outer and middle ear", *names)) == sorted(names)


def test_a_reworded_name_gives_way_to_one_that_goes_on(found):
    names = "clonus", "clonic seizure", "absent thyroid", "thyroid cyst"
    assert found("clonic; absence of the thyroid", *names) == ["clonus", "absent thyroid"]
    assert found("clonic seizures", *names, nested=True) == ["clonic seizure"]
    assert found("absence of thyroid cysts", *names) == ["-thyroid cyst"]


@pytest.mark.parametrize("rest", ["may hurt", "occurs", "caused it", "is rare"])
def test_a_verb_may_follow_a_reworded_name(found, rest):
    assert found(f"A defect of the muscle {rest}.", "muscle abnormality") == ["muscle abnormality"]


def test_what_other_names_speak_of_is_no_rewording(found):
    taught = [f"small {part}|hypoplastic {part}" for part in ("nail", "ear", "toe")]
    assert found("small intestine", "hypoplastic intestine", *taught) == ["hypoplastic intestine"]
    assert found("small intestine", "hypoplastic intestine", "cancer of the small intestine", *taught) == []


def test_an_inverted_name_does_not_reach_into_the_next_item(found):
    assert found("pain, severe nausea", "pain", "pain, severe") == ["pain"]
    assert found("pain, severe", "pain", "pain, severe") == ["pain, severe"]


def test_a_name_without_its_last_word_takes_no_other(found):
    taught = [f"odd {part} shape|odd {part}" for part in PARTS]
    assert found("odd nose growth", "odd nose shape", *taught) == []
    assert found("odd nasal sounds", "odd nasal shape", *taught) == []


def test_an_adjective_is_never_left_out(found):
    taught = [f"persistent {part} pain|{part} pain" for part in PARTS]
    assert found("milk teeth", "persistent milk teeth", *taught) == []


def test_a_very_common_word_is_not_taught_by_two_concepts(found):
    taught = [f"odd {part}|changed {part}" for part in PARTS[:2]]
    assert found("changed nose", "odd nose", *taught) == ["odd nose"]
    assert found("changed nose", "odd nose", *taught, *(f"odd {i}" for i in range(1500))) == []
