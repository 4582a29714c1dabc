"""What `train` is given is taken as it is meant, or refused before the first step."""

import random
from itertools import islice
from pathlib import Path

import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from datasets import ClassLabel, Dataset

from hiernum import Encoder, HiernumError, Ontology, train
from hiernum.common.default_bases import DEFAULT_BASE, MULTILINGUAL_BASE
from hiernum.training import entry, losses, trainer
from hiernum.training.data.examples import PositivePair
from hiernum.training.data.splits import Splits
from hiernum.training.data.user_pairs import read_training_pairs, without_texts

CASES = Path(__file__).parents[1] / "faults" / "cases"
NLI = ["entailment", "neutral", "contradiction"]


def table(header, values):
    return [dict(zip(header.split(","), ("a man", f"he {n}", v), strict=True)) for n, v in enumerate(values)]


def scores(source, columns=None):
    return [example.score for example in read_training_pairs(source, columns)]


def test_a_distance_is_turned_round():
    assert scores(CASES / "distance.csv") == [-0.1, -0.9, -0.8]
    assert scores(table("a,b,Cosine_Dist", [1, 3]), "a,b,3") == [-1, -3]


@pytest.mark.parametrize("columns", [None, "premise,hypothesis", "premise,hypothesis,label"])
def test_nli_words_are_ranked_and_unlabelled_pairs_left_out(columns):
    assert scores(table("premise,hypothesis,label", [*NLI, "-"]), columns) == [1, 0.5, 0]
    numbered = Dataset.from_list(table("premise,hypothesis,label", [2, -1, 0, 1]))
    assert scores(numbered.cast_column("label", ClassLabel(names=NLI)), columns) == [0, 1, 0.5]


def test_nli_words_in_tuples_are_no_negatives():
    assert scores([("a man", f"he {n}", label.title()) for n, label in enumerate(NLI)]) == [1, 0.5, 0]


def test_two_named_nli_classes():
    numbered = Dataset.from_list(table("sentence1,sentence2,label", [0, 1]))
    assert scores(numbered.cast_column("label", ClassLabel(names=["entailment", "not_entailment"]))) == [1, 0]


@pytest.mark.parametrize(
    ("header", "values", "columns", "message"),
    [
        ("premise,hypothesis,label", [0, 1, 2], "1,2,3", "entailment"),
        ("premise,hypothesis,label", [0, 1], None, "entailment"),
        ("sentence1,sentence2,gold_label", [0, 1, 2, -1], None, "entailment"),
        ("sentence1,sentence2,label", [0, 1, -1], None, "no label"),
        ("word1,word2,rank", [2, 1, 3], None, "more alike or less"),
        ("word1,word2,Similarity rank", [1, 2, 3], "1,2,3", "more alike or less"),
    ],
)
def test_numbers_that_may_be_classes_or_ranks_are_refused(header, values, columns, message):
    with pytest.raises(HiernumError, match=message):
        read_training_pairs(table(header, values), columns)


@pytest.mark.parametrize(
    ("header", "values", "columns"),
    [
        ("premise,hypothesis,score", [0, 1, 2], None),
        ("query,document,label", [0, 1, 2], "query,document,label"),
        ("sentence1,sentence2,label", [0, 1], None),
        ("sentence1,sentence2,label", [0, 1, 2, 5], None),
    ],
)
def test_scales_stay_as_they_are(header, values, columns):
    assert scores(table(header, values), columns) == values


def test_scores_that_run_against_the_base_are_refused_unless_trusted(zoo, tiny_base):
    words = ["".join(random.Random(n).sample("abcdefghiklmnop", 4)) for n in range(80)]
    first, second = words[:40], words[40:]
    cosines = Encoder.from_ontology(zoo, tiny_base()).score(first, second)
    right, reverse = (list(zip(first, second, sign * cosines, strict=True)) for sign in (1, -1))
    with pytest.raises(HiernumError, match="run against the base"):
        train(zoo, tiny_base(), pairs=reverse, max_steps=1)
    assert train(zoo, tiny_base(), pairs=reverse, max_steps=1, trust_scores=True).record.losses
    assert train(zoo, tiny_base(), pairs=right, max_steps=1).record.losses


@pytest.mark.parametrize("cell", ["CWE-89", "cwe-89", "CWE-89; CWE-79"])
def test_ids_on_either_side_are_labels(cell):
    weaknesses = Ontology.load(CASES / "weaknesses.csv")
    for row in (("a bad query", cell), (cell, "a bad query", 1), {"text": "a bad query", "concept_id": cell}):
        with pytest.raises(HiernumError, match="--labelled"):
            read_training_pairs([row], None, weaknesses)


def test_ids_that_are_names_are_texts(tiny_base, tmp_path):
    (tmp_path / "terms.csv").write_text("id,label,parent\nanimal,animal,\ndog,dog,animal\nIL-6,IL-6,")
    pairs = [("a hound", "dog"), ("a beast", "animal"), ("interleukin six", "IL-6")]
    assert train(tmp_path / "terms.csv", tiny_base(), pairs=pairs, max_steps=1).record.losses


def test_examples_end_if_all_are_withheld():
    examples = iter([PositivePair("hound", "dog")] * 10_000 + [PositivePair("never", "reached")])
    assert list(islice(without_texts(Splits(examples, 5), frozenset(["hound"])).examples, 1)) == []


RUSSIAN = ["собака спит на полу", "кошка ест рыбу дома", "волк бежит по лесу"]


