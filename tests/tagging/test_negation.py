import pytest

from hiernum import Tagger
from hiernum.tagging.negation import FLAGS
from hiernum.text import cues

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


TERMS = """fever cough rash asthma seizure pneumonia nausea fracture smoking diabetes chest effusion
    murmur edema headache Fieber Husten Übelkeit fièvre toux asthme fiebre tos asma кашель астма лихорадка
    tax zone ship Iran Syria alloy death""".split()  # noqa: SIM905

# Each text, then its mentions. A mark before one says: - negated, ? doubted, @ someone else's, < past.
FORMS = """
cough: no⏎fever: yes => -cough fever
Rash: No Cough: Yes => -rash cough
RASH: NO COUGH: YES FEVER: NO => -rash cough -fever
Rash: No Back pain: Yes Cough: No => -rash -cough
rash: no, cough: yes; fever: none => -rash cough -fever
Fever: no⏎cough => -fever cough
Allergies: no⏎fever since Monday => fever
Smoking: never => -smoking
Smoking: never⏎Denies fever => -smoking -fever
Smoking status: never => -smoking
Smoking: former => <smoking
Rash - no => -rash
Rash- no⏎Cough- yes => -rash cough
Rash – no, cough – yes => -rash cough
Fever? No. Cough? Yes. => -fever cough
Fever? No Cough? Yes => -fever cough
Have you had a fever or cough in the last week? No => -fever -cough
Do you suffer from asthma?⏎No => -asthma
Is the fever gone? No. => fever
Fever (Y/N): N⏎Cough (Y/N): Y => -fever cough
fever = false => -fever
| Fever | No |⏎| Cough | Yes | => -fever cough
fever\tno⏎cough\tyes => -fever cough
fever no, cough yes => -fever cough
fever no cough yes => -fever cough
chills no⏎cough yes => cough
Nausea/headache: denies => -nausea -headache
Complaint: cough Fever: no => cough -fever
Fever: not present => -fever
Fever: no, but cough => -fever cough
Fever: yes/no => fever
Headache: no better => headache
Cough - no change => cough
Cough: no fever => cough -fever
Skin: no rash Lungs: cough => -rash cough
SKIN: NO RASH LUNGS: CLEAR => -rash
no cough Fever: yes => -cough fever
Family history of asthma: no => -@asthma
[ ] fever⏎[x] cough⏎[ ] rash => -fever cough -rash
- [x] cough⏎- [ ] fever => cough -fever
☐ fever ☑ cough ☐ rash => -fever cough -rash
(-) fever (+) cough (-) rash => -fever cough -rash
ROS: (+) cough, (-) fever, (-) rash => cough -fever -rash
fever (-) cough (+) rash (-) => -fever cough -rash
fever (-), cough (+) => -fever cough
fever [ ]⏎cough [x] => -fever cough
Fever: [ ] Yes [x] No⏎Cough: [x] Yes [ ] No => -fever cough
Fever Yes ☐ No ☒⏎Cough Yes ☒ No ☐ => -fever cough
Fever: ☐ No ☒ Yes => fever
fever() cough => fever cough
"""
LINES = """
no cough⏎rash on both arms => -cough rash
NO COUGH⏎RASH ON BOTH ARMS => -cough rash
The patient came to the clinic today and has no cough⏎rash on both arms => -cough rash
no complaints⏎fever last night => fever
There is no evidence of⏎pneumonia. => -pneumonia
He has no⏎fever. => -fever
She denies fever,⏎cough or⏎rash. => -fever -cough -rash
The film of the chest that was taken today shows no rib⏎fracture or effusion. => chest -fracture -effusion
Denies: fever, cough; rash => -fever -cough -rash
Denies: fever, cough Reports: rash => -fever -cough rash
Denies:⏎- fever⏎- night sweats⏎- cough⏎Reports:⏎- rash => -fever -cough rash
Negative for:⏎  • fever⏎  • cough⏎⏎Rash on the arm => -fever -cough rash
Patient denies⏎* fever⏎* cough⏎Rash is new. => -fever -cough rash
No history of:⏎1. asthma⏎2. diabetes => -asthma -diabetes
Denies any of the following:⏎Fever⏎Cough⏎⏎Rash => -fever -cough rash
- Denies:⏎  - fever⏎- cough => -fever cough
- no fever⏎- cough => -fever cough
Pertinent negatives: fever, rash. Cough is dry. => -fever -rash cough
He has no:⏎- fever⏎- cough => -fever -cough
Invoice no: ship repairs => ship
"""
LISTS = """
He denies shortness of breath, cough or wheezing. => -cough
Denies night sweats, fever, chills. => -fever
Denies pain in the chest, blood in the stool, nausea and headache. => chest -nausea -headache
No rubs, gallops, murmurs. => -murmur
No lumps, swelling of the legs, rash, or loss of weight. => -rash
No fever/chills/cough => -fever -cough
No fever, mild cough. => -fever cough
No fever, cough for three days. => -fever cough
No fever or chills, cough is worse. => -fever cough
Denies fever, reports cough. => -fever cough
Denies fever and has a cough. => -fever cough
Negative for fever, positive for cough. => -fever cough
No fever, +cough => -fever cough
Admitted w/o fever. => -fever
neg. for fever, -ve for rash => -fever -rash
No hx of diabetes, no h/o asthma => -diabetes -asthma
fever w/ or w/o cough => fever cough
She does not complain of nausea. => -nausea
They didn't notice any rash. => -rash
He does not appear to have pneumonia. => -pneumonia
There are no findings to suggest pneumonia. => -pneumonia
No opacity in the chest that would indicate pneumonia. => chest -pneumonia
No acute displaced rib fracture. => -fracture
NO SIGNIFICANT LEFT LOWER LEG PITTING EDEMA IS SEEN. => -edema
No large or loculated effusion. => -effusion
No exercise-induced wheeze, cough or asthma. => -cough -asthma
No red flags or symptoms (fever, headache). => -fever -headache
No fever (he checked twice) or rash. => -fever -rash
The pneumonia was not detected until March. => pneumonia
He did not have seizures until he was five. => seizure
No seizures until now. => -seizure
No smoking until the wound heals. => -smoking
There is no tax until further notice. => -tax
No c/o nausea or headache. => -nausea -headache
Denies c/o nausea => -nausea
No fever, chronic cough => -fever cough
No fever, new rash => -fever rash
Denies fever, cough worse at night => -fever cough
No PMH of diabetes => -diabetes
No FH of diabetes => -@diabetes
No hx. of diabetes => -diabetes
Pt. w/o hx. of asthma => -asthma
no evid of fracture => -fracture
Seizure free for two years => -seizure
She did not mention any nausea. => -nausea
Tax not included. => -tax
Seizures: 0 => -seizure
Possible pneumonia, definite fracture => ?pneumonia fracture
She may have had a seizure. => ?seizure
CT rules out pneumonia. => -pneumonia
A 35-year-old mother with asthma => asthma
I have never had such a bad headache. => headache
The cause of the fever was not found. => fever
The ship owner was not identified. => ship
No change in the cough or rash. => cough rash
No deal with Iran or Syria => Iran Syria
No company makes ships. => ship
No abnormality is seen to suggest pneumonia. => -pneumonia
Denies changes in vision or hearing, fever, cough. => -fever -cough
No change in appetite, fever, or rash. => -fever -rash
Denies fever, c/o cough. => -fever cough
No e/o pneumonia. => -pneumonia
Cough, fever absent. => cough -fever
No symptoms such as fever or rash. => -fever -rash
Denies fever, as well as cough. => -fever -cough
No complaints other than fever, cough, and rash. => fever cough rash
No one blamed Iran. => Iran
a no-fly zone => zone
the No. 1 ship, and the No 2 ship => ship ship
"""
CONTEXT = """
Rule out pneumonia. => ?pneumonia
cough, r/o pneumonia or asthma => cough ?pneumonia ?asthma
Possible early pneumonia. Fever. => ?pneumonia fever
Pneumonia cannot be excluded. => ?pneumonia
Pneumonia has not been ruled out. => ?pneumonia
cough ?pneumonia => cough ?pneumonia
Fever, with concern for pneumonia => fever ?pneumonia
No concern for pneumonia => -pneumonia
Pneumonia is unlikely. => -?pneumonia
Treat the fever as soon as possible. => fever
Mother had seizures. => @seizure
His father has asthma and diabetes, and he has a cough. => @asthma @diabetes cough
Mother has no seizures. => -@seizure
Family history of asthma. Cough. => @asthma cough
No family history of asthma => -@asthma
FH: asthma, diabetes⏎PMH: seizures⏎Today: fever => @asthma @diabetes <seizure fever
Family history:⏎- asthma⏎- diabetes (aunt)⏎Cough since May => @asthma @diabetes cough
Family history is negative for asthma. => -@asthma
Seizures in a maternal uncle. => @seizure
Mother reports seizures. => seizure
Mother says he has a fever. => fever
Mother has noticed a rash. => rash
Brought in by his mother with fever. => fever
History of asthma, now with fever. => <asthma fever
h/o asthma and diabetes presents with cough => <asthma <diabetes cough
s/p fracture => <fracture
Pneumonia in 2009. => <pneumonia
a fracture 3 years ago => <fracture
The rash has resolved. => -<rash
The rash has not resolved. => rash
He had a fever. => fever
A 3-day history of fever => fever
History of present illness: fever => fever
"""
LANGUAGES = """
kein Fieber => -Fieber
Kein Fieber, Schnupfen oder Husten, aber Übelkeit. => -Fieber -Husten Übelkeit
Er hat weder Fieber noch Husten. => -Fieber -Husten
Kein Hinweis auf Fieber. => -Fieber
Fieber: nein⏎Husten: ja => -Fieber Husten
Fieber und Husten wurden verneint. => -Fieber -Husten
Nicht nur Fieber, keine Besserung des Husten => Fieber Husten
V.a. Fieber, Z.n. Husten => ?Fieber <Husten
Die Mutter hatte Fieber. => @Fieber
pas de fièvre => -fièvre
Il n'a pas de fièvre ni de toux. => -fièvre -toux
Pas d’asthme, mais une toux. => -asthme toux
Toux sans fièvre => toux -fièvre
Elle ne présente ni fièvre ni toux. => -fièvre -toux
Fièvre : non⏎Toux : oui => -fièvre toux
La toux ne répond pas au sirop. => toux
Suspicion d'asthme. Antécédents de toux. Sa mère a de la fièvre. => ?asthme <toux @fièvre
sin fiebre => -fiebre
Tos sin fiebre ni asma => tos -fiebre -asma
No presenta fiebre, mareos ni tos. => -fiebre -tos
Niega fiebre y tos. => -fiebre -tos
Fiebre: no⏎Tos: sí => -fiebre tos
La fiebre no impide tos. => fiebre tos
Sin embargo tos => tos
Sospecha de asma. Antecedentes de tos. Madre con fiebre. => ?asma <tos @fiebre
Кашель: нет⏎Лихорадка: да => -кашель лихорадка
Подозрение на астму. В анамнезе кашель. У матери лихорадка. => ?астма <кашель @лихорадка
a sin tax => tax
The wages of sin death and ruin => death
Ni alloy => alloy
His son has a Pas de Calais ship => @ship
"""


