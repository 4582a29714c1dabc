"""Stored folders against links, damage, concurrent saves and the user's own changes."""

import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Dense
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from hiernum import Encoder, HiernumError, Ontology
from hiernum.encoding import persistence as folders
from hiernum.modeling import HiernumTokenizer
from hiernum.routes.settings import Routes
from hiernum.storage.atomic_save import MODEL_FILES
from hiernum.storage.checksums import file_checksums
from hiernum.training.checkpoint import Checkpoint, Progress

FIXTURES = Path(__file__).parents[1] / "fixtures"
TEXTS = ["A hound and no cat.", "hello"]
LOADERS = [Encoder.from_pretrained, AutoModel.from_pretrained, lambda path: SentenceTransformer(str(path))]


@pytest.fixture(scope="module")
def encoder(zoo, tiny_base):
    return Encoder.from_ontology(zoo, tiny_base())


@pytest.fixture(scope="module")
def other(zoo, tiny_base):
    return Encoder.from_ontology(zoo.subset("urn:zoo:pet"), tiny_base("roberta"))


@pytest.fixture
def saved(encoder, tmp_path):
    encoder.save_pretrained(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def stored(tmp_path):
    return lambda name: shutil.copytree(FIXTURES / name, tmp_path / name)


@pytest.fixture
def private(tmp_path):
    (tmp_path / "private").mkdir()
    for name in ("notes.txt", "README.md"):
        (tmp_path / "private" / name).write_text("mine")
    return tmp_path / "private"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def zero_end(file, count=64):
    file.write_bytes(file.read_bytes()[:-count] + bytes(count))


def assert_holds(folder, encoder):
    np.testing.assert_allclose(
        Encoder.from_pretrained(folder).encode(TEXTS), encoder.encode(TEXTS), atol=1e-6
    )


@pytest.mark.parametrize("name", [".hiernum-written", ".hiernum-writing", ".hiernum-lock"])
def test_a_link_in_place_of_a_hidden_folder_is_not_followed(encoder, saved, private, name):
    before, outside = contents(saved), contents(private)
    (saved / name).symlink_to(private)
    for load in (*LOADERS, AutoTokenizer.from_pretrained, Ontology.load):
        load(saved)
    encoder.save_pretrained(saved)
    assert (contents(saved), contents(private)) == (before, outside)


def test_only_a_models_own_files_are_moved_in(saved, private):
    before, written = contents(saved), saved / ".hiernum-written"
    written.mkdir()
    (written / ".bashrc").write_text("theirs")
    (written / "README.md").symlink_to(private / "notes.txt")
    (saved / "tokenizer.json").replace(written / "tokenizer.json")
    Encoder.from_pretrained(saved)
    shutil.rmtree(written)
    assert contents(saved) == before


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "ontology.json", "training.json"])
def test_a_file_that_links_outside_is_refused(saved, private, name):
    (saved / name).symlink_to((saved / name).replace(private / name))
    for load in (*LOADERS, AutoTokenizer.from_pretrained, Ontology.load):
        with pytest.raises(HiernumError, match=f"{name} is a link to something outside"):
            load(saved)


def test_the_users_own_links_are_no_obstacle(encoder, saved, private, tmp_path):
    (saved / "data").symlink_to(private)
    (tmp_path / "latest").symlink_to(saved)
    encoder.save_pretrained(tmp_path / "latest")
    assert_holds(tmp_path / "latest", encoder)


@pytest.mark.parametrize(
    ("file", "setting"),
    [
        ("config.json", {"transformers_weights": "data/model.safetensors"}),
        ("tokenizer_config.json", {"fast_tokenizer_files": ["../private/tokenizer.1.0.json"]}),
        ("tokenizer_config.json", {"vocab_file": "notes.txt"}),
        ("model.safetensors.index.json", {"weight_map": {"a": "data/model.safetensors"}}),
        ("sentence_bert_config.json", {"tokenizer_name_or_path": "elsewhere"}),
    ],
)
def test_a_setting_that_points_outside_is_refused(saved, private, file, setting):
    (saved / "data").symlink_to(private)
    if not (saved / file).exists():
        (saved / file).write_text("{}")
    edit(saved / file, **setting)
    for load in LOADERS:
        with pytest.raises(HiernumError, match="points outside"):
            load(saved)


