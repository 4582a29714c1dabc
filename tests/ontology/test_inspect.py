import json

import pytest
import rdflib

from hiernum import Ontology
from hiernum.algebra import parse_set
from hiernum.ontology.draft import Draft
from hiernum.ontology.numbered_export import MAX_NUMBERS, write_numbered
from hiernum.tables import read_texts

FLEET = """id,label,parent,synonyms,definition,opposites,equivalents
1,vessel,,,It floats.,
2,ship,1,=liner|Schiff,,
3,"ferry ""A"", small",2|4,,,
4,service,,,,
V:05,wreck,1,,,2,6
6,hulk,,,,
"""


@pytest.fixture
def fleet(tmp_path):
    (tmp_path / "fleet.csv").write_text(FLEET)
    return tmp_path / "fleet.csv"


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def described(onto):
    return {
        c.id: (c.label, set(c.synonyms), c.definition, c.parents, c.opposites, c.numbers)
        for c in onto.values()
    }


def test_summary_and_tree(cli, fleet):
    status, out, err = cli("inspect", fleet)
    assert (status, err) == (0, "")
    assert {"concepts 6", "roots 2", "longest number 4", "pairs of opposites 2"} <= set(lines(out))
    assert lines(out)[-7:] == [
        "number label id",
        "0 (top)",
        "0.0 vessel 1",
        "0.0.0 ship (+1) 2",
        "0.0.1 hulk = wreck 6 = V:05",
        "0.1 service 4",
        '0.1.0 ferry "A", small 3',
    ]


def test_json_with_a_bounded_tree(cli, fleet):
    result = json.loads(cli("inspect", fleet, "--json", "--depth", 1, "--limit", 1)[1])
    assert (result["concepts"], result["with_several_parents"]) == (6, 1)
    assert [(line["number"], line["hidden"]) for line in result["tree"]] == [("0", 1), ("0.0", 2)]


def test_concepts_by_id_or_name(cli, fleet):
    ferry, ship, wreck = json.loads(cli("inspect", fleet, "3", "SCHIFF", "v:05", "--json")[1])
    assert (ferry["numbers"], ferry["count_of_numbers"]) == (["0.0.0.0", "0.1.0"], 2)
    assert (ship["id"], ship["parents"]) == ("2", [{"id": "1", "label": "vessel"}])
    assert wreck["equivalents"] == [{"id": "6", "label": "hulk"}]
    assert {"numbers 0.0.0.0", "0.1.0", "parents ship (2)"} <= set(lines(cli("inspect", fleet, "3")[1]))


def test_an_unknown_term_gets_suggestions(cli, fleet):
    status, out, err = cli("inspect", fleet, "vesel")
    assert (status, out) == (1, "") and "nearest names are 'vessel'" in err


def test_the_options_of_loading(cli):
    options = "--language", "ru", "--branch", "атака", "--relation", "is-a", "--relation", "part-of"
    result = json.loads(cli("inspect", *options, "--json")[1])
    assert (result["languages"], result["relations"]) == (["ru"], ["is-a", "part-of"])
    assert result["tree"][0]["labels"] == ["атака"]
    assert "label military person" in lines(cli("inspect", "political-news", "MilitaryPerson")[1])


def test_a_label_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "list.txt").write_text("a > b\x1b[2Jc\n")
    out = cli("inspect", tmp_path / "list.txt", "a")[1]
    assert "b [2Jc" in out and "\x1b" not in out


@pytest.mark.parametrize(
    "ending", [".ttl", ".ttl.gz", ".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"]
)
def test_what_is_written_loads_back(cli, fleet, ending):
    out = fleet.with_name("numbered" + ending)
    for source in fleet, "political-news":
        assert cli("inspect", source, "--out", out)[0] == 0
        assert described(Ontology.load(out)) == described(Ontology.load(source))


def test_the_numbers_are_written(cli, fleet):
    table, turtle = fleet.with_name("out.tsv"), fleet.with_name("out.ttl")
    cli("inspect", fleet, "--out", table)
    cli("inspect", fleet, "--out", turtle)
    assert read_texts(table, column="numbers")[2] == "0.0.0.0.-1.0.1.0"
    graph = rdflib.Graph().parse(turtle)
    ferry = graph.value(None, rdflib.RDFS.label, rdflib.Literal('ferry "A", small'))
    assert set(map(str, graph.objects(ferry, rdflib.URIRef("urn:hiernum:number")))) == {"0.0.0.0", "0.1.0"}


def test_turtle_keeps_relations_and_languages(tmp_path):
    relations = "is-a", "part-of", "cause-effect"
    onto = Ontology.load(relations=relations)
    write_numbered(onto, tmp_path / "out.ttl")
    assert Ontology.load(tmp_path / "out.ttl", relations=relations) == onto


def test_countless_numbers_are_cut_short_and_counted(cli, tmp_path, caplog):
    draft = Draft()
    for rung in range(60):
        for side in "ab":
            draft.entries[f"{rung + 1:02}{side}"].parents += [f"{rung:02}a", f"{rung:02}b"]
    onto = Ontology.from_draft(draft)
    write_numbered(onto.subset(["48a", "48b"]), tmp_path / "out.xlsx")
    assert len(parse_set(read_texts(tmp_path / "out.xlsx", column="numbers")[-1])) == MAX_NUMBERS
    assert read_texts(tmp_path / "out.xlsx", column="count of numbers")[-1] == "4096"
    assert "too many numbers" in caplog.text
    onto.save(tmp_path / "saved.json")
    assert f"count of numbers {2**60:,}" in lines(cli("inspect", tmp_path / "saved.json", "60a")[1])
    assert len(json.loads(cli("inspect", tmp_path / "saved.json", "--depth", 99, "--json")[1])["tree"]) < 250


def test_no_ontology_is_overwritten(cli, fleet, tmp_path):
    (tmp_path / "link.csv").symlink_to(fleet)
    (tmp_path / "other.ttl").write_text("<a> <b> <c> .")
    Ontology.load(fleet).save(tmp_path / "model" / "ontology.json")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for source, out, message in [
        (fleet, "fleet.csv", "is the input"),
        (fleet, "link.csv", "is the input"),
        (fleet, "other.ttl", "another ontology"),
        (tmp_path / "model", "model/ontology.json", "part of the input"),
        (fleet, "out.owl", "end it with .ttl"),
    ]:
        status, _, err = cli("inspect", source, "--out", tmp_path / out)
        assert status == 1 and message in err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_parent_whose_id_is_its_label_is_named_once(cli, tmp_path):
    (file := tmp_path / "boats.csv").write_text("label,parent\nboat,\nferry,boat\n")
    assert ["parents", "boat"] in [line.split() for line in cli("inspect", file, "ferry")[1].splitlines()]


def test_only_the_first_of_very_many_concepts_of_one_name_are_described(cli, tmp_path):
    (tmp_path / "many.csv").write_text("id,label\n" + "".join(f"C{n},other\n" for n in range(600)))
    status, out, err = cli("inspect", tmp_path / "many.csv", "other", "--json", "--limit", 3)
    assert (status, len(json.loads(out))) == (0, 3)
    assert "600 concepts" in err
