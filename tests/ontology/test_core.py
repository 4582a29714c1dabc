"""`Ontology` as a mapping, its names and languages, and its snapshot."""

import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiernum import HiernumError, Ontology
from hiernum.ontology.draft import Draft, Entry

BOAT = "http://example.org/RowingBoat"
ENTRIES = {
    "V:1": Entry(labels=[("судно", "ru"), ("Vessel", "en-GB")], definitions=[("It  floats.", "en")]),
    "V:2": Entry(
        labels=[("ship", "en"), ("корабль", "ru")],
        synonyms=[("liner", "en"), ("ship", "en"), ("Schiff", "de")],
        loose_synonyms=[("vessel", "en")],
        parents=["V:1"],
        alternative_ids=["V:20"],
        opposites=["V:3"],
    ),
    "V:3": Entry(labels=[("wreck", "")], parents=["V:1"]),
    "V:4": Entry(labels=[("hulk", "")], equivalents=["V:3"]),
    "V:5": Entry(labels=[("old ship", "")], obsolete=True, replaced_by=["V:6"]),
    "V:6": Entry(obsolete=True, replaced_by=["V:2"]),
    "V:7": Entry(labels=[("gone", "")], obsolete=True, replaced_by=["V:7"]),
    "V:8": Entry(labels=[("Aurora", "")], parents=["V:2"], individual=True),
    BOAT: Entry(parents=["V:5", "V:7", "owl:Thing"]),
}


def make(**options):
    draft = Draft()
    draft.entries.update(ENTRIES)
    return Ontology.from_draft(draft, name="fleet", **options)


@pytest.fixture(scope="module")
def onto():
    return make()


@pytest.fixture
def snapshot(onto, tmp_path):
    onto.save(tmp_path / "ontology.json")
    return tmp_path / "ontology.json"


def test_it_maps_live_ids_to_concepts(onto):
    assert list(onto) == ["V:1", "V:2", "V:3", "V:4", BOAT]
    vessel, ship = onto["V:1"], onto["V:2"]
    assert (vessel.label, vessel.definition) == ("Vessel", "It floats.")
    assert vessel.children == ("V:2", "V:3", "V:4")
    assert (ship.label, ship.synonyms, ship.parents) == ("ship", ("корабль", "liner", "Schiff"), ("V:1",))
    assert ship.names[-1] == ("vessel", "en", "loose")
    assert onto[BOAT].label == "rowing boat"
    assert make(individuals=True)["V:8"].parents == ("V:2",)
    assert pickle.loads(pickle.dumps(onto)) == onto


def test_old_ids_stand_for_their_concept(onto):
    for old in "V:20", "V:5", "V:6":
        assert old not in onto and onto[old].id == "V:2" and onto.similarity(old, "V:2") == 1
    assert onto[BOAT].parents == ("V:2",)
    assert onto.get("V:7") is None and onto.find("old ship") == []


def test_find_puts_labels_first_and_ignores_case_and_spacing(onto):
    assert [concept.id for concept in onto.find(" VESSEL ")] == ["V:1", "V:2"]
    assert onto.find("Rowing\xa0 Boat") == [onto[BOAT]]


def test_opposites_hold_both_ways_and_for_equivalents(onto):
    assert onto["V:4"].equivalents == ("V:3",)
    assert (onto["V:2"].opposites, onto["V:4"].opposites) == (("V:3", "V:4"), ("V:2",))
    assert onto.counterparts.tolist() == [[1, 2], [1, 3], [2, 1], [3, 1]]


def test_a_subset_keeps_only_what_is_inside(onto):
    ships = onto.subset("V:20")
    assert list(ships) == ["V:2", BOAT] and ships["V:5"].opposites == ()
    assert onto.subset(["V:4"]).ids == ("V:3", "V:4")


def test_choosing_a_language():
    english, russian = make(language="en"), make(language="RU")
    assert [english["V:1"].label, *english["V:2"].synonyms] == ["Vessel", "liner"]
    assert [concept.label for concept in russian.values()] == [
        "судно",
        "корабль",
        "wreck",
        "hulk",
        "rowing boat",
    ]
    assert (russian["V:1"].definition, russian.find("liner")) == ("", [])
    # A concept with no name in the language keeps its English label.
    assert [concept.label for concept in make(language="de_AT").values()][:2] == ["Vessel", "Schiff"]
    with pytest.raises(HiernumError, match=r"'fr'\. Choose one of de, en, en-gb, ru"):
        make(language="fr")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda onto: onto["ship"], "a name of 'V:2'"),
        (
            lambda onto: onto.similarity_matrix(iter(["V:1", "V:7"]), ["V:1"]),
            "no live concept with the id 'V:7'",
        ),
        (lambda onto: onto.similarity("V:1", "V:2", "cosine"), "best-pair, paper, information"),
        (lambda onto: onto.similarity_of_rows([0], [-1]), "from 0 to 4"),
        (lambda onto: onto.paired_similarity([0], [1, 2]), "not 1 and 2"),
        (lambda onto: onto.subset([]), "at least one"),
        (lambda onto: Ontology.from_draft(Draft()), "no concepts"),
    ],
)
def test_faults_are_named(onto, call, message):
    with pytest.raises(HiernumError, match=message):
        call(onto)


