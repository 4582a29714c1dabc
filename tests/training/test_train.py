import random
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import GPT2Config

from hiernum import Encoder, HiernumError, Ontology, train
from hiernum.encoding import Routes
from hiernum.modeling import MODELS
from hiernum.training import trainer
from hiernum.training.recipe import Recipe, make_recipe

RECIPES = Path(__file__).parents[2] / "training"
CASES = Path(__file__).parents[1] / "faults" / "cases"


def scored_pairs(count):
    """Alike if both begin with the same word. The animals in them are beside the point."""
    pick = random.Random(0).choice
    words, animals = ["the", "and", "attack"], ["dog", "cat", "wolf", "pet"]
    heads = [(pick(words), pick(words)) for _ in range(count)]
    return [
        (f"{a} {pick(animals)} {n}", f"{b} {pick(animals)}", float(a == b)) for n, (a, b) in enumerate(heads)
    ]


def test_training_on_the_ontology_beats_the_base_and_says_so(tiny_base, tmp_path, capsys):
    encoder = train(base=tiny_base(), output_dir=tmp_path, max_steps=40, batch_size=16, learning_rate=2e-3)
    record = encoder.record
    assert np.mean(record.losses[-10:]) < np.mean(record.losses[:10])
    lists = record.results[-1]
    assert lists.trained > lists.base
    out, err = capsys.readouterr()
    assert f"{lists.base:.3f}  {lists.trained:.3f}" in out
    assert "40/40" in err
    loaded = Encoder.from_pretrained(tmp_path)
    assert loaded.record == record
    assert loaded.score("an attack", "a war") == encoder.score("an attack", "a war")


def test_the_base_in_the_comparison_is_the_plain_model(tiny_base):
    plain, enriched = (train(base=tiny_base(), max_steps=0, routes=r).record for r in ("off", "default"))
    assert [result.base for result in enriched.results] == [result.trained for result in plain.results]


def test_the_saved_tagger_knows_the_names_that_were_held_back(tiny_base):
    assert train(base=tiny_base(), max_steps=1).tokenizer.tagger.settings["ignore"] == []


def test_scored_pairs_are_learnt_and_none_is_saved(zoo, tiny_base, tmp_path):
    pairs = scored_pairs(300)
    encoder = train(zoo, tiny_base(), pairs=pairs, output_dir=tmp_path, max_steps=60, learning_rate=2e-3)
    (result,) = encoder.record.results
    assert result.size == 45
    assert result.trained > result.base + 0.4
    saved = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert not any(first.encode() in saved for first, _, _ in pairs)


def test_triplets_are_learnt(zoo, tiny_base):
    letters = "abcdefghijklmnopqrstuvwxyz"
    codes = [random.Random(n).sample(letters, 3) for n in range(400)]
    triplets = [
        {"anchor": " ".join(c), "positive": "x" + "".join(c), "negative": "".join(c[:1] * 3)} for c in codes
    ]
    (result,) = train(zoo, tiny_base(), pairs=triplets, max_steps=80, learning_rate=3e-3).record.results
    assert (result.task, result.metric) == ("text finds its partner", "MRR")
    assert result.trained > result.base + 0.2


@pytest.mark.parametrize("best", [0, 2])
def test_the_weights_that_validated_best_are_kept_even_the_first(tiny_base, monkeypatch, best):
    seen = []

    def validate(self):
        seen.append(self._encoder.encode("an attack"))
        return float(len(seen) - 1 == best)

    monkeypatch.setattr(trainer.Trainer, "_validate", validate)
    encoder = train(base=tiny_base(), max_steps=4, learning_rate=1e-3)
    assert encoder.record.best_step == best
    assert [np.allclose(encoder.encode("an attack"), one, atol=1e-5) for one in seen] == [
        n == best for n in range(5)
    ]


def test_validation_that_tells_nothing_keeps_the_training_and_the_routes(zoo, tiny_base):
    encoder = train(zoo, tiny_base(), pairs=[(f"x{n} y", f"X{n} Y") for n in range(200)], max_steps=4)
    assert {quality for _, quality in encoder.record.validation} == {1}
    assert (encoder.record.best_step, encoder.routes) == (4, Routes())


def test_the_ontology_does_not_judge_a_run_on_a_few_pairs(tiny_base):
    record = train(base=tiny_base(), pairs=scored_pairs(100), max_steps=4).record
    assert (record.validation, record.best_step) == ([], 4)


def test_pairs_and_the_ontology_hold_back_from_each_other(tiny_base, monkeypatch):
    news, made = Ontology.load(), []
    monkeypatch.setattr(trainer.Trainer, "train", lambda self, *_: made.append(self._data))
    pairs = [(name, concept.label) for concept in news.values() for name in concept.synonyms[1:]]
    train(news, tiny_base(), pairs=pairs, verbose=False)
    (data,) = made
    trained = {
        one.first for batch in islice(data.batches(0, 1), 200) for one in batch if "list" not in one.subject
    }
    asked = [task.first for task in (*data.pairs.test, data.ontology.test[0])]
    assert [len(trained & set(queries)) for queries in asked] == [0, 0]


@pytest.mark.parametrize("validated", [False, True])
def test_an_anchor_mixes_the_starting_weights_back_in(zoo, tiny_base, monkeypatch, validated):
    monkeypatch.setattr(trainer.Trainer, "_validate", lambda _: 0.0)
    ontology = Ontology.load() if validated else zoo
    start, free, anchored = (
        train(
            ontology, tiny_base(), max_steps=steps, anchor=anchor, learning_rate=1e-2
        ).model.hierarchic_projection.weight
        for steps, anchor in ((0, 0), (4, 0), (4, 0.25))
    )
    assert not torch.allclose(start, free, atol=1e-3)
    torch.testing.assert_close(anchored, 0.25 * start + 0.75 * free)