def test_a_further_modules_files_stay_inside_too(saved, private):
    sentence = SentenceTransformer(str(saved))
    sentence.append(Dense(sentence.get_embedding_dimension(), 4))
    sentence.save(str(saved), create_model_card=False)
    assert SentenceTransformer(str(saved)).encode("a dog").shape == (4,)
    weights = saved / "1_Dense" / "model.safetensors"
    weights.symlink_to(weights.replace(private / weights.name))
    with pytest.raises(HiernumError, match="link to something outside"):
        SentenceTransformer(str(saved))


def test_an_export_lists_only_its_own_files(stored, private):
    export = stored("model-1-static")
    (export / "notes.txt").symlink_to(private / "notes.txt")
    edit(export / "config.json", files=["notes.txt"])
    with pytest.raises(HiernumError, match="not a file of an export"):
        Encoder.from_pretrained(export)


def test_a_graph_reads_only_its_own_weights(stored):
    export = stored("model-1-onnx")
    graph = export / "model.onnx"
    shutil.copy(export / "model.onnx.data", export / "other.onnx.data")
    graph.write_bytes(graph.read_bytes().replace(b"model.onnx.data", b"other.onnx.data"))
    edit(export / "config.json", checksums=file_checksums(export, ["model.onnx"]))
    with pytest.raises(HiernumError, match=r"other\.onnx\.data"):
        Encoder.from_pretrained(export)


@pytest.mark.parametrize("name", ["model-1", "model-1-checksums", "model-1-onnx", "model-1-static"])
def test_a_hub_cache_opens_by_id_and_by_path(tmp_path, name):
    """Each of the repository's blobs links on to the cache's shared store."""
    repository = tmp_path / "models--owner--model"
    snapshot = repository / "snapshots" / ("a" * 40)
    for folder in (snapshot, repository / "blobs", repository / "refs"):
        folder.mkdir(parents=True)
    (repository / "refs" / "main").write_text(snapshot.name)
    for number, file in enumerate((FIXTURES / name).iterdir()):
        (shared := tmp_path / "blobs" / str(number)).mkdir(parents=True)
        (repository / "blobs" / str(number)).symlink_to(shutil.copy(file, shared / "blob"))
        (snapshot / file.name).symlink_to(f"../../blobs/{number}")
    expected = Encoder.from_pretrained(FIXTURES / name)
    assert_holds(snapshot, expected)
    by_id = Encoder.from_pretrained("owner/model", cache_dir=tmp_path, local_files_only=True)
    by_id.save_pretrained(tmp_path / "again")
    assert_holds(tmp_path / "again", expected)


def test_two_saves_take_turns(encoder, other, tmp_path, monkeypatch):
    write, rival = encoder.backend.write, threading.Thread(target=other.save_pretrained, args=[tmp_path])

    def write_while_another_saves(folder):
        write(folder)
        rival.start()
        rival.join(0.5)

    monkeypatch.setattr(encoder.backend, "write", write_while_another_saves)
    encoder.save_pretrained(tmp_path)
    rival.join()
    assert_holds(tmp_path, other)
    assert set(contents(tmp_path)) <= set(MODEL_FILES)


def test_many_saves_and_loads_meet_only_whole_exports(tmp_path):
    exports = [
        Encoder.from_pretrained(FIXTURES / name) for name in ("model-1-static", "model-1-checksums-static")
    ]
    expected = [export.encode(TEXTS).tobytes() for export in exports]

    def save_and_load(number):
        exports[number % 2].save_pretrained(tmp_path)
        return Encoder.from_pretrained(tmp_path).encode(TEXTS).tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_load, range(24))) <= set(expected)


def test_a_load_that_a_save_overtakes_starts_again(other, saved, monkeypatch):
    load, saves = HiernumTokenizer.from_pretrained, [other.save_pretrained]

    def save_between_weights_and_tokenizer(*args, **kwargs):
        while saves:
            saves.pop()(saved)
        return load(*args, **kwargs)

    monkeypatch.setattr(HiernumTokenizer, "from_pretrained", save_between_weights_and_tokenizer)
    assert_holds(saved, other)


def test_loading_writes_nothing(encoder, saved):
    os.utime(saved, (0, 0))
    saved.chmod(0o555)
    assert_holds(saved, encoder)
    assert saved.stat().st_mtime == 0
    saved.chmod(0o755)


