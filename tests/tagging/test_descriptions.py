"""Findings as notes word them: under headings, in predicates, with words inside, and mistyped."""

import pytest

from hiernum import Tagger

NAMES = [
    *("low-set ears", "small ears", "posteriorly rotated ears", "ear pit", "abnormal ears", "thin ear helix"),
    *("broad nasal tip", "flat nasal bridge", "short nose", "small hands", "small feet", "facial edema"),
    *("hand polydactyly", "foot polydactyly", "polydactyly", "edema", "short thumb", "broad thumb"),
    *(
        "long fingers",
        "long toes",
        "inverted nipples",
        "widely spaced nipples",
        "large breast",
        "high palate",
    ),
    *(
        "cleft palate",
        "cleft soft palate",
        "cleft lip",
        "nail hypoplasia",
        "drooping eyelid",
        "long eyelashes",
    ),
    *(
        "worn brakes",
        "worn brake pads",
        "cracked screen",
        "brake fluid leak",
        "absence seizure",
        "short arms",
    ),
    *("absent reflex", "focal seizure", "undescended testis", "dysphagia", "myocardial infarction", "cyst 2"),
    *("palmar pits", "electrocardiogram change"),
    *("renal failure", "type 2 diabetes", "oral cleft|cleft lip, cleft palate"),
]


@pytest.fixture(scope="module")
def tagger(ontology_of):
    return Tagger(ontology_of(*NAMES))


def concepts(tagger, text):
    return sorted("-" * mention.negated + mention.concept for mention in tagger.tag(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("EARS: low set", ["low-set ears"]),
        ("ears: low-set", ["low-set ears"]),
        ("Ears - slightly low set bilaterally", ["low-set ears"]),
        ("EARS:\nlow set", ["low-set ears"]),
        ("EARS:\r\n\r\nLow set", ["low-set ears"]),
        ("EARS\nLow set", ["low-set ears"]),
        ("Ears:\n- small\n- low set", ["low-set ears", "small ears"]),
        ("Ears:\n  small\n  low set\n", ["low-set ears", "small ears"]),
        ("Ears:\n1. small\n2. low set", ["low-set ears", "small ears"]),
        ("**Ears:** small", ["small ears"]),
        ("Ears (both): small", ["small ears"]),
        ("Ear exam: small", ["small ears"]),
        ("EARS: LOW SET AND SMALL", ["low-set ears", "small ears"]),
        (
            "EARS: small, low set and posteriorly rotated",
            ["low-set ears", "posteriorly rotated ears", "small ears"],
        ),
        ("EARS: appear a little small; thin helices", ["small ears", "thin ear helix"]),
        ("EARS: they are small", ["small ears"]),
        ("EARS: Left: small. Right: pit.", ["ear pit", "small ears"]),
        ("Left ear: small with a pit", ["ear pit", "small ears"]),
        ("NOSE: broad tip", ["broad nasal tip"]),
        ("NOSE: short, with a somewhat broad tip", ["broad nasal tip", "short nose"]),
        ("Nose: the bridge is slightly flat, tip broad", ["broad nasal tip", "flat nasal bridge"]),
        ("HANDS/FEET: small", ["small feet", "small hands"]),
        ("Hands and feet: very small", ["small feet", "small hands"]),
        ("HANDS FEET: small", ["small feet", "small hands"]),
        ("FEET: polydactyly", ["foot polydactyly"]),
        ("FACE: mild edema", ["facial edema"]),
        ("EYES: drooping, long lashes", ["drooping eyelid", "long eyelashes"]),
        ("EARS: low set NOSE: short", ["low-set ears", "short nose"]),
        ("ears: low set, nose: short", ["low-set ears", "short nose"]),
        ("Exam: Ears: small. Nose: short.", ["short nose", "small ears"]),
        ("Brakes: worn\nScreen: badly cracked", ["cracked screen", "worn brakes"]),
        ("Front brake pads: worn", ["worn brake pads"]),
        ("Brakes: fluid leak", ["brake fluid leak"]),
        ("EARS: not low set", ["-low-set ears"]),
        ("EARS: small, no pits", ["-ear pit", "small ears"]),
        ("EARS: abnormal", ["abnormal ears"]),
        # Near misses
        ("EARS: normal", []),
        ("EARS: normally set and rotated", []),
        ("EARS: normal\nCHIN: small", []),
        ("Ears: normal\n\nSmall, but feeding well.", []),
        ("HANDS: small brown patch on the palm", []),
        ("HANDS: small, brown patch", []),
        ("HANDS: the rash is small", []),
        ("HANDS: left smaller than right", []),
        ("HANDS/FEET: polydactyly", ["polydactyly"]),
        ("FACE: edema of the ankles", ["edema"]),
        ("NOSE: broad forehead", []),
        ("Brakes: the makers of most cars now say that drivers should not wait until they look worn", []),
    ],
)
def test_a_heading_lends_its_word(tagger, text, expected):
    assert concepts(tagger, text) == expected


