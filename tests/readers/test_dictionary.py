import pytest

from hiernum import HiernumError, Ontology

CLEAN = "C1|613097||Tooth Agenesis, Selective, 6|STHAG6\nD2||Gout\nD2||podagra\nD3||Cat > Dog Disease\n"


@pytest.mark.parametrize("text", [CLEAN, "\ufeff\n" + CLEAN.replace("\n", " \r\n\r\n")])
def test_lines_of_ids_and_names(tmp_path, text):
    (tmp_path / "medic.txt").write_bytes(text.encode())
    medic = Ontology.load(tmp_path / "medic.txt")
    assert {one.id: (one.label, *one.synonyms) for one in medic.values()} == {
        "C1": ("Tooth Agenesis, Selective, 6", "STHAG6"),
        "D2": ("Gout", "podagra"),
        "D3": ("Cat > Dog Disease",),
    }
    assert medic["613097"].id == "C1"


def test_a_line_of_another_form_is_named(tmp_path):
    (tmp_path / "medic.txt").write_text(CLEAN + "D4|Rickets\n")
    with pytest.raises(HiernumError, match="line 5"):
        Ontology.load(tmp_path / "medic.txt")
