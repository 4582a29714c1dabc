import pytest

NAMES = "seizure", "ataxia", "fever", "cough", "casualty", "ship", "потери", "жертва", "теракт"

DENIED = """
no seizures
An attack without casualties
without any further seizures
neither seizures nor ataxia
No history of seizures, ataxia or fever.
no clinical or radiological evidence of seizures
no signs or symptoms of ataxia
no chills or seizures
She denies fever, chills, and cough.
No fever, cough, seizures.
He doesn’t have seizures
He has never had seizures.
He no longer has seizures.
None of the patients had seizures.
The test failed to reveal ataxia.
absence of seizures
negative for fever and cough
Seizures were absent.
Seizures and ataxia were ruled out.
Casualties were not reported.
Seizures: none
He is seizure-free.
a no-ship zone
He has been seizure free for years.
без потерь
Обошлось без потерь и жертв.
Нет ни жертв, ни потерь.
Жертв и потерь нет.
Жертв не было.
О жертвах не сообщается.
при отсутствии потерь
Это не теракт.
"""
AFFIRMED = """
not only seizures but ataxia
no change in seizures
no improvement in ataxia
no cure for ataxia
no doubt seizures recur
Seizures cannot be ruled out.
Seizures were not ruled out.
Seizures did not respond.
It was not without casualties.
fever with or without seizures
Without treatment, seizures recur.
No. Seizures began.
They set the ships free.
a no-frills ship
a zero‑emission ship or casualties
seizures, absent friends
Не обошлось без жертв.
не только потери
Потери не остановили армию.
"""


@pytest.mark.parametrize("text", DENIED.strip().splitlines())
def test_denied(found, text):
    assert {concept[0] for concept in found(text, *NAMES)} == {"-"}


@pytest.mark.parametrize("text", AFFIRMED.strip().splitlines())
def test_affirmed(found, text):
    assert {concept[0] == "-" for concept in found(text, *NAMES)} == {False}


@pytest.mark.parametrize(
    "text",
    [
        "no fever but seizures",
        "No fever. Seizures began.",
        "No fever; seizures",
        "No fever, seizures daily",
        "no fever and seizures persisted",
        "Patients without fever had seizures.",
        "Fever: no\nSeizures: yes",
        "No fever\nSeizures",
    ],
)
def test_the_scope_ends(found, text):
    assert found(text, *NAMES) == ["-fever", "seizure"]


def test_a_cue_inside_a_name_denies_only_what_is_nested(found):
    names = "absence of speech", "speech", "absence seizure", "seizure"
    assert found("absence of speech", *names, nested=True) == ["absence of speech", "-speech"]
    assert found("absence seizures", *names, nested=True) == ["absence seizure", "seizure"]
    assert found("absence of seizures", *names) == found("seizures were absent", *names) == ["-seizure"]


def test_a_cue_that_is_a_name_itself_still_denies(found):
    assert found("a lack of ships", "lack", "ship") == ["lack", "-ship"]


def test_a_hyphenated_cue_denies_only_the_word_that_it_joins(found):
    assert found("a no-casualty ship", *NAMES) == ["-casualty", "ship"]