def test_a_mention_under_a_heading_covers_its_own_words_and_weighs_in_full(tagger):
    text = "EARS: rather small; thin helices"
    assert [(text[m.start : m.end], m.weight) for m in tagger.tag(text)] == [
        ("small", 1),
        ("thin helices", 1),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("short, somewhat broad thumbs", ["broad thumb", "short thumb"]),
        ("short, stubby, tapering thumbs", ["short thumb"]),
        ("small but well formed ears", ["small ears"]),
        ("inverted left nipple", ["inverted nipples"]),
        ("small appearing ears", ["small ears"]),
        ("flat appearance of the nasal bridge", ["flat nasal bridge"]),
        ("The nasal bridge is slightly flat.", ["flat nasal bridge"]),
        ("Her ears appear small and low set.", ["low-set ears", "small ears"]),
        ("thumbs were noted to be short", ["short thumb"]),
        ("Fingers and toes look very long", ["long fingers", "long toes"]),
        ("palate a little high", ["high palate"]),
        ("ears that are small", ["small ears"]),
        ("nipples seem wide spaced", ["widely spaced nipples"]),
        ("hypoplasia was seen in the nails", ["nail hypoplasia"]),
        ("hypoplasia of the L nail", ["nail hypoplasia"]),
        ("kidney failure", ["renal failure"]),
        ("diabetes type two", ["type 2 diabetes"]),
        ("cleft lip and cleft palate", ["cleft lip", "cleft palate"]),
        ("a short arm", ["short arms"]),
        ("no small, crumpled ears", ["-small ears"]),
        ("pits of the palms", ["palmar pits"]),
        ("electrocardiographic changes", ["electrocardiogram change"]),
        # Near misses
        ("tumors of the breast are usually large", []),
        ("the left ear looks smaller than the right", []),
        ("ears are normally rotated", []),
        ("the thumb is not very short", []),
        ("seizures were still absent", []),
        ("absent corneal reflex", []),
        ("small, red ear tag", []),
        ("The neck is short\nBroad thumbs", ["broad thumb"]),
        ("cleft soft palate", ["cleft soft palate"]),
        ("two cysts", []),
        ("the short arm of chromosome 4", []),
    ],
)
def test_words_may_part_a_modifier_from_its_noun(tagger, text, expected):
    assert concepts(tagger, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("undesended testis", ["undescended testis"]),
        ("polydactlyy", ["polydactyly"]),
        ("psteriorly rotated ears", ["posteriorly rotated ears"]),
        ("myocarddial infarction", ["myocardial infarction"]),
        ("myocardial infraction", []),
        ("dysphasia", []),
        ("edma", []),
    ],
)
def test_one_slip_in_a_long_word_is_corrected_unless_it_makes_another_word(tagger, text, expected):
    assert concepts(tagger, text) == expected


def test_synonyms_teach_which_nouns_stand_for_their_gerunds(found):
    taught = [f"{part} scar|{part} scarring" for part in ("macular", "corneal")]
    assert found("a scar; a club", "scarring", "clubbing", *taught) == ["scarring"]
    assert found("a scar", "scarring", taught[0]) == []


def test_a_plain_noun_seldom_stands_for_a_participle(found):
    taught = [f"fractured {part}|bone {part}" for part in ("rib", "hip")]
    others = [f"bone {i}" for i in range(40)]
    assert found("the ulna bones", "fractured ulna", *taught, *others) == []


def test_a_syndrome_is_no_wording_of_something_else(found):
    taught = [f"{name} anomaly|{name} syndrome" for name in ("Poland", "Rieger", "Moebius")]
    assert found("oculo-renal syndrome", "renal anomaly", *taught) == []


@pytest.mark.parametrize(
    "text",
    [
        "LIVER: enlarged\nSPLEEN: normal",
        "liver: enlarged\nspleen: normal",
        "Liver: enlarged Spleen: normal",
        "Liver: firm and enlarged\nSPLEEN TIP: not felt",
    ],
)
def test_a_value_does_not_join_the_next_label(found, text):
    assert found(text, "enlarged liver", "enlarged spleen") == ["enlarged liver"]


@pytest.mark.parametrize("text", ["ALL OF THE ROOMS ARE CLOSED", "ALL ARE WELCOME", "FREE PARKING FOR ALL"])
def test_a_function_word_at_the_edge_of_capitals_is_no_abbreviation(found, text):
    assert found(text, "leukemia|ALL") == []
    assert found("She has ALL", "leukemia|ALL") == ["leukemia"]
