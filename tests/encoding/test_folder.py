import itertools
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, AutoTokenizer

from hiernum import Encoder, HiernumError, Ontology, Tagger
from hiernum.modeling import MODELS

TEXTS = ["A hound and no cat.", "hello", "", "war " * 200]


def python(code, *arguments):
    """What a new process, with nobody at its keyboard, prints as JSON."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture(scope="module")
def encoder(zoo, tiny_base):
    return Encoder.from_ontology(zoo, tiny_base("distilbert"))


@pytest.fixture
def saved(encoder, tmp_path):
    encoder.save_pretrained(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("routes", ["default", "paper"])
def test_a_folder_is_whole_in_itself(zoo_file, tiny_base, tmp_path, kind, routes):
    own = tmp_path / "own"
    shutil.copy(zoo_file, shutil.copytree(tiny_base(kind), own))
    encoder = Encoder.from_ontology(
        Tagger(Ontology.load(own / "zoo.ttl"), ignore=["cat"]), own, routes=routes
    )
    encoder.routes = replace(encoder.routes, correction_weight=0.7)
    encoder.save_pretrained(tmp_path / "model")
    shutil.rmtree(own)
    loaded = Encoder.from_pretrained(tmp_path / "model")
    np.testing.assert_array_equal(loaded.encode(TEXTS), encoder.encode(TEXTS))
    assert loaded.explain("a hound, a cat", "wolves") == encoder.explain("a hound, a cat", "wolves")
    np.testing.assert_allclose(
        SentenceTransformer(str(tmp_path / "model")).encode(TEXTS), encoder.encode(TEXTS), atol=1e-5
    )


def test_a_folder_has_a_version_and_a_card_and_no_pickle_or_path(saved, tiny_base, zoo_file):
    files = contents(saved)
    assert json.loads(files["config.json"])["hiernum_format"] == 1
    assert b"12 concepts of `zoo.ttl`" in files["README.md"]
    assert {name.rpartition(".")[2] for name in files} == {"json", "md", "py", "safetensors"}
    for place in (saved.parent, tiny_base("distilbert").parent, zoo_file.parent):
        assert [name for name, data in files.items() if bytes(place) in data] == []


@pytest.mark.parametrize("imports", ["hiernum, transformers", "transformers, hiernum"])
def test_every_loader_works_in_a_new_process_also_after_a_second_save(encoder, saved, tmp_path, imports):
    Encoder.from_pretrained(saved).save_pretrained(tmp_path / "ours")
    SentenceTransformer(str(saved)).save(str(tmp_path / "sentence"))
    for auto in (AutoModel, AutoTokenizer):
        auto.from_pretrained(saved).save_pretrained(tmp_path / "auto")
    folders = [saved, tmp_path / "ours", tmp_path / "sentence", tmp_path / "auto"]
    found = python(
        f"""
import json, sys, {imports}
from sentence_transformers import SentenceTransformer
text, found = sys.argv[1], []
for folder in sys.argv[2:]:
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    found.append([
        transformers.AutoModel.from_pretrained(folder)(**inputs).sentence_embedding[0].tolist(),
        hiernum.Encoder.from_pretrained(folder).encode(text).tolist(),
        SentenceTransformer(folder).encode(text).tolist(),
        transformers.pipeline("feature-extraction", model=folder)(text),
    ])
print(json.dumps(found))
""",
        TEXTS[0],
        *folders,
    )
    states = encoder.model(**encoder.tokenizer(TEXTS[0], return_tensors="pt")).last_hidden_state.detach()
    for folder, (*vectors, piped) in zip(folders, found, strict=True):
        for vector in vectors:
            np.testing.assert_allclose(vector, encoder.encode(TEXTS[0]), atol=1e-5, err_msg=folder.name)
        np.testing.assert_allclose(piped, states, atol=1e-5)
        assert [file.name for file in folder.glob("*.py")] == ["hiernum_classes.py"]


def test_without_hiernum_every_loader_fails_loudly(saved):
    found = python(
        """
import json, sys
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, AutoTokenizer, pipeline
found = []
loaders = AutoModel.from_pretrained, AutoTokenizer.from_pretrained, SentenceTransformer
for load in (*loaders, lambda folder: pipeline("feature-extraction", model=folder)):
    try:
        found.append(type(load(sys.argv[1])).__name__)
    except ValueError:
        found.append("refused")
print("\\n" + json.dumps(found))
""",
        saved,
    )
    assert found == ["refused"] * 4


def test_the_light_rooms_and_the_commands_import_no_torch(zoo_file):
    code = """
