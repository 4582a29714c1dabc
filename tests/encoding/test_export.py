import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hiernum import Encoder, HiernumError
from hiernum.cli import encode_stream
from hiernum.modeling import MODELS
from hiernum.sources import as_source

TEXTS = ["a dog and no cat", "", "war", "peace, " * 60, "the wolf attacks a hound", "собака", "hello"]


@pytest.fixture(scope="module")
def encoder(zoo, tiny_base):
    return Encoder.from_ontology(zoo, tiny_base())


@pytest.fixture(scope="module")
def folders(encoder, tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    encoder.save_pretrained(root / "torch")
    encoder.export(root / "onnx")
    encoder.export(root / "static", "static")
    return root


@pytest.fixture(params=["onnx", "int8", "static"])
def exported(request, folders):
    return Encoder.from_pretrained(folders / request.param.replace("int8", "onnx"), backend=request.param)


@pytest.mark.parametrize("kind", MODELS)
def test_onnx_equals_torch_on_shapes_that_it_was_not_traced_with(zoo, tiny_base, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(
        Path(__file__).parents[1] / "fixtures" / "model-1-onnx"
    )  # another export is no obstacle
    model = Encoder.from_ontology(zoo, tiny_base(kind))
    model.export(tmp_path)
    exact, rough = (Encoder.from_pretrained(tmp_path, backend=name) for name in ("onnx", "int8"))
    for texts in (TEXTS, TEXTS[2:3], [f"{'dog ' * n}{n}" for n in range(70)]):
        expected = model.encode(texts)
        np.testing.assert_allclose(exact.encode(texts), expected, atol=1e-5)
        assert 0.99 < np.vecdot(rough.encode(texts), expected).min() < 1 - 1e-6
    np.testing.assert_allclose(exact.score_matrix(TEXTS, TEXTS), model.score_matrix(TEXTS, TEXTS), atol=1e-5)


def test_an_export_does_all_that_its_model_does(exported, encoder):
    vectors = exported.encode(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(vectors[:, 32:], encoder.encode(TEXTS)[:, 32:], atol=1e-6)
    assert exported.score(TEXTS, TEXTS)[1:].tolist() == [1] * 6
    assert exported.explain("a dog", "wolf").matches == encoder.explain("a dog", "wolf").matches
    assert exported.link("hounds")[0].label == "dog"
    assert exported.encode([]).shape == (0, encoder.width)


def test_a_vector_depends_on_neither_the_other_texts_nor_threads(exported, monkeypatch):
    texts = [f"{text} {n}" for text in TEXTS for n in range(60)]
    alone = np.array([exported.encode(text) for text in texts[::7]])
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    threaded = Encoder.from_pretrained(exported.backend.folder, backend=exported.backend.name)
    with ThreadPoolExecutor(3) as pool:
        for vectors in pool.map(threaded.encode, [texts] * 3):
            # A last bit can tip an int8 value over.
            np.testing.assert_allclose(
                vectors[::7], alone, atol=1e-2 if "8" in exported.backend.name else 1e-5
            )


def test_static_vectors_follow_the_model(encoder, folders):
    rng = np.random.default_rng(1)
    words = ["the", "war", "peace", "attack", "dog", "cat", "animal", *"bcdefghk"]
    first, second = ([" ".join(rng.choice(words, 2)) for _ in range(300)] for _ in range(2))
    cosines = [
        np.vecdot(model.parts(first).text, model.parts(second).text)
        for model in (encoder, Encoder.from_pretrained(folders / "static"))
    ]
    assert np.corrcoef(cosines)[0, 1] > 0.3


def test_an_export_is_saved_again_with_its_routes(exported, tmp_path):
    exported.routes = replace(exported.routes, channel_weight=0)
    exported.save_pretrained(tmp_path)
    again = Encoder.from_pretrained(tmp_path, backend=exported.backend.name)
    assert again.width == 32
    np.testing.assert_array_equal(again.encode(TEXTS), exported.encode(TEXTS))
    with pytest.raises(HiernumError, match="enrichment"):
        exported.routes = replace(exported.routes, enrichment=False)


def test_an_export_can_be_sent_to_another_process(exported):
    exported.routes = replace(exported.routes, channel_weight=0.1)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(exported)).encode(TEXTS), exported.encode(TEXTS))


def test_a_copy_of_a_temporary_export_keeps_its_files(folders, tmp_path):
    deepcopy(Encoder.from_pretrained(folders / "torch", backend="static")).save_pretrained(tmp_path)
    assert Encoder.from_pretrained(tmp_path).backend.name == "static"


@pytest.mark.parametrize("name", ["torch", "static"])
def test_a_model_opens_from_a_subfolder(folders, name):
    assert Encoder.from_pretrained(folders, subfolder=name).backend.name == name


def test_an_unreachable_hub_is_named():
    with pytest.raises(HiernumError, match="cannot be reached"):
        Encoder.from_pretrained("nobody/nothing", local_files_only=True)


def test_a_torch_folder_runs_on_any_backend(folders, exported, tmp_path):
    converted = Encoder.from_pretrained(folders / "torch", backend=exported.backend.name)
    np.testing.assert_allclose(converted.encode(TEXTS), exported.encode(TEXTS), atol=1e-5)


def test_an_export_opens_from_the_links_of_a_hub_cache(folders, encoder, tmp_path):
    for folder in ("blobs", "snapshot"):
        (tmp_path / folder).mkdir()
    for number, file in enumerate((folders / "onnx").iterdir()):
        (tmp_path / "snapshot" / file.name).symlink_to(shutil.copy(file, tmp_path / "blobs" / str(number)))
    linked = Encoder.from_pretrained(tmp_path / "snapshot")
    np.testing.assert_allclose(linked.encode(TEXTS), encoder.encode(TEXTS), atol=1e-5)


def test_an_export_holds_no_path(folders):
    for file in [*(folders / "onnx").iterdir(), *(folders / "static").iterdir()]:
        assert b"site-packages" not in file.read_bytes()
        assert str(folders.parent).encode() not in file.read_bytes()


@pytest.mark.parametrize(("name", "unused"), [("onnx", "scipy"), ("static", "onnxruntime")])
def test_the_command_scores_without_torch(folders, name, unused):
    command = [sys.executable, "-X", "importtime", "-m", "hiernum", "score", folders / name, "dog", "wolf"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert float(done.stdout) == pytest.approx(as_source(folders / name).score(["dog"], ["wolf"]), abs=1e-3)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "transformers", unused}


def test_an_export_never_replaces_its_model(cli, folders):
    status, _, err = cli("export", folders / "torch", "--out", folders / "torch")
    assert status and "holds a torch model" in err
    status, _, err = cli("export", folders / "onnx", "--format", "static", "--out", folders / "new")
    assert status and "is an ONNX export" in err
    with pytest.raises(HiernumError, match="holds a static export"):
        Encoder.from_pretrained(folders / "torch").save_pretrained(folders / "static")


def test_what_an_export_cannot_do_is_refused(exported, zoo):
    with pytest.raises(HiernumError, match="no torch model"):
        exported.with_ontology(zoo)
    with pytest.raises(HiernumError, match="CPU alone"):
        Encoder.from_pretrained(exported.backend.folder, device="cuda")


@pytest.mark.parametrize("name", ["onnx", "static"])
def test_a_damaged_or_newer_export_is_refused(folders, tmp_path, name):
    config = json.loads((folders / name / "config.json").read_text())
    for file in config["files"]:
        copy = shutil.copytree(folders / name, tmp_path / file)
        (copy / file).write_bytes((copy / file).read_bytes()[:-200])
        with pytest.raises(HiernumError, match=str(copy)):
            Encoder.from_pretrained(copy, backend="int8" if "int8" in file else None)
    (copy / "config.json").write_text(json.dumps(config | {"hiernum_format": 2}))
    with pytest.raises(HiernumError, match="Upgrade hiernum"):
        Encoder.from_pretrained(copy)


def test_encode_streams_in_order(cli, folders, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("hiernum.tables.streaming.BLOCK", 300)
    monkeypatch.setattr(encode_stream, "ROWS_AT_ONCE", 7)
    texts = [f"{n} {TEXTS[n % 3]}" for n in range(120)]
    (tmp_path / "a.txt").write_text("\n".join(texts))
    assert cli("encode", folders / "onnx", tmp_path / "a.txt", "--out", tmp_path / "a.npy")[0] == 0
    np.testing.assert_allclose(np.load(tmp_path / "a.npy"), encoder.encode(texts), atol=1e-5)

    (tmp_path / "a.txt").write_bytes("\n".join(texts).encode() + b"\n\0")
    assert "line 121" in cli("encode", folders / "onnx", tmp_path / "a.txt", "--out", tmp_path / "a.npy")[2]
    assert len(np.load(tmp_path / "a.npy")) == 120


def test_two_processes_write_the_rows_in_order(folders, encoder, two_ranks, tmp_path):
    texts = [f"{n} {TEXTS[n % 5]}" for n in range(21)]
    (tmp_path / "a.txt").write_text("\n".join(texts), encoding="utf-8")
    done = two_ranks(
        "-m", "hiernum", "encode", folders / "torch", tmp_path / "a.txt", "--out", tmp_path / "a.npy"
    )
    assert done.stdout.count("Wrote 21 vectors") == 1
    np.testing.assert_allclose(np.load(tmp_path / "a.npy"), encoder.encode(texts), atol=1e-5)