def test_lora_changes_the_layers_by_its_rank_and_leaves_a_plain_model(zoo, tiny_base, tmp_path):
    before = Encoder.from_ontology(zoo, tiny_base()).model.state_dict()
    encoder = train(zoo, tiny_base(), max_steps=5, lora_rank=2, learning_rate=1e-3, output_dir=tmp_path)
    after = Encoder.from_pretrained(tmp_path).model.state_dict()
    assert list(encoder.model.state_dict()) == list(before)
    name = "encoder.layer.0.intermediate.dense.weight"
    assert torch.linalg.matrix_rank(after[name] - before[name], atol=1e-5) == 2
    assert torch.equal(after["embeddings.LayerNorm.weight"], before["embeddings.LayerNorm.weight"])


def test_the_seed_decides_the_weights(zoo, tiny_base):
    first, again, other = (train(zoo, tiny_base(), max_steps=3, seed=s).encode("a dog") for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("routes", ["default", "paper"])
def test_every_kind_of_base_trains_its_own_and_the_added_layers(zoo, tiny_base, kind, routes):
    before = Encoder.from_ontology(zoo, tiny_base(kind), routes=routes).model.state_dict()
    after = train(zoo, tiny_base(kind), max_steps=2, routes=routes).model.state_dict()
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert "hierarchic_projection.weight" in changed
    assert ("hierarchic_embeddings.weight" in changed) == (routes == "paper")
    assert any(".layer.0." in name for name in changed)


def test_an_ontology_of_one_concept_and_two_pairs_train(zoo, tiny_base, capsys):
    encoder = train(zoo.subset("urn:zoo:cat"), tiny_base(), pairs=[("a", "b", 0), ("a", "cat", 1)])
    assert encoder.score("cat", "cat") == 1
    assert "too little data" in capsys.readouterr().out


def test_the_recipes_are_the_defaults_and_the_papers_setting():
    assert make_recipe(RECIPES / "default.toml") == Recipe()
    paper = make_recipe(RECIPES / "paper.toml", seed=7)
    assert (paper.routes, paper.seed) == (Routes.of("paper"), 7)


class TestBeforeAnyTraining:
    @pytest.fixture(autouse=True)
    def _in_an_empty_folder_with_no_model_to_be_had(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(
            trainer.Encoder, "from_ontology", lambda *_, **__: pytest.fail("A model was built")
        )

    @pytest.fixture
    def refused(self, cli, tmp_path, tiny_base):
        def check(*arguments):
            before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
            code, out, err = cli("train", "--base", tiny_base(), *arguments)
            assert (code, out) == (1, "")
            assert err.startswith("Error: ")
            assert "\n" not in err.strip()
            assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before
            return err

        return check

    @pytest.mark.parametrize("option", [(), ("--pairs",), ("--text",), ("--config",), ("--base",)])
    def test_a_missing_file(self, refused, option):
        assert "absent.txt" in refused(*option, "./absent.txt")

    def test_an_unsupported_base(self, refused):
        GPT2Config().save_pretrained("decoder")
        assert "gpt2 model, which is not supported" in refused("--base", "decoder")

    @pytest.mark.parametrize(
        ("rows", "message"), [("a,b,1\nc,d,high\ne,f,0", "high"), ("a,b,1\nc,d,1", "are equal")]
    )
    def test_a_bad_score_column(self, refused, rows, message):
        Path("pairs.csv").write_text(f"first,second,score\n{rows}\n")
        err = refused("--pairs", "pairs.csv")
        assert "pairs.csv" in err
        assert message in err

    @pytest.mark.parametrize("out", ["mine", "mine/thesis.txt", "mine/thesis.txt/model"])
    def test_an_output_that_holds_something_else(self, refused, out):
        Path("mine").mkdir()
        Path("mine/thesis.txt").write_text("years of work")
        assert out in refused("--out", out)

    @pytest.mark.parametrize(
        ("recipe", "message"),
        [
            ("steps = 3", "Unknown setting 'steps'"),
            ("batch_size = 'big'", "batch_size must be"),
            ("[routes]\nmeasure = 'x'", "measure must be"),
            ("seed 3", "line 1"),
        ],
    )
    def test_a_wrong_recipe(self, refused, recipe, message):
        Path("recipe.toml").write_text(recipe)
        assert message in refused("--config", "recipe.toml")

    @pytest.mark.parametrize("value", [2, None])
    def test_a_wrong_keyword(self, value):
        with pytest.raises(HiernumError, match="Unknown setting 'epochs'"):
            train(Ontology.load(), epochs=value)

    @pytest.mark.parametrize(
        "given", [{"pairs": {("a", "b")}}, {"text": {"a b c d"}}, {"pairs": [("a", "b")], "columns": {1, 2}}]
    )
    def test_a_set(self, given):
        with pytest.raises(HiernumError, match="a set has none"):
            train(**given)

    def test_columns_of_pairs_that_are_not_given(self, refused):
        assert "id=NAME" in refused("--columns", "code,term")

    @pytest.mark.parametrize("ontology", [[CASES / "weaknesses.csv"], []])
    def test_labelled_texts(self, refused, ontology):
        assert "--labelled" in refused(*ontology, "--pairs", CASES / "labelled_ids.csv")

    def test_nli_numbers(self, refused):
        assert "entailment" in refused("--pairs", CASES / "nli.jsonl")