@pytest.mark.parametrize("options", [{}, {"language": "en_GB", "relations": ["is-a", "part-of"]}])
def test_a_snapshot_holds_everything(tmp_path, options):
    onto = make(**options)
    onto.save(tmp_path / "ontology.json")
    for source in tmp_path, tmp_path / "ontology.json":
        copy = Ontology.load(source)
        assert copy == onto == Ontology.load(source, **options)
        assert (copy.name, copy.language, copy.relations) == (onto.name, onto.language, onto.relations)
        assert [c.numbers for c in copy.values()] == [c.numbers for c in onto.values()]
        assert copy["V:20"].opposites == ("V:3", "V:4")


def test_version_1_of_the_snapshot_stays_readable(tmp_path):
    (tmp_path / "saved.json").write_text(
        """{"definitions": ["", "Small.", ""], "equivalents": [[2, 1]], "format": "hiernum-ontology",
        "ids": ["a", "b", "c"], "language": null, "links": {"is-a": [[1, 0]]}, "name": "x.obo",
        "names": [[["A", "", "label"]], [["B", "en", "label"], ["bee", "en", "synonym"]],
        [["C", "", "label"]]], "old_ids": {"z": 1}, "opposites": [[0, 1], [1, 0]], "version": 1}""",
        encoding="utf-8-sig",
    )
    b = Ontology.load(tmp_path / "saved.json")["z"]
    assert (b.id, b.synonyms, b.definition, str(b.numbers[0])) == ("b", ("bee",), "Small.", "0.0")
    assert (b.parents, b.equivalents, b.opposites) == (("a",), ("c",), ("a",))


@pytest.mark.parametrize("option", [{"language": "ru"}, {"relations": "is-a"}, {"individuals": True}])
def test_options_are_not_ignored_for_what_is_already_numbered(tmp_path, option):
    onto = make(relations="part-of")
    onto.save(tmp_path / "saved.json")
    assert Ontology.load(onto) is onto
    for source in onto, tmp_path / "saved.json":
        with pytest.raises(HiernumError, match="already numbered"):
            Ontology.load(source, **option)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2.*Upgrade"),
        ({"links": {"is-a": [[0, 1], [1, 0]]}}, "damaged.*cycle"),
        ({"links": {"is-a": [[1, 5]]}}, "damaged.*'links'"),
        ({"ids": ["b", "a", "c", "d", "e"]}, "damaged.*'ids'"),
        ({"opposites": [[1, 2]]}, "damaged.*'opposites'"),
        ({"definitions": "abcde"}, "damaged.*'definitions'"),
        ({"old_ids": {"V:1": 1}}, "damaged.*'old_ids'"),
        ({"equivalents": [[1, 0], [2, 1]]}, "damaged.*'equivalents'"),
    ],
)
def test_a_snapshot_that_cannot_be_trusted_is_refused(snapshot, change, message):
    snapshot.write_text(json.dumps(json.loads(snapshot.read_bytes()) | change))
    with pytest.raises(HiernumError, match=message):
        Ontology.load(snapshot)


def test_a_model_folder_with_a_cut_off_snapshot_is_refused(snapshot):
    (snapshot.parent / "config.json").write_text("{}")
    data = snapshot.read_bytes()
    for length in range(0, len(data) - 1, 13):
        snapshot.write_bytes(data[:length])
        with pytest.raises(HiernumError, match=r"ontology\.json is a damaged"):
            Ontology.load(snapshot.parent)


VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 3, 10**30, 0.5, "", "label", {}]), st.lists, max_leaves=4
)


@given(st.data(), VALUES)
def test_any_damage_gives_a_message_or_an_ontology_that_works(onto, tmp_path_factory, data, value):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    onto.save(path)
    saved = inner = json.loads(path.read_bytes())
    key = data.draw(st.sampled_from(sorted(saved.keys() - {"format"})))
    while isinstance(inner[key], list | dict) and inner[key] and data.draw(st.booleans()):
        inner = inner[key]
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
    inner[key] = value
    path.write_text(json.dumps(saved))
    try:
        copy = Ontology.load(path)
    except HiernumError as error:
        assert "snapshot" in str(error)
    else:
        assert (copy.similarity_matrix(copy, copy).diagonal() == 1).all()
        assert all(
            c in copy.find(c.label) and c.numbers[0] and c.id not in c.opposites for c in copy.values()
        )
        assert all(copy[old].id in copy for old in copy.contents.old_ids)


def test_the_bundled_ontology_goes_by_its_name_unless_a_file_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Ontology.load("political-news") == Ontology.load()
    (tmp_path / "political-news").write_text("a > b\n")
    assert len(Ontology.load("political-news")) == 2


def test_loading_needs_no_heavy_library():
    code = "import sys, hiernum; hiernum.Ontology.load(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "scipy", "pandas", "rdflib"} & set(loaded)