@pytest.mark.parametrize("count", [4, 64, 4096])
@pytest.mark.parametrize("name", ["model-1", "model-1-checksums"])
def test_weights_with_a_zeroed_end_are_refused(stored, name, count):
    folder = stored(name)
    zero_end(folder / "model.safetensors", count)
    for load in (*LOADERS, AutoModelForSequenceClassification.from_pretrained):
        with pytest.raises(HiernumError, match=r"model\.safetensors is damaged"):
            load(folder)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("channel_size", [1, 8, 16, 64])
def test_weights_without_a_checksum_open_unless_zeroed(tiny_base, tmp_path, channel_size, dtype):
    (tmp_path / "tree.csv").write_text(
        "name,parent\nc0,\n" + "".join(f"c{n},c{n // 3}\n" for n in range(1, 40))
    )
    model = Encoder.from_ontology(
        tmp_path / "tree.csv", tiny_base(), routes=Routes(channel_size=channel_size)
    )
    model.model.to(dtype).save_pretrained(tmp_path)
    weights = tmp_path / "model.safetensors"
    save_file(load_file(weights), weights, {"format": "pt"})
    assert AutoModel.from_pretrained(tmp_path).dtype == dtype
    # With one slot, the channel's table is all zeros, and the ancestors come before it.
    zero_end(weights, 1400 if channel_size == 1 else 64)
    with pytest.raises(HiernumError, match="is damaged"):
        AutoModel.from_pretrained(tmp_path)


def test_one_changed_bit_in_the_weights_is_refused(saved):
    data = bytearray((saved / "model.safetensors").read_bytes())
    data[len(data) // 2] ^= 1
    (saved / "model.safetensors").write_bytes(data)
    with pytest.raises(HiernumError, match="is damaged"):
        Encoder.from_pretrained(saved)


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("tokenizer.json", AutoTokenizer.from_pretrained),
        ("ontology.json", Encoder.from_pretrained),
        ("ontology.json", Ontology.load),
    ],
)
def test_a_changed_tokenizer_or_ontology_is_refused(saved, name, load):
    (saved / name).write_bytes((saved / name).read_bytes().replace(b'"dog"', b'"dig"'))
    with pytest.raises(HiernumError, match=f"{name} has changed"):
        load(saved)


@pytest.mark.parametrize("name", ["model-1-onnx", "model-1-static", "model-1-checksums-static"])
def test_every_file_of_an_export_is_checked(stored, name):
    export = stored(name)
    for file in json.loads((export / "config.json").read_text())["files"]:
        zero_end(export / file)
        with pytest.raises(HiernumError, match=f"{file}.* has changed"):
            Encoder.from_pretrained(export)
        shutil.copy(FIXTURES / name / file, export)


@pytest.mark.parametrize("name", ["model-1-checksums", "model-1-static", "model-1-checksums-static"])
def test_a_folder_that_git_checked_out_on_windows_opens(stored, name):
    folder = stored(name)
    for file in folder.glob("*.json*"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert_holds(folder, Encoder.from_pretrained(FIXTURES / name))


def test_other_libraries_leave_no_stale_checksum(saved, tmp_path):
    sentence = SentenceTransformer(str(saved))
    model, tokenizer = sentence[0].model, sentence.tokenizer
    saves = [
        lambda: sentence.save(str(saved), create_model_card=False),
        lambda: (model.save_pretrained(saved), tokenizer.save_pretrained(saved)),
        lambda: save_file(model.state_dict(), saved / "model.safetensors", {"format": "pt"}),
    ]
    tokenizer.add_tokens(["hello"])
    model.resize_token_embeddings(len(tokenizer))
    for save in saves:
        model.hierarchic_projection.weight.data += 0.1
        save()
        assert_holds(saved, Encoder(model, tokenizer))
    model.save_pretrained(tmp_path / "shards", max_shard_size="20KB")
    AutoModel.from_pretrained(tmp_path / "shards")
    zero_end(min((tmp_path / "shards").glob("*.safetensors")), 4096)
    with pytest.raises(HiernumError, match="is damaged"):
        AutoModel.from_pretrained(tmp_path / "shards")


def test_a_checkpoint_with_a_zeroed_end_is_refused(tmp_path):
    checkpoint = Checkpoint(tmp_path, "run")
    checkpoint.save({"weight": torch.ones(100)}, Progress([0.5]))
    tensors, progress = checkpoint.load()
    assert (tensors["weight"].sum(), progress.losses) == (100, [0.5])
    zero_end(checkpoint.path, 4)
    with pytest.raises(HiernumError, match=r"is damaged.*Leave --resume out"):
        checkpoint.load()


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="lists mapped files as Linux does")
def test_nothing_that_is_loaded_keeps_its_file_mapped(saved, stored, tmp_path):
    checkpoint = Checkpoint(tmp_path, "run")
    checkpoint.save({"weight": torch.ones(100)}, Progress())
    places = saved, stored("model-1-onnx"), stored("model-1-static")
    loaded = [checkpoint.load(), *map(Encoder.from_pretrained, places)]
    assert loaded and str(tmp_path) not in Path("/proc/self/maps").read_text()