@pytest.mark.parametrize(
    ("given", "base"),
    [
        ({}, DEFAULT_BASE),
        (
            {"config": Path(__file__).parents[2] / "training" / "default.toml", "text": RUSSIAN},
            MULTILINGUAL_BASE,
        ),
        ({"pairs": [(text, text.upper()) for text in RUSSIAN]}, MULTILINGUAL_BASE),
        ({"teacher": lambda a, b: len(a + b), "text": RUSSIAN}, MULTILINGUAL_BASE),
        ({"text": RUSSIAN, "base": "mine"}, "mine"),
    ],
)
def test_the_default_base_follows_the_texts(zoo, monkeypatch, given, base):
    def stop(chosen):
        raise LookupError(chosen)

    monkeypatch.setattr(entry, "check_base", stop)
    with pytest.raises(LookupError, match=base):
        train(zoo, **given)


def test_unreadable_texts_are_refused_but_translations_are_not(tiny_base, tmp_path, monkeypatch):
    rows = [f"c{n},term {n},,{chr(0x4E00 + n) * 3}" for n in range(100)]
    (tmp_path / "terms.csv").write_text("\n".join(["id,label,parent,synonyms", *rows]), "utf-8")
    record = train(tmp_path / "terms.csv", tiny_base(), max_steps=1, mix={"synonym": 1}).record
    assert record.results[0].task == "unseen synonym finds its label"
    monkeypatch.delattr(losses.Objective, "forward")
    with pytest.raises(HiernumError, match=MULTILINGUAL_BASE):
        train(tmp_path / "terms.csv", tiny_base(), pairs=[("癫痫", "蛋糕"), ("小狗", "小猫")])


def test_full_precision_holds_everywhere(zoo, tiny_base, tmp_path, monkeypatch, request):
    AcceleratorState._reset_state(reset_partial_state=True)
    request.addfinalizer(lambda: AcceleratorState._reset_state(reset_partial_state=True))
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    mixed, text_vectors, measure = [], losses.text_vectors, trainer.measure
    monkeypatch.setattr(
        losses, "text_vectors", lambda *a: mixed.append(torch.is_autocast_enabled("cpu")) or text_vectors(*a)
    )
    monkeypatch.setattr(
        trainer, "measure", lambda e, tasks: mixed.append(e.backend.mixed_precision) or measure(e, tasks)
    )
    for _ in ("trained", "loaded"):
        encoder = train(
            zoo, tiny_base(), output_dir=tmp_path, resume=True, max_steps=1, mixed_precision=False
        )
        mixed.append(encoder.backend.mixed_precision)
    assert mixed == [False] * 7


def test_apples_gpu_is_taken_only_on_request(cli, zoo, zoo_file, tiny_base, tmp_path, monkeypatch):
    monkeypatch.setattr(Accelerator, "device", torch.device("mps"))
    assert train(zoo, tiny_base(), max_steps=1).model.device.type == "cpu"
    code, _, err = cli(
        "train", zoo_file, "--base", tiny_base(), "--device", "cuda:99", "--out", tmp_path / "m"
    )
    assert (code, list(tmp_path.iterdir())) == (1, [])
    assert "Cannot use the device 'cuda:99'" in err


def test_columns_and_encoding_reach_the_ontology_and_the_pairs(cli, tiny_base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hiernum.reports.write_training_report", lambda *_: None)
    Path("terms.csv").write_text("k,w,up\nA,зверь,\nB,волк,A", "koi8-r")
    Path("pairs.csv").write_text("n,m,u,v\nволк,зверь,1,2\nволк,стол,7,0", "koi8-r")
    roles, named = "id=k,label=w,parent=up", "n,m,v"
    options = {"pairs": "pairs.csv", "encoding": "koi8-r", "max_steps": 1}
    encoder = train("terms.csv", tiny_base(), columns=[roles, named], **options)
    assert (encoder.ontology["B"].label, encoder.ontology["B"].parents) == ("волк", ("A",))
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    cli(
        "train", "terms.csv", "--base", tiny_base(), "--columns", roles, "--columns", named, "--out=m", *flags
    )
    assert Encoder.from_pretrained("m").record.fingerprint == encoder.record.fingerprint


def test_a_run_without_lists_ends_when_the_pairs_hold_back_every_synonym(tiny_base, tmp_path):
    (tmp_path / "terms.csv").write_text("id,label,parent,synonyms\nA,dog,,hound")
    others = [(f"query {n}", f"answer {n}") for n in range(39)]
    seed = next(n for n in range(99) if 0 in random.Random(n).sample(range(40), 40)[:6])
    options = {"pairs": [("hound", "dog"), *others], "mix": {"synonym": 1}, "seed": seed, "max_steps": 2}
    assert len(train(tmp_path / "terms.csv", tiny_base(), **options).record.losses) == 2


def test_columns_reach_a_teacher_that_is_a_table(cli, zoo_file, tiny_base, tmp_path, monkeypatch):
    monkeypatch.setattr("hiernum.reports.write_training_report", lambda *_: None)
    (tmp_path / "t.csv").write_text("k,w,up\nA,beast,\nB,dog,A\nC,cat,A\nD,pup,B\nE,war,")
    teacher = "--teacher", tmp_path / "t.csv", "--columns", "id=k,label=w,parent=up"
    code, _, err = cli(
        "train", zoo_file, "--base", tiny_base(), *teacher, "--max-steps=1", "--out", tmp_path / "m"
    )
    assert code == 0, err
