"""Tables of concepts with columns of other names, slips among their parents, and lists of synonyms."""

import os
from pathlib import Path

import pytest

from hiernum import HiernumError, Ontology
from hiernum.ontology.numbered_export import write_numbered

CASES = Path(__file__).parents[1] / "faults" / "cases"


@pytest.fixture
def load(tmp_path):
    def run(content, **options):
        if "\n" not in content:
            return Ontology.load(CASES / content, **options)
        (tmp_path / "terms.csv").write_text(content, encoding="utf-8")
        return Ontology.load(tmp_path / "terms.csv", **options)

    return run


@pytest.mark.parametrize(
    ("content", "column", "label"),
    [
        ("label-column.csv", "heading", "ship"),
        ("label-column-ru.csv", "Наименование", "паром"),
        ("id,heading,label,parent\n1,vessel,,\n2,ship,,1\n", "heading", "ship"),
        ("code,description,parent\n1,vessel,\n2,ship,1\n", "description", "ship"),
    ],
)
def test_labels_in_a_column_of_another_name_are_asked_for(load, content, column, label):
    with pytest.raises(HiernumError, match=f'--columns "label={column}"'):
        load(content)
    for columns in f"label={column}", {"label": 2}:
        concept = load(content, columns=columns)["2"]
        assert (concept.label, concept.parents) == (label, ("1",))
    assert load(content, columns="id=1,label=1")["2"].label == "2"


@pytest.mark.parametrize(
    "content",
    [
        "code,description,parent\nANIM,Live animals,\nHORS,Live horses,ANIM\n",
        "code,description,parent\nanim,Live animals,\nhors,Live horses,anim\n",
        "id,definition,parent\nANIM,Live animals,\nHORS,Live horses,ANIM\n",
        "id,label,parent,preferred\n1,,,Cholera\n2,,1,El Tor\n3,x,1,Typhoid\n",
    ],
)
def test_codes_of_any_form_do_not_become_labels(load, content):
    with pytest.raises(HiernumError, match='--columns "label='):
        load(content)


def test_words_with_definitions_are_their_own_labels(load):
    assert (
        load("id,definition,parent\nship,a large boat,\nferry,a ship for cars,ship\n")["ship"].label == "ship"
    )


def test_unread_columns_are_named_and_can_be_read(load, caplog):
    load("unknown-columns.csv")
    assert "not read: 'also known as', 'keywords', 'abbreviation'" in caplog.text
    for columns in "synonyms=also known as,synonyms=6", {"synonyms": ["also known as", 6]}:
        assert set(load("unknown-columns.csv", columns=columns)["2"].synonyms) == {"flat tyre", "PT"}
    assert load("unknown-columns.csv", columns="parent=")["2"].parents == ()


def test_a_header_of_unknown_names_is_no_concept(load):
    by_position = "id=1,label=2,parent=3,synonyms=4"
    for columns in None, by_position:
        with pytest.raises(HiernumError, match=r"may be a header.*'Bezeichnung'.*--columns"):
            load("de-onto.csv", columns=columns)
    named = load("de-onto.csv", columns="label=Bezeichnung,parent=Oberbegriff,synonyms=Synonyme")
    assert named["2"].parents == ("1",) and named["2"].synonyms == ("Platten",)
    assert list(load("de-onto.csv", columns=by_position, header=True).values()) == list(named.values())
    assert "ID" in load("de-onto.csv", header=False)
    with pytest.raises(HiernumError, match="may be a header"):
        load("Begriff,Oberbegriff\nSchiff,\nFähre,Schiff\nKahn,Schiff\n")


@pytest.mark.parametrize(
    ("columns", "message"),
    [("label=title", "no single column 'title'"), ("lable=2", "role 'lable'"), ("1,2", "id=A,label=B")],
)
def test_bad_columns_are_named(load, columns, message):
    with pytest.raises(HiernumError, match=message):
        load("label-column.csv", columns=columns)


def test_a_first_row_with_a_code_or_a_gap_is_a_concept(load):
    assert len(load("A00,Cholera\nA01,Typhoid and paratyphoid fevers\n", columns="id=1,label=2")) == 2
    assert load("B,brakes,\nB1,worn brake pads,B\n")["B1"].parents == ("B",)


def test_the_mistyped_name_is_the_one_blamed(load):
    with pytest.raises(HiernumError, match="no single column 'Wrot'"):
        load("Kennung,Wort,Oben\n1,Schiff,\n", columns="id=Kennung,label=Wrot,parent=Oben")


