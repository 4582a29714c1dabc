"""The options that say how to read a file work wherever it is read, and wrong arguments are refused."""

import json
from pathlib import Path

import pytest
from typer.main import get_command

import hiernum
from hiernum import HiernumError
from hiernum.cli import app
from hiernum.evaluation import geometry, save_scores
from hiernum.sources import as_source

ROLES = "id=Kennung,label=Wort,parent=Oben"
PAIRS = [("dog", "wolf", 3.5), ("dog", "cat", 2.5), ("wolf", "ship", 0.5), ("cat", "animal", 3.0)]
VECTORS = {"dog": [9, 1], "wolf": [9, 1.1], "cat": [9, 4], "animal": [9, 5], "ship": [0, 1]}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "k1,x,animal,\nk2,x,dog,k1\nk3,x,cat,k1\nk4,x,wolf,k2\nk5,x,ship,\n"
    Path("odd.csv").write_text(f"Kennung,Quelle,Wort,Oben\n{rows}")
    Path("other.csv").write_text(f"P,Q,R,S\n{rows}")
    Path("clean.csv").write_text(f"id,source,label,parent\n{rows}")
    write_pairs("pairs.csv", "a,b,score")
    Path("wide.csv").write_text("p,q,r,s,t\n" + "".join(f"a b,{a},{b},{-s},{s}\n" for a, b, s in PAIRS))
    Path("words.vec").write_text("5 2\n" + "".join(f"{word} {x} {y}\n" for word, (x, y) in VECTORS.items()))


def write_pairs(name, header, scores=None):
    rows = zip(PAIRS, scores or [pair[2] for pair in PAIRS], strict=True)
    Path(name).write_text(f"{header}\n" + "".join(f"{a},{b},{score}\n" for (a, b, _), score in rows))


@pytest.mark.parametrize(
    "command",
    [
        "inspect {} dog",
        "tag {} wolf",
        "align {} {}",
        "evaluate {} words.vec pairs.csv -b pairs.csv",
        "evaluate glosses:{}+words.vec -b pairs.csv",
        "geometry {}",
        "save-scores ontology:{} --pairs pairs.csv --out out.csv",
        "fuse {} words.vec -b pairs.csv",
    ],
)
def test_named_columns_give_the_clean_file_s_result(cli, command):
    status, expected, err = cli(*command.replace("{}", "clean.csv").split(), "--json")
    assert status == 0, err
    named = [*command.replace("{}", "odd.csv").split(), "--json", "--columns"]
    _, out, err = cli(*named, ROLES)
    assert out.replace("odd.csv", "clean.csv") == expected, err
    status, _, err = cli(*named, ROLES.replace("Wort", "Wrot"))
    assert status == 1 and "has no single column" in err


def test_both_forms_of_columns_at_once(cli):
    expected = hiernum.evaluate("clean.csv", "pairs.csv").spearman
    out = cli("evaluate", "odd.csv", "-b", "wide.csv", "--columns", "q,r,t", "--columns", ROLES, "--json")[1]
    assert json.loads(out)["results"][0]["spearman"] == expected
    roles = {"id": 1, "label": "Wort", "parent": "Oben"}
    assert hiernum.evaluate("odd.csv", "wide.csv", columns=["q,r,t", roles]).spearman == expected
    assert as_source("wide.csv", columns="q,r,t").score(["dog"], ["cat"]) == [2.5]
    fused = hiernum.fuse(["odd.csv", "words.vec"], pairs="wide.csv", columns=["q,r", ROLES])
    assert fused.score(["dog"], ["wolf"]) > fused.score(["wolf"], ["ship"])


def test_the_sides_of_an_alignment_may_differ(cli, zoo_file):
    options = "--columns", ROLES, "--right-columns", "id=P,label=R,parent=S", "--json"
    matches = json.loads(cli("align", "odd.csv", "other.csv", *options)[1])["matches"]
    assert sorted(match["right_label"] for match in matches) == sorted(VECTORS)
    assert "dog" in {match.left_label for match in hiernum.align("odd.csv", zoo_file, columns=ROLES)}


