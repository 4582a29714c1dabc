import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiernum.errors import HiernumError
from hiernum.ontology.readers.tabular.concept_table import read_table
from hiernum.tables import write_table

FLEET = {"vessel": [], "ship": ["vessel"], "ferry": ["ship"]}


@pytest.fixture
def read(tmp_path):
    def run(content, name="terms.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_table(tmp_path / name).entries

    return run


def parents_by_label(entries):
    label = {own: entry.labels[0][0] if entry.labels else own for own, entry in entries.items()}
    assert len(set(label.values())) == len(label)
    return {label[own]: sorted({label[parent] for parent in entry.parents}) for own, entry in entries.items()}


@pytest.mark.parametrize(
    "content",
    [
        "Fleet terms;;\n\nID;Label;Parent\n01;vessel;\n02;ship;01\n\n03;ferry;02\n",
        "id,label,parent\n03,ferry,2\n02,ship,1.0\n01,vessel,NULL\n",
        "code,name,parent\n1,vessel,0\n2,ship,Vessel\n3,ferry,ship\n",
        "Term,Broader term\nvessel,\nship,VESSEL\nferry,ship\n",
        "child,parent\nship,vessel\nferry,ship\n",
        "id,parent\nvessel,\nship,vessel\nferry,ship\n",
        "parent name,parent id,concept name,concept id\n,,vessel,1\nold name,1,ship,2\nship,2,ferry,3\n",
        "id,name,belongs to\n1,vessel,\n2,ship,1\n3,ferry,2\n",
        "Код;Название;Родитель\n1;vessel;\n2;ship;1\n3;ferry;2\n",
        "1,vessel,\n2,ship,1\n3,ferry,2\n",
        "vessel\t\nship\tvessel\nferry\tship\n",
        json.dumps([{"label": label, "parents": parents} for label, parents in FLEET.items()]),
        "vessel\nvessel > ship\nvessel > ship > ferry\n",
        "vessel>ship>ferry\n",
        "Fleet terms\n\nvessel > ship > ferry\n",
        "vessel\n\nvessel > ship > ferry\n",
        "Fleet terms\n2 - vessel > ship\n3 - vessel > ship > ferry\n",
        "```csv\nlabel,parent\nship,vessel\nferry,ship\n```\n",
        'Category\n"vessel > ship"\n"Vessel > Ship > ferry"\n',
        "# Version 1\n3 - vessel > ship > ferry\n1 - vessel\n2 - vessel > ship\n",
        "id,full path\n3,vessel > ship > ferry\n",
        "1,vessel\n2,vessel > ship\n3,vessel > ship > ferry\n",
        "name,path\nship,vessel\nferry,vessel > ship\n",
        "Level 1,Level 2,Level 3\nvessel,,\n,ship,\n,,ferry\n",
        "Category,Subcategory,Term\nvessel,ship,ferry\n",
        "term,category\nship,vessel\nferry,ship\n",
        "id,name,category\n2,ship,vessel\n3,ferry,vessel > ship\n",
        "id,label,children\n1,vessel,2\n2,ship,3\n3,ferry,\n",
        "id,label,parent\n1.0,vessel,\n2.0,ship,1\n3.0,ferry,2\n",
        "id,label,parent\nA1,vessel,owl:Thing\nA2,ship,a1\nid,label,parent\nA3,ferry,A2\n",
        "vessel > ship;;\nvessel\xa0>\xa0ship\xa0>\xa0ferry;\n",
        *(f"vessel{arrow}ship{arrow}ferry\n" for arrow in (" -> ", "->", " → ", " › ", " » ", " >> ")),
    ],
)
def test_forms_of_one_hierarchy(read, content):
    assert parents_by_label(read(content)) == FLEET


def test_ids_stay_text(read):
    entries = read("id,label,parent\n01,vessel,\n1,ship,01\n1.10,ferry,1\nNA,raft,1.10\n")
    assert {own: e.parents for own, e in entries.items()} == {
        "01": [],
        "1": ["01"],
        "1.10": ["1"],
        "NA": ["1.10"],
    }


@pytest.mark.parametrize(
    "rows",
    [
        "3,ferry,1|2,boat | shuttle",
        "3,ferry,ship; 2,boat;shuttle",
        '3,ferry,"1, 2","boat; shuttle"',
        "3,ferry,1,boat\n3,ferry,2,shuttle",
        "3,ferry,1,boat\n,,2,shuttle",
        "3,ferry,\"[1, 2]\",\"['boat', 'shuttle']\"",
        "3,ferry,['1' '2'],['boat' 'shuttle']",
    ],
)
def test_several_parents_and_synonyms(read, rows):
    ferry = read(f"id,label,parents,synonyms\n1,ship,,\n2,service,,\n{rows}\n")["3"]
    assert (ferry.labels, ferry.parents) == ([("ferry", "")], ["1", "2"])
    assert ferry.synonyms == [("boat", ""), ("shuttle", "")]


def test_languages_definitions_and_other_columns(read):
    header = "id,label_en,label_ru,synonyms_ru,definition,opposite,obsolete\n"
    entries = read(header + "1,war,война,брань,Fighting.,peace,\n2,peace,мир,,,,false\n3,feud,,,,,true\n")
    war = entries["1"]
    assert (war.labels, war.synonyms) == ([("war", "en"), ("война", "ru")], [("брань", "ru")])
    assert (war.definitions, war.opposites) == ([("Fighting.", "")], ["2"])
    assert [entry.obsolete for entry in entries.values()] == [False, False, True]


def test_names_in_a_list_keep_their_marks(read):
    entries = read("Food, Drink > Tea, Coffee > Other\nFood, Drink > Spirits >40% > Other\n", "list.txt")
    assert [entry.labels[0][0] for entry in entries.values()].count("Other") == 2
    assert entries["Food, Drink > Spirits >40%"].parents == ["Food, Drink"]


def test_an_arrow_in_a_name_is_kept(read):
    assert read("Reactions > A → B\n")["Reactions > A → B"].labels == [("A → B", "")]


def test_parts_and_causes(read):
    entries = read("label,part of,leads to,caused by\nwar,,famine,\nbattle,war,,\nfamine,,,drought\n")
    assert (entries["battle"].wholes, entries["battle"].parents) == (["war"], [])
    assert sorted(entries["famine"].causes) == ["drought", "war"]


def test_na_is_a_synonym_unless_it_fills_the_gaps(read):
    assert read("label,synonyms\nsodium,NA\niron,-\n")["sodium"].synonyms == [("NA", "")]
    entries = read("label,synonyms\nsodium,NA\niron,NA\ntin,-\n")
    assert [entry.synonyms for entry in entries.values()] == [[], [], []]


def test_a_guessed_column_of_parents_is_reported(read, caplog):
    read("id,name,belongs to\n1,vessel,\n2,ship,1\n")
    assert "taken from column 'belongs to'" in caplog.text


@given(
    st.lists(
        st.sampled_from([*"ab1 ,;|\t\n\n>['\"]\\", " > ", "label,parent,synonyms\n", " - "]), max_size=25
    )
)
def test_any_text_gives_concepts_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        entries = read_table(path).entries
    except HiernumError as error:
        assert "any.csv" in str(error)
    else:
        assert entries and {parent for entry in entries.values() for parent in entry.parents} <= set(entries)


def test_a_glossary_has_only_a_label_for_each_language(read):
    entries = read("label_en,label_de\nship,Schiff\nferry,Fähre\n")
    assert list(entries) == ["ship", "ferry"]
    assert entries["ferry"].labels == [("ferry", "en"), ("Fähre", "de")]


def test_a_parent_without_a_row_is_reported(read, caplog):
    assert read("id,label,parent\n1,vessel,\n2,ship,craft\n")["2"].parents == ["craft"]
    assert "line 3: 'craft' has no row" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,label,parent\n1,vessel,\n1,ship,\n", "line 3.*'ship' here and 'vessel' above"),
        ("id,label,parent\n1,bank,\n2,bank,\n3,vault,bank\n", r"line 4.*several concepts \(1, 2\)"),
        ("id,label,parent\n1,vessel,\n2,ship,1\nTotal,,1\n", "line 4 is a total"),
        ("a > b\na >  > c\n", "line 2.*none left empty"),
        ("1 - a\n2 - a > b\na > c\n", "line 3.*Add the id"),
        (" > ".join("a" * 300), "1 to 200 names"),
        ("id,label,parent\n", "no concepts"),
        ("Dear reader,\nthis is a letter, with commas, and no concepts.\nYours\n", "hiernum reads OWL"),
        ("ship\nboat\n", "hiernum reads OWL"),
        ("ship,boat,0.9\nboat,ship,0.9\n", "hiernum reads OWL"),
        ("id,sentence1,sentence2,label\n1,a ship,a boat,0\n2,a sea,a sky,1\n", "hiernum reads OWL"),
        ("id,text\n1,a ship\n", "hiernum reads OWL"),
        ("\0\1\2", "hiernum reads OWL"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(HiernumError, match=message):
        read(content)


NAMES = st.from_regex(r"[xy=\"'-][xy,;> ]{0,5}[xy]", fullmatch=True)


@given(
    st.data(), st.lists(NAMES | st.from_regex(r"0?\d", fullmatch=True), min_size=1, max_size=6, unique=True)
)
def test_the_table_that_inspect_writes_loads_back(tmp_path_factory, data, ids):
    path = tmp_path_factory.getbasetemp() / data.draw(
        st.sampled_from(["terms.tsv", "terms.csv", "terms.xlsx"])
    )
    concepts = {
        own: (
            data.draw(NAMES),
            data.draw(st.lists(st.sampled_from(ids), max_size=2)),
            data.draw(st.lists(NAMES, max_size=2)),
        )
        for own in ids
    }
    header = ["id", "label", "parents", "synonyms", "definition", "numbers"]
    write_table(path, header, [(own, *concept, "", "0.1") for own, concept in concepts.items()])
    entries = read_table(path).entries
    assert {
        own: (e.labels[0][0], e.parents, [s for s, _ in e.synonyms]) for own, e in entries.items()
    } == concepts