@pytest.fixture(scope="module")
def marked(ontology_of):
    tagger = Tagger(ontology_of(*TERMS))

    def find(text):
        return [
            "-" * one.negated + "?" * one.doubted + "@" * one.other_person + "<" * one.past + one.concept
            for one in tagger.tag(text)
        ]

    return find


@pytest.mark.parametrize(
    "case", list(filter(None, (FORMS + LINES + LISTS + CONTEXT + LANGUAGES).split("\n")))
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_marks(marked, case, newline):
    text, expected = case.split(" => ")
    assert marked(text.replace("⏎", newline)) == expected.split()


@pytest.mark.parametrize("text", ["EARS: normal", "normal ears", "The ears are unremarkable.", "Ears WNL"])
def test_a_normal_part_is_no_evidence_of_an_abnormal_one(found, text):
    assert found(text, "abnormality of the ear|abnormal ears|ear anomaly") == []


def test_a_name_that_says_all_is_well_ends_a_list(found):
    assert found("no masses, normal bowel sounds", "mass", "normal bowel sounds") == [
        "-mass",
        "normal bowel sounds",
    ]


def test_a_heading_reaches_only_so_many_lines(marked):
    """Otherwise a list in which every line is a heading takes quadratic time."""
    found = marked("Denies:\n" + "- fever\n" * 100)
    assert (found[50], found[-1]) == ("-fever", "fever")


@pytest.mark.parametrize("language", cues.LANGUAGES, ids=lambda language: language.code)
def test_a_cue_file_names_only_real_flags_and_scopes(language):
    own = [cue for listed in language.cues.values() for cue in listed if cue.marks]
    assert {mark for cue in own for mark in cue.marks} == set(FLAGS)
    assert {cue.scope for cue in own} <= {"next", "phrase", "list", "clause", "subject", "answer"}


@pytest.mark.parametrize(
    "text", ["sin fiebre", "Pas de fièvre", "sans fièvre", "kein Fieber", "no tiene fiebre"]
)
def test_a_foreign_cue_does_not_hide_a_translated_name(found, text):
    assert found(text, "fever|fiebre@es|fièvre@fr|Fieber@de") == ["-fever"]