def test_the_column_of_words(cli):
    options = "--column", "q", "--json"
    assert json.loads(cli("geometry", "words.vec", "--texts", "wide.csv", *options)[1])["vectors"] == 3
    options = "--words", "clean.csv", "--column", "label", "--width", 2, "--out", "out.vec"
    assert cli("fuse", "words.vec", "clean.csv", *options)[0] == 0
    assert Path("out.vec").read_text().startswith("5 2\n")


def test_every_command_that_reads_a_file_takes_its_encoding_and_header(cli):
    for name, command in get_command(app).commands.items():
        options = {option for parameter in command.params for option in parameter.opts}
        assert name == "export" or {"--encoding", "--header"} <= options, name
    Path("ru.csv").write_bytes("label,parent\nзверь,\nсобака,зверь\n".encode("koi8-r"))
    assert "собака" in cli("inspect", "ru.csv", "--encoding", "koi8-r")[1]
    assert "собака" in as_source("ru.csv", encoding="koi8-r").objects(9)
    assert "no text encoding" in cli("inspect", "ru.csv", "--encoding", "nonsense")[2]


def test_distances_and_nli_labels_give_no_inverted_figure():
    expected = hiernum.evaluate(VECTORS, "pairs.csv").spearman
    write_pairs("far.csv", "a,b,distance", [4 - score for _, _, score in PAIRS])
    assert hiernum.evaluate(VECTORS, "far.csv").spearman == expected == pytest.approx(1)
    assert hiernum.evaluate("far.csv", "pairs.csv").spearman == pytest.approx(1)
    write_pairs("nli.csv", "premise,hypothesis,label", ["entailment", "neutral", "contradiction", "neutral"])
    assert hiernum.evaluate(VECTORS, "nli.csv").spearman > 0.9


@pytest.mark.parametrize(
    ("header", "scores"), [("a,b,rank", [1, 3, 4, 2]), ("premise,hypothesis,label", [0, 1, 2, 1])]
)
def test_ranks_and_class_codes_are_refused_only_where_they_count(header, scores):
    write_pairs("unclear.csv", header, scores)
    for source, benchmark in (VECTORS, "unclear.csv"), ("unclear.csv", "pairs.csv"):
        with pytest.raises(HiernumError, match="ead the column"):
            hiernum.evaluate(source, benchmark)
    assert save_scores(VECTORS, "unclear.csv", "out.csv") == len(PAIRS)
    assert hiernum.fuse([VECTORS, "clean.csv"], pairs="unclear.csv").panel.scores.shape == (2, len(PAIRS))


@pytest.mark.parametrize(
    "call",
    [
        lambda: as_source(VECTORS).score({"dog", "cat"}, ["wolf", "ship"]),
        lambda: as_source(VECTORS).score_matrix(["dog"], frozenset(["wolf", "ship"])),
        lambda: as_source(VECTORS).encode({"dog", "cat"}),
        lambda: hiernum.fuse({"words.vec", "clean.csv"}, weights=[2, 1]),
        lambda: hiernum.evaluate(VECTORS, "wide.csv", columns={"q", "r", "t"}),
        lambda: hiernum.align("clean.csv", "clean.csv", names={"characters", "words.vec"}),
    ],
)
def test_a_set_is_refused_where_order_matters(call):
    with pytest.raises(HiernumError, match="a set has none"):
        call()


def test_a_set_of_rows_is_a_table():
    assert hiernum.evaluate(VECTORS, set(PAIRS)).spearman == pytest.approx(1)


def test_an_ontology_s_table_is_a_source_without_a_warning(cli):
    Path("two.csv").write_text("label,parent\nanimal,\ndog,animal\ncat,animal\n")
    assert cli("geometry", "two.csv")[::2] == (0, "")


def test_a_source_reads_an_iterator_once():
    assert as_source(VECTORS).encode(word for word in VECTORS).shape == (5, 2)


def test_a_mistyped_keyword_is_named_at_the_call():
    with pytest.raises(HiernumError, match="Did you mean 'time_limit'"):
        hiernum.fuse([VECTORS, VECTORS], "kemeny", timelimit=1)
    with pytest.raises(TypeError, match=r"geometry\(\).*distanse"):
        geometry(VECTORS, distanse="cosine")
    with pytest.raises(TypeError, match=r"save_scores\(\).*distanse"):
        save_scores(VECTORS, "pairs.csv", "out.csv", distanse="cosine")