def test_only_a_table_has_columns(zoo_file):
    with pytest.raises(HiernumError, match="not a table"):
        Ontology.load(zoo_file, columns="label=2")


def test_bars_and_semicolons_separate_synonyms_and_commas_do_not(load):
    assert load("comma-syn.csv")["3"].synonyms == ("carcinoma, breast",)
    assert [set(concept.synonyms) for concept in load("mixed-sep.csv").values()] == [
        {"defect", "flaw"},
        {"flat tyre", "slow leak"},
        {"chain wear, stretched chain"},
    ]
    onto = load("label,synonyms\nCML,t(9;22) leukemia; CGL\nCVI,a; b|\n")
    assert (set(onto["CML"].synonyms), onto["CVI"].synonyms) == ({"t(9;22) leukemia", "CGL"}, ("a; b",))


def test_a_cycle_is_cut_and_named(load, caplog):
    onto = load("cycle.csv")
    assert [(c.parents, c.equivalents) for c in onto.values()] == [
        (parents, ()) for parents in [(), ("1",), ("2",), ("1",)]
    ]
    assert "'1' under '3'" in caplog.text
    held = load("label,parent\ntop,\nethics,morals\nmorals,ethics|top\n")
    assert (held["ethics"].parents, held["morals"].parents) == (("morals",), ("top",))


def test_equivalents_have_a_column_of_their_own(load):
    onto = load("label,parent,equivalents\nvessel,,\nwreck,vessel,hulk\nhulk,,\n")
    assert (onto["hulk"].equivalents, onto["hulk"].parents) == (("wreck",), ("vessel",))


def test_equivalents_come_back_from_a_numbered_table(tmp_path):
    write_numbered(Ontology.load(CASES.parents[1] / "readers/cases/equivalent.ttl"), tmp_path / "a.csv")
    assert Ontology.load(tmp_path / "a.csv").find("ship")[0].equivalents


@pytest.mark.parametrize(
    "content",
    [
        "typo-parent.csv",
        "label,parent\nvessel,\nship,vessle\n",
        "label,parent\nsea vessel,\nship,Sea-vessels\n",
        "label,parent,synonyms\nvessel,,craft\nship,craft,\n",
        "id,label,parent\nCWE-74,injection,\nCWE-89,SQL injection,CWE74\n",
        "id,label,parent\n1,vessel,\n2,ship,11\n",
        "id,label,parent\n1,vessel,\n2,ship,#REF!\n",
        "term,category\nship,vessel\nferry,vesel\n",
        "label,parent\nship,\nferry,shp\n",
        "label,parent\ncat,\nlion,cta\n",
        "label,parent\nmotor vehicle,\ncar,moter vehical\n",
        "id,label,parent\n10,vehicle,\n11,car,100\n12,bus,100\n",
        "id,label,parent\nBOV,cattle,\nCALF,calves,BOW\n",
    ],
)
def test_a_mistyped_parent_is_refused(load, content):
    with pytest.raises(HiernumError, match=r"line [23]: no concept.*give .* a row"):
        load(content)


@pytest.mark.parametrize(
    "rows",
    [
        "vitamin A,\nniacin,vitamin B",
        "type 1 diabetes,\nMODY,type 2 diabetes",
        "hypertension,\nshock,hypotension",
        "thing,\nplants,plant",
        "planet,body\nrose,plant",
        "merlot,wine\nlarch,pine",
        "car,\nlion,cat",
    ],
)
def test_a_parent_that_is_another_concept_needs_no_row(load, rows):
    child, parent = rows.rpartition("\n")[2].split(",")
    assert load(f"label,parent\n{rows}\n")[child].parents == (parent,)


def test_a_table_that_gives_its_groups_no_rows_may_have_similar_names(load):
    rows = "".join(f"term {n},group {n}\n" for n in range(20))
    onto = load(f"label,parent\nunion,\ntrade,unions\nlabour,unions\n{rows}")
    assert onto["trade"].parents == ("unions",)


def test_an_import_on_another_drive_is_read(monkeypatch):
    def across_drives(path, start, relpath=os.path.relpath):
        if isinstance(path, Path):
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return relpath(path, start)

    path = CASES.parents[1] / "readers/cases/imports-a.ttl"
    expected = list(Ontology.load(path))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        assert list(Ontology.load(path)) == expected
