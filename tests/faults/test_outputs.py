"""No output destroys an input, however it is named."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import hiernum
from hiernum import HiernumError
from hiernum.common.outputs import check_outputs
from hiernum.evaluation import save_scores
from hiernum.tables import write_table

FIXTURES = Path(__file__).parents[1] / "fixtures"
WORDS = ["dog", "cat", "wolf", "animal"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(FIXTURES / "model-1-static", "model")
    Path("onto.csv").write_text("label,parent\nanimal,\ndog,animal\ncat,animal\nwolf,dog\n")
    Path("pairs.csv").write_text("a,b,score\ndog,cat,2.5\ndog,wolf,3.5\ncat,wolf,1.5\ncat,animal,3\n")
    Path("texts.txt").write_text("\n".join(WORDS))
    Path("words.vec").write_text("4 2\n" + "".join(f"{word} {n} 1\n" for n, word in enumerate(WORDS)))
    np.save("array.npy", np.arange(1.0, 9).reshape(4, 2))
    Path("array.txt").write_text("\n".join(WORDS))


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(cli, command, reason="would lose it"):
    before = contents()
    status, _, err = cli(*command.split())
    assert status == 1 and reason in err, err
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "score model dog cat --out model/config.json",
        "score model dog cat --out new/../model/config.json",
        "score ~/model dog cat --out model/ontology.json",
        "link model dog --out ~/model/tokenizer.json",
        "tag model dog --out model/ontology.json",
        "tag onto.csv dog --vectors array.npy --out array.txt",
        "save-scores model --pairs pairs.csv --out model/config.json",
        "save-scores array.npy --pairs pairs.csv --out array.txt",
        "save-scores glosses:onto.csv+words.vec --pairs pairs.csv --out onto.csv",
        "save-scores glosses:onto.csv+vectors:array.npy --pairs pairs.csv --out array.txt",
        "fuse words.vec array.npy --method gnmds --out array.txt",
        "align onto.csv onto.csv --names array.npy --out array.txt",
        "align onto.csv onto.csv --names model --out model/config.json",
    ],
)
def test_a_file_that_an_input_leads_to(cli, command):
    assert_refused(cli, command)


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("encode model texts.txt --out link.npy", "texts.txt"),
        ("encode model texts.txt --out link.npy", "model/config.json"),
        ("inspect onto.csv --plot link.svg", "onto.csv"),
        ("align onto.csv onto.csv --plot link.svg", "onto.csv"),
        ("score model dog cat --report link.html", "model/ontology.json"),
        ("evaluate glosses:onto.csv+words.vec -b pairs.csv --report link.html", "words.vec"),
    ],
)
def test_a_link_to_an_input(cli, command, victim, make_link):
    make_link(victim, command.split()[-1])
    assert_refused(cli, command)


def test_an_import(cli):
    assert cli("inspect", "onto.csv", "--out", "upper.ttl")[0] == 0
    Path("main.ttl").write_text("<urn:main> <http://www.w3.org/2002/07/owl#imports> <upper.ttl> .")
    assert_refused(cli, "inspect main.ttl --out upper.ttl")


def test_the_files_of_a_fused_source_and_of_a_benchmark_folder(cli):
    assert cli("fuse", "words.vec", "array.npy", "--out", "fused")[0] == 0
    for file in Path("fused/fusion.json"), next(Path("fused").rglob("words.json")):
        assert_refused(cli, f"save-scores fused --pairs pairs.csv --out {file}")
    assert_refused(cli, f"fuse words.vec {next(Path('fused').glob('data-*'))}/0 --out fused")
    Path("kg").mkdir()
    for side in 1, 2:
        Path(f"kg/rel_triples_{side}").write_text("dog\tchases\tcat\n")
    Path("links.tsv").symlink_to("kg/rel_triples_2")
    assert_refused(cli, "align kg --out links.tsv")


def test_a_model_in_the_hub_cache(cli):
    shutil.copytree("model", snapshot := "hub/models--us--ours/snapshots/1")
    assert_refused(cli, f"score us/ours dog cat --out {snapshot}/config.json")


def test_two_outputs_that_are_one_file(cli):
    Path("page.html").symlink_to("scores.csv")
    assert_refused(cli, "score model dog cat --out scores.csv --report page.html", "are one file")


def test_results_may_go_beside_a_model_again_and_again(cli):
    for command in 2 * ["score model dog cat --out model/s.csv", "encode model texts.txt --out model/v.npy"]:
        assert cli(*command.split())[0] == 0
    assert np.load("model/v.npy").shape[0] == len(WORDS)


def test_python_calls_that_read_and_write():
    before = contents()
    with pytest.raises(HiernumError, match="would lose it"):
        save_scores(Path("array.npy"), "pairs.csv", "array.txt")
    with pytest.raises(HiernumError, match="would lose it"):
        hiernum.align("onto.csv", "onto.csv").save("./onto.csv")
    assert contents() == before


def test_a_replaced_file_keeps_its_mode():
    Path("pairs.csv").chmod(0o600)
    write_table("pairs.csv", ["a"], [["b"]])
    assert (Path("pairs.csv").read_text(), Path("pairs.csv").stat().st_mode & 0o777) == ("a\nb\n", 0o600)


def test_only_the_models_own_files_are_protected_in_its_folder(cli):
    for command in 2 * ["link model dog --out model/links.json", "score model a b --report model/ab.html"]:
        assert cli(*command.split())[0] == 0
    shutil.copytree(FIXTURES / "model-1-static", "model/static")
    shutil.copy("model/ontology.json", "model/release.json")
    check_outputs(["model"], outputs=["model/static"])
    check_outputs(["model/release.json"], outputs=["model"])
    for inputs, output in (["model/ontology.json"], "model"), (["model"], "model/README.md"):
        with pytest.raises(HiernumError, match="would lose it"):
            check_outputs(inputs, outputs=[output])
