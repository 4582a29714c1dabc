"""A new release is read as the model's ontology was, and a file that is none is refused."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from hiernum import Encoder, HiernumError, Ontology, Tagger
from hiernum.encoding.releases import load_release
from hiernum.ontology.contents import Choices

TESTS = Path(__file__).parents[1]
CASES = TESTS / "faults" / "cases"
FAULTS, CUT = CASES / "faults.csv", CASES / "release-cut.csv"
BRAKES = ["B", "B1", "B2"]
PETS = """@prefix : <urn:pets:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:pet a owl:Class . :dog a owl:Class ; rdfs:subClassOf :pet . :rex a owl:NamedIndividual, :dog .
"""


@pytest.fixture
def table(tmp_path):
    def write(*rows, header="id,label,parent"):
        path = tmp_path / f"release-{len(list(tmp_path.glob('*.csv')))}.csv"
        path.write_text("\n".join([header, *rows]) + "\n", "utf-8")
        return path

    return write


@pytest.fixture
def update(cli, tiny_base, tmp_path):
    """Run the command in place, on a model of the first ontology given. Return its status, output and ids."""
    model = tmp_path / "model"

    def run(ontology, release, *options):
        if not model.exists():
            Encoder.from_ontology(ontology, tiny_base()).save_pretrained(model)
        code, out, err = cli("update", model, release, "--out", model, *options)
        return code, out + err, list(Ontology.load(model))

    return run


def unrecorded(ontology):
    """As read from a snapshot that has no choices."""
    return Ontology(replace(ontology.contents, choices=None))


def test_the_command_refuses_a_cut_off_file_unless_forced(update):
    code, said, ids = update(FAULTS, CUT)
    assert (code, len(ids)) == (1, 6) and "cut off: 5 of the 6" in said and "--force" in said
    assert update(FAULTS, CUT, "--branch", "B")[0] == 1
    code, said, ids = update(FAULTS, CUT, "--force")
    assert (code, ids) == (0, ["B"]) and "1 kept, 0 new, 5 gone" in said


def test_python_refuses_it_in_every_form_unless_forced(tiny_base):
    encoder = Encoder.from_ontology(FAULTS, tiny_base())
    for release in CUT, Ontology.load(CUT), Tagger(CUT):
        with pytest.raises(HiernumError, match="cut off"):
            encoder.with_ontology(release)
        assert list(encoder.with_ontology(release, force=True).ontology) == ["B"]


def test_a_release_may_lose_a_tenth(table):
    rows = ["0,top,", *(f"{n},kind {n},0" for n in range(1, 50))]
    old = Ontology.load(table(*rows))
    assert len(load_release(old, table(*rows[:45]))) == 45
    with pytest.raises(HiernumError, match="6 of the 50"):
        load_release(old, table(*rows[:44]))


def test_a_large_release_may_lose_500(table):
    rows = ["0,top,", *(f"{n},kind {n},0" for n in range(1, 6000))]
    with pytest.raises(HiernumError, match="501 of the 6,000"):
        load_release(Ontology.load(table(*rows)), table(*rows[:-501]))


@pytest.mark.parametrize("missing", ["rdfs:label", "rdfs:subClassOf"])
def test_a_file_that_stops_before_its_labels_or_links_is_cut_off(tmp_path, missing):
    lines = PETS.splitlines()[:2]
    for n in range(1, 9):
        lines += [f"<urn:Q{n}> a owl:Class .", f'<urn:Q{n}> rdfs:label "pet {n}" .']
        lines += [f"<urn:Q{n}> rdfs:subClassOf <urn:Q0> ."]
    (tmp_path / "whole.ttl").write_text("\n".join(lines))
    (tmp_path / "cut.ttl").write_text("\n".join(line for line in lines if missing not in line))
    with pytest.raises(HiernumError, match="cut off"):
        load_release(Ontology.load(tmp_path / "whole.ttl"), tmp_path / "cut.ttl")


def test_the_same_ids_with_other_names_are_unrelated(table):
    old = Ontology.load(table("1,animal,", "2,dog,1", "3,cat,1"))
    with pytest.raises(HiernumError, match=r"other names to 3 of the 3 ids.*'animal' and is 'vehicle'"):
        load_release(old, table("1,vehicle,", "2,bus,1", "3,car,1", "4,tram,1"))
    assert load_release(old, table("1,Animals,", "2,dogs,1", "3,feline,1"))["3"].label == "feline"


def test_another_language_is_no_renaming(zoo_file):
    assert load_release(Ontology.load(zoo_file, language="en"), zoo_file, language="ru").language == "ru"


def test_the_command_keeps_the_branch_until_told_otherwise(update, tmp_path):
    old, release = Ontology.load(FAULTS).subset("B"), tmp_path / "next.csv"
    release.write_text(FAULTS.read_text("utf-8") + "B3,brake fade,B,,\nD3,bent cog,D,,\n", "utf-8")
    for _ in range(2):
        assert update(old, release)[2] == [*BRAKES, "B3"]
    assert "Leave one out" in update(old, release, "--whole", "--branch", "B")[1]
    assert len(update(old, release, "--whole")[2]) == len(update(old, release)[2]) == 8
    assert update(old, release, "--branch", "drivetrain fault")[2] == ["D", "D1", "D2", "D3"]


def test_python_keeps_the_branch_of_a_file_or_a_snapshot(tiny_base, tmp_path):
    whole = Ontology.load(FAULTS)
    whole.save(tmp_path / "whole.json")
    encoder = Encoder.from_ontology(whole.subset("B"), tiny_base())
    for release in FAULTS, tmp_path / "whole.json":
        assert list(encoder.with_ontology(release).ontology) == BRAKES
    assert len(encoder.with_ontology(whole).ontology) == 6


def test_a_branch_that_is_gone_is_never_dropped_in_silence(table):
    old = Ontology.load(table("B,brakes,", "B1,pads,B", "B2,discs,B", "D,drive,")).subset("B")
    with pytest.raises(HiernumError, match=r"no longer has the model's branch, 'brakes'\. Give --branch"):
        load_release(old, table("X,brakes,", "B1,pads,X", "B2,discs,X", "D,drive,"))
    with pytest.raises(HiernumError, match="3 of the 6"):
        load_release(
            Ontology.load(FAULTS).subset(["B", "D"]),
            table("B,brake fault,", "B1,pad,B", "B2,squealing brakes,B"),
        )


def test_a_whole_ontology_gains_new_roots(table):
    assert len(load_release(Ontology.load(table("B,brake fault,")), FAULTS)) == 6


def test_individuals_are_kept_until_switched_off(update, tmp_path):
    (pets := tmp_path / "pets.ttl").write_text(PETS)
    old = Ontology.load(pets, individuals=True)
    assert "urn:pets:rex" in update(old, pets)[2] and "urn:pets:rex" in load_release(unrecorded(old), pets)
    assert "urn:pets:rex" not in update(old, pets, "--no-individuals")[2]
    assert "urn:pets:rex" not in load_release(unrecorded(Ontology.load(pets)), pets)


def test_the_reasoner_runs_again(zoo, zoo_file, monkeypatch):
    from hiernum.ontology import readers

    asked, read = [], readers.read
    monkeypatch.setattr(readers, "read", lambda source, reason, **_: asked.append(reason) or read(source))
    old = Ontology.load(zoo_file, reason=True)
    assert load_release(old, zoo_file) == load_release(old, zoo_file, reason=False) == zoo
    assert asked == [True, True, False]


def test_columns_are_kept_while_the_file_has_them(update, table):
    rows, columns = ["1,animal,", "2,dog,1", "3,cat,1"], "id=k,label=w,parent=up"
    old = Ontology.load(table(*rows[:2], header="k,w,up"), columns=columns)
    assert update(old, table(*rows, header="k,w,up"))[::2] == (0, ["1", "2", "3"])
    assert update(old, table(*rows, header="p,q,r"), "--columns", "id=p,label=q,parent=r")[0] == 0
    assert load_release(old, table(*rows))["3"].label == "cat"


def test_the_command_takes_an_encoding(update, table, tmp_path):
    text = "id,label,parent\n1,мир,\n2,ёж,1\n"
    (release := tmp_path / "koi.csv").write_text(text, "koi8-r")
    assert update(table("1,мир,"), release, "--encoding", "koi8-r")[0] == 0
    assert Ontology.load(tmp_path / "model")["2"].label == "ёж"


def test_unrecorded_branches_are_inferred_where_that_is_clear(table):
    rows = ["0,all,", "A,animal,0", "A1,dog,A", "A2,cat,A", "P,plant,0"]
    old = unrecorded(Ontology.load(table(*rows)).subset("A"))
    assert list(load_release(old, table(*rows, "A3,cow,A"))) == ["A", "A1", "A2", "A3"]
    assert "0" in load_release(old, table(*rows[:4]))
    assert "P" in load_release(old, table("A,animal,", *rows[2:4], "P,plant,"))
    brakes = unrecorded(Ontology.load(FAULTS).subset("B"))
    with pytest.raises(HiernumError, match="--branch or --whole"):
        load_release(brakes, FAULTS)
    assert list(load_release(brakes, FAULTS, branches=["B"])) == BRAKES


def test_a_model_of_format_1_is_updated_with_its_own_ontology(cli, tmp_path):
    stored = TESTS / "fixtures" / "model-1"
    shutil.copy(stored / "ontology.json", tmp_path)
    assert Ontology.load(stored).contents.choices is None
    code, out, _ = cli("update", stored, tmp_path / "ontology.json", "--out", tmp_path / "new", "--json")
    assert (code, json.loads(out)["new"], json.loads(out)["gone"]) == (0, 0, 0)


def test_a_stored_snapshot_keeps_its_choices(tmp_path):
    stored = Path(__file__).with_name("snapshots") / "choices-1.json"
    columns = {"id": "id", "label": "label", "parent": "parent"}
    assert Ontology.load(stored).contents.choices == Choices(True, False, columns, None, ("B",))
    assert list(load_release(Ontology.load(stored), FAULTS)) == BRAKES
    (tmp_path / "bad.json").write_bytes(stored.read_bytes().replace(b'"branches":["B"]', b'"branches":"B"'))
    with pytest.raises(HiernumError, match="damaged"):
        Ontology.load(tmp_path / "bad.json")


def test_the_choice_of_a_header_is_kept(table):
    rows = ["1,animal,", "2,dog,1", "3,cat,1"]
    old = Ontology.load(table(*rows[:2], header="k,w,up"), columns="id=1,label=2,parent=3", header=True)
    new = table(*rows, header="k,w,up")
    assert load_release(old, new) == Ontology.load(new, columns="id=1,label=2,parent=3", header=True)
    assert load_release(old, new).contents.choices.header is True


NAMED = ["0,top,,", *(f"{n},kind {n},0,sort {n}|type {n}" for n in range(1, 100))]
WITH_SYNONYMS = "id,label,parent,synonyms"


def test_the_only_copy_is_replaced_only_by_a_release_that_is_surely_whole(update, table, cli, tmp_path):
    old, cut = table(*NAMED, header=WITH_SYNONYMS), table(*NAMED[:-1], header=WITH_SYNONYMS)
    code, said, ids = update(old, cut)
    assert (code, len(ids)) == (1, 100) and "1 of the 100" in said and "another --out" in said
    assert cli("update", tmp_path / "model", cut, "--out", tmp_path / "new/../model")[0] == 1
    code, _, err = cli("update", tmp_path / "model", cut, "--out", tmp_path / "beside")
    assert code == 0 and "1 of the 100" in err
    for kept, code in (98, 1), (99, 0):
        assert update(old, table("new,new kind,0,", *NAMED[:kept], header=WITH_SYNONYMS))[0] == code


def test_a_lost_column_is_refused_and_a_few_lost_names_are_not(table):
    old = Ontology.load(table(*NAMED, header=WITH_SYNONYMS))

    def without(count):
        rows = [row.rpartition(",")[0] + "," for row in NAMED[1 : count + 1]]
        return table(NAMED[0], *rows, *NAMED[count + 1 :], header=WITH_SYNONYMS)

    with pytest.raises(HiernumError, match="0 synonyms for concepts that have 198"):
        load_release(old, without(99))
    with pytest.raises(HiernumError, match="178 synonyms"):
        load_release(old, without(10), in_place=True)
    assert len(load_release(old, without(10))) == len(load_release(old, without(1), in_place=True)) == 100


def test_obsolete_and_moved_concepts_are_no_loss(table):
    rows = ["0,top,", "1,animal,0", "2,dog,1", "3,cat,1", "4,fern,1", "5,plant,0"]
    old = Ontology.load(table(*rows))
    marked = [row + ",true" * (row[0] in "145") for row in rows]
    new = load_release(old, table(*marked, header="id,label,parent,obsolete"), in_place=True)
    assert list(new) == ["0", "2", "3"]
    moved = table(*rows[:4], "4,fern,5", rows[5])
    assert list(load_release(old.subset("1"), moved, in_place=True)) == ["1", "2", "3"]