@pytest.mark.parametrize("committed", [False, True])
def test_an_export_never_replaces_a_model_whose_save_was_killed(cli, encoder, saved, tmp_path, committed):
    written = shutil.copytree(saved, tmp_path / "copy").replace(saved / ".hiernum-written")
    if committed:
        (written / "config.json").unlink()
    status, _, err = cli("export", saved, "--format", "static", "--out", saved)
    assert status and "holds a torch model" in err
    assert_holds(saved, encoder)


def test_an_unedited_card_describes_the_new_model(other, stored, tmp_path):
    other.save_pretrained(tmp_path / "new")
    for name in ("model-1", "model-1-checksums"):
        other.save_pretrained(folder := stored(name))
        assert (folder / "README.md").read_text() == (tmp_path / "new" / "README.md").read_text()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_users_edits_to_the_card_are_kept(stored, newline):
    card = stored("model-1") / "README.md"
    edits = {"library_name": "license: mit\nlibrary_name", "# A sentence": "# Мой", "`information`": "`ours`"}
    text = card.read_text() + "\n## Cite us\n"
    for old, new in edits.items():
        text = text.replace(old, new)
    card.write_text(text, encoding="utf-8", newline=newline)
    model = Encoder.from_pretrained(card.parent)
    model.routes = replace(model.routes, channel_weight=0.5)
    model.save_pretrained(card.parent)
    text = card.read_text(encoding="utf-8")
    assert all(kept in text for kept in (*edits.values(), "## Cite us"))
    assert "channel_weight: `0.5`" in text and "in windows of 40 tokens" in text


def test_a_save_keeps_permissions(encoder, stored):
    folder = stored("model-1")
    for file in folder.iterdir():
        file.chmod(0o640 if file.name == "README.md" else 0o600)
    encoder.save_pretrained(folder)
    modes = {file.name: file.stat().st_mode & 0o777 for file in folder.iterdir()}
    assert modes.pop("README.md") == 0o640 and set(modes.values()) == {0o600}


@pytest.mark.parametrize("name", ["notes.txt", "README.md", "config.json"])
def test_a_file_that_appears_during_an_export_loses_nothing(encoder, tmp_path, monkeypatch, name):
    export = folders.exporting.export

    def export_while_a_file_appears(*args):
        (tmp_path / name).write_text("mine")
        return export(*args)

    monkeypatch.setattr(folders.exporting, "export", export_while_a_file_appears)
    place = tmp_path
    if name == "config.json":
        with pytest.raises(HiernumError, match="The result is saved in") as error:
            encoder.export(tmp_path, "static")
        (place,) = tmp_path.glob("result-*")
        assert str(place) in str(error.value)
    else:
        encoder.export(tmp_path, "static")
    assert Encoder.from_pretrained(place).backend.name == "static"
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("error", [OSError(28, "No space left"), Exception("No space left (os error 28)")])
def test_a_full_temporary_folder_is_named_and_emptied(encoder, tmp_path, monkeypatch, error):
    def full(*_):
        raise error

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("hiernum.encoding.backends.exported.save_file", full)
    with pytest.raises(HiernumError, match=r"No space left.*TMPDIR"):
        encoder.export(tmp_path / "out", "static")
    assert not list(tmp_path.iterdir())
