"""Abbreviations that a text defines, and words that look like abbreviations in a text all in capitals."""

import pytest

KIDNEY, ADD = "chronic kidney disease", "attention deficit disorder"
CONCEPTS = [
    KIDNEY,
    f"{ADD}|ADD",
    "scavenger receptor|CSR",
    "multiple sclerosis|MS",
    "mitral stenosis",
    "hypertension",
    "type 2 diabetes mellitus",
    "shortness of breath|SOB",
    "coronary disease|CAD",
    "winter depression|SAD",
    "immunodeficiency|AIDS",
    "lung disease|COPD",
    "fibrillation|AF",
    "rash",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CKD (chronic kidney disease) is common, and CKD is silent.", [KIDNEY] * 3),
        ("CKD [chronic kidney disease] is common, and CKD is silent.", [KIDNEY] * 3),
        ("Chronic kidney disease [CKD] is common, and CKD is silent.", [KIDNEY] * 3),
        ("Chronic kidney disease [CKD; stage 3]. CKD again.", [KIDNEY] * 3),
        ("CKD (chronic kidney disease, stage 3). CKD again.", [KIDNEY] * 3),
        ('CKD ("Chronic Kidney Disease"). CKD again.', [KIDNEY] * 3),
        ("CKD (i.e. chronic kidney disease). CKD again.", [KIDNEY] * 3),
        ("CKD (or chronic kidney disease). CKD again.", [KIDNEY] * 3),
        ("CKD (short for chronic kidney disease). CKD again.", [KIDNEY] * 3),
        ("CKDs (chronic kidney diseases) vary. One CKD.", [KIDNEY] * 3),
        ("CKD (CHRONIC KIDNEY DISEASE). CKD IS STABLE.", [KIDNEY] * 3),
        ("HTN (hypertension), and HTN again", ["hypertension"] * 3),
        ("T2DM (type 2 diabetes mellitus), and T2DM again", ["type 2 diabetes mellitus"] * 3),
        ("MS (mitral stenosis). The MS is mild.", ["mitral stenosis"] * 3),
        ("CSR (corporate social responsibility) pays. We like CSR.", []),
        ("Corporate social responsibility [CSR] pays. We like CSR.", []),
        ("MS (mass spectrometry) was used.", []),
        ("Chronic kidney disease (or CKD). CKD again.", [KIDNEY] * 3),
        ("CAD (computer-aided design) files", []),
        ("MS first. Then MS (mass spectrometry), and MS.", ["multiple sclerosis"]),
        ("MS (mostly stable now)", ["multiple sclerosis"]),
        ("AF (after surgery)", ["fibrillation"]),
        ("MS (since 2004)", ["multiple sclerosis"]),
        ("COPD (chronic)", ["lung disease"]),
        ("CSR [12] binds it.", ["scavenger receptor"]),
        ("MS (hypertension too)", ["multiple sclerosis", "hypertension"]),
        ("RASH (RIGHT ARM AND SHOULDER)", ["rash"]),
    ],
)
def test_a_definition_gives_an_abbreviation_its_sense(found, text, expected):
    assert found(text, *CONCEPTS) == expected


@pytest.mark.parametrize(
    "text",
    [
        "GUESTS MUST ADD A PHONE NUMBER",
        "PLEASE ADD SALT",
        "ADD WATER AND STIR",
        "ADD TO CART",
        "MIX WELL, ADD 2 EGGS",
        "WHAT DID YOU ADD?",
        "Note:\nDO NOT ADD OIL\nThanks",
        "THE CHILD IS SAD.",
        "A VERY SAD DAY FOR ALL",
        "A WEEK OF SAD NEWS",
        "WEARS HEARING AIDS.",
        "EXERCISE AIDS RECOVERY",
        "SHE BEGAN TO SOB.",
    ],
)
def test_a_word_among_capitals_is_no_abbreviation(found, text):
    assert found(text, *CONCEPTS) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PATIENT HAS COPD", ["lung disease"]),
        ("THE COPD CLINIC IS CLOSED", ["lung disease"]),
        ("THE RASH SPREAD", ["rash"]),
        ("HX OF ADD", [ADD]),
        ("H/O ADD SINCE CHILDHOOD", [ADD]),
        ("PATIENT HAS ADD AND COPD", [ADD, "lung disease"]),
        ("SON DIAGNOSED WITH ADD LAST YEAR", [ADD]),
        ("PAST HISTORY: ADD, CAD, GOUT", [ADD, "coronary disease"]),
        ("MAN WITH CAD PRESENTS TODAY", ["coronary disease"]),
        ("CAD S/P BYPASS", ["coronary disease"]),
        ("C/O SOB TODAY", ["shortness of breath"]),
        ("SOB ON EXERTION", ["shortness of breath"]),
        ("HE DIED OF AIDS IN MAY", ["immunodeficiency"]),
        ("HX OF ADD. HIS ADD IS STABLE.", [ADD] * 2),
        ("ATTENTION DEFICIT DISORDER (ADD) IS COMMON. THE ADD CLINIC IS OPEN.", [ADD] * 3),
        ("His ADD medication helps.", [ADD]),
        ("ADD", [ADD]),
    ],
)
def test_an_abbreviation_among_capitals_stays(found, text, expected):
    assert found(text, *CONCEPTS) == expected