import json, sys, hiernum, hiernum.cli
hiernum.Tagger(hiernum.Ontology.load(sys.argv[1])).tag("dogs")
print(json.dumps(sorted({"torch", "transformers"} & set(sys.modules))))
"""
    assert python(code, zoo_file) == []


def test_saving_replaces_a_model_and_keeps_the_users_other_files(zoo, tiny_base, saved):
    (saved / "notes.txt").write_text("mine")
    other = Encoder.from_ontology(zoo.subset("urn:zoo:pet"), tiny_base("roberta"))
    other.save_pretrained(saved)
    np.testing.assert_array_equal(Encoder.from_pretrained(saved).encode(TEXTS), other.encode(TEXTS))
    assert (saved / "notes.txt").read_text() == "mine"


def test_a_failed_save_leaves_the_old_model(encoder, saved, monkeypatch):
    before = contents(saved)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Ontology, "save", full)
    with pytest.raises(HiernumError, match="No space left"):
        encoder.save_pretrained(saved)
    assert contents(saved) == before


@pytest.mark.parametrize("moves", range(7))
def test_a_kill_while_saving_leaves_the_old_model_or_the_new(
    encoder, zoo, tiny_base, saved, tmp_path, monkeypatch, moves
):
    other = Encoder.from_ontology(zoo.subset("urn:zoo:pet"), tiny_base("roberta"))
    replace, counted = Path.replace, itertools.count()

    def copy_as_a_kill_would_leave_it(source, target):
        if saved in (Path(target).parent, Path(target)) and next(counted) == moves:
            for name in ("ours", "auto", "again"):
                shutil.copytree(saved, tmp_path / name)
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_as_a_kill_would_leave_it)
        other.save_pretrained(saved)
    expected = (encoder if moves < 4 else other).encode(TEXTS)
    np.testing.assert_array_equal(Encoder.from_pretrained(tmp_path / "ours").encode(TEXTS), expected)
    np.testing.assert_allclose(SentenceTransformer(str(tmp_path / "auto")).encode(TEXTS), expected, atol=1e-5)
    other.save_pretrained(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(saved)


@pytest.mark.parametrize("moved", [1, 2, 3])
def test_a_kill_in_the_first_save_leaves_no_model_or_the_whole_one(encoder, saved, tmp_path, moved):
    folder = tmp_path / "first"
    written = shutil.copytree(saved, folder / ".hiernum-written")
    for name in ["sentence_bert_config.json", "modules.json", "config.json"][:moved]:
        (written / name).replace(folder / name)
    if moved == 3:
        np.testing.assert_allclose(
            SentenceTransformer(str(folder)).encode(TEXTS), encoder.encode(TEXTS), atol=1e-5
        )
    encoder.save_pretrained(folder)
    assert contents(folder) == contents(saved)


def test_tokens_that_the_user_adds_count_before_and_after_saving(zoo, tiny_base, tmp_path):
    encoder = Encoder.from_ontology(zoo, tiny_base())
    before = encoder.encode(TEXTS)
    encoder.tokenizer.add_tokens(["hello"])
    encoder.tokenizer.model_max_length = 50
    encoder.model.resize_token_embeddings(len(encoder.tokenizer))
    encoder.save_pretrained(tmp_path)
    np.testing.assert_array_equal(Encoder.from_pretrained(tmp_path).encode(TEXTS), encoder.encode(TEXTS))
    assert not np.allclose(before[1], encoder.encode(TEXTS[1]))


def test_saving_over_another_kind_of_model_is_refused(encoder, tiny_base, tmp_path):
    folder = shutil.copytree(tiny_base(), tmp_path / "base")
    with pytest.raises(HiernumError, match="not a hiernum model"):
        encoder.save_pretrained(folder)
    assert contents(folder) == contents(tiny_base())


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "ontology.json", "tokenizer.json"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_folder_is_refused_by_name(saved, name, damage):
    if damage == "missing":
        (saved / name).unlink()
    else:
        (saved / name).write_bytes((saved / name).read_bytes()[:200])
    with pytest.raises(HiernumError, match=str(saved)):
        Encoder.from_pretrained(saved)


def test_another_ontology_in_the_folder_is_refused(saved, zoo):
    zoo.subset("urn:zoo:pet").save(saved / "ontology.json")
    with pytest.raises(HiernumError, match="not the one that its weights were made for"):
        Encoder.from_pretrained(saved)


def test_a_newer_format_is_neither_read_nor_overwritten(encoder, saved):
    config = json.loads((saved / "config.json").read_text())
    (saved / "config.json").write_text(json.dumps(config | {"hiernum_format": 2}))
    for call in (Encoder.from_pretrained, AutoModel.from_pretrained, encoder.save_pretrained):
        with pytest.raises(HiernumError, match="Upgrade hiernum"):
            call(saved)


def test_a_plain_model_and_a_missing_folder_are_told_apart(tiny_base, tmp_path):
    with pytest.raises(HiernumError, match="plain bert model"):
        Encoder.from_pretrained(tiny_base())
    with pytest.raises(HiernumError, match="no folder"):
        Encoder.from_pretrained(tmp_path / "absent")
