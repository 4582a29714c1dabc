"""Labels that end in a bracket."""

from pathlib import Path

import pytest

from hiernum import Tagger


def test_weaknesses_are_found_by_their_quoted_names():
    tagger = Tagger(Path(__file__).parents[1] / "faults" / "cases" / "weaknesses.csv")
    assert [m.concept for m in tagger.tag("SQL injection and cross-site scripting")] == ["CWE-89", "CWE-79"]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("asthma (disorder)", "asthma"),
        ("Asthma (disorder)", "asthmatic"),
        ("Fever [finding]", "fevers"),
        ("Liver (body structure)", "liver"),
        ("Aspirin (medicinal product)", "aspirin"),
        ("Mercury (planet)", "Mercury"),
        ("Python (programming language)", "Python"),
        ("Newton (unit of force)", "newton"),
        ("Kubernetes (container orchestration)", "Kubernetes"),
        ("Type 2 diabetes (disorder)", "type two diabetes"),
        ("weapon of mass destruction (WMD)", "WMDs"),
        ("weapon of mass destruction (WMD)", "weapons of mass destruction"),
        ("electrocardiogram (ECG)", "electrocardiogram"),
        ("electrocardiogram (ECG)", "ECG"),
        ("cross-site scripting (XSS)", "XSS"),
        ("CPR (cardiopulmonary resuscitation)", "cardiopulmonary resuscitation"),
        ("CPR (cardiopulmonary resuscitation)", "CPR"),
        ("Loop without an exit (“Endless Loop”)", "endless loops"),
        ("Pertussis (aka whooping cough)", "whooping cough"),
        ("Human immunodeficiency virus (HIV) (organism)", "HIV"),
        ("Faulty user interface (UI) layout", "faulty UI layout"),
        ("Faulty user interface (UI) layout", "faulty user interface layout"),
    ],
)
def test_a_part_of_the_label_is_a_name(found, label, text):
    assert found(f"It was about {text} again.", label) == [label]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("asthma (disorder)", "a disorder"),
        ("Mercury (planet)", "a planet"),
        ("nerve agent (chemical weapon)", "a chemical weapon"),
        ("Liver structure (body structure)", "the body structure"),
        ("parallel bars (artistic gymnastics)", "artistic gymnastics"),
        ("Clubs (Gymnastics)", "night clubs"),
        ("appeal (court)", "an appeal for calm"),
        ("decision (EU)", "a decision in the EU"),
        ("Sandwich courses (UK)", "the UK"),
        ("Beans (With Fruit)", "beans"),
        ("Keulen (Gymnastik)", "Keulen"),
        ("Reused seed in random number generator (RNG)", "an RNG"),
        ("Execution after redirect (EAR)", "an ear"),
    ],
)
def test_a_part_of_the_label_is_no_name(found, label, text):
    assert found(text, label) == []


def test_a_bracket_that_several_labels_have_is_no_abbreviation(found):
    assert found("the EU", "expert unit (EU)") == ["expert unit (EU)"]
    assert found("the EU", "expert unit (EU)", "directive (EU)") == []


def test_another_concept_keeps_its_name(found):
    assert found("mercury", "Mercury (planet)", "quicksilver|mercury") == ["quicksilver"]
    assert found("mercury", "Mercury (planet)", "quicksilver|mercury", nested=True) == ["quicksilver"]


def test_a_tag_that_nearly_all_labels_have_is_optional_in_any_language(found):
    others = [f"Leiden {number} (Störung)@de" for number in range(12)]
    assert found("Seit gestern Husten.", "Husten (Störung)@de", *others) == ["Husten (Störung)"]
    plain = [f"Leiden {number}@de" for number in range(12)]
    assert found("Seit gestern Husten.", "Husten (Störung)@de", *others, *plain) == []


def test_a_field_is_no_category_however_many_labels_have_it(found):
    events = "clubs ball hoop rope ribbon rings beam vault floor bars horse"
    assert found("a ball and clubs", *(f"{event} (gymnastics)" for event in events.split())) == []
    assert found("a ball and clubs", "circus", *(f"{event} (circus)" for event in events.split())) == []


@pytest.mark.parametrize("ignored", ["asthma", "asthma (disorder)"])
def test_a_part_or_the_whole_label_can_be_ignored(found, ignored):
    assert found("asthma", "asthma (disorder)", ignore=[ignored]) == []
