import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from hiernum import Encoder, HiernumError, fuse
from hiernum.sources import as_source, saving
from hiernum.sources.panel import VOTING_METHODS

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def saved(tmp_path):
    return Path(shutil.copytree(FIXTURES / "fused-1", tmp_path / "fused"))


def edit(folder, change):
    manifest = json.loads((folder / "fusion.json").read_text())
    change(manifest)
    (folder / "fusion.json").write_text(json.dumps(manifest))


def test_a_source_saved_in_version_1_gives_its_stored_scores(saved):
    """It holds every method, and every kind of member but a model. Never write it again."""
    first, second, scores = zip(*json.loads((FIXTURES / "fused-1.json").read_text()), strict=True)
    np.testing.assert_allclose(as_source(saved).score(first, second), np.array(scores, float), atol=1e-6)


@pytest.mark.parametrize("method", [*VOTING_METHODS, "quadruplet"])
def test_a_moved_folder_scores_the_same(world, tmp_path, method):
    options = {"quadruplets": 100, "runs": 1} if method == "quadruplet" else {"pairs": world.pairs[:40]}
    source = fuse([as_source(world.views[0], distance="manhattan"), *world.views[1:]], method, **options)
    source.save(tmp_path / "a")
    moved = (tmp_path / "a").rename(tmp_path / "b")
    (moved / ".DS_Store").touch()
    np.testing.assert_array_equal(as_source(moved).score(*world.sides), source.score(*world.sides))


def test_models_are_copied_in(tiny_base, zoo, tmp_path):
    base = shutil.copytree(tiny_base(), tmp_path / "base")
    source = fuse([base, Encoder.from_ontology(zoo, base)], "zscore")
    source.save(tmp_path / "fused")
    shutil.rmtree(base)
    texts = ["a dog", "no war"], ["the cat", "peace"]
    np.testing.assert_allclose(as_source(tmp_path / "fused").score(*texts), source.score(*texts), atol=1e-4)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (Path.unlink, "vectors.npy is gone"),
        (lambda file: file.write_bytes(file.read_bytes()[:-1] + b"x"), "vectors.npy has changed"),
        (lambda file: file.with_name("code.py").touch(), "code.py was added"),
    ],
)
def test_a_member_that_is_gone_or_changed_is_named(saved, harm, message):
    harm(min(saved.rglob("vectors.npy")))
    with pytest.raises(HiernumError, match=message):
        as_source(saved)


def test_a_newer_version_is_neither_read_nor_replaced(saved, world):
    edit(saved, lambda manifest: manifest.update(version=2))
    for attempt in (as_source, fuse(world.views).save):
        with pytest.raises(HiernumError, match=r"version 2.*Upgrade"):
            attempt(saved)


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest.clear(),
        lambda manifest: manifest.update(data="../elsewhere"),
        lambda manifest: manifest["source"].update(kind="function"),
        lambda manifest: manifest["source"].update(method="plurality"),
        lambda manifest: manifest["source"]["members"].pop(),
        lambda manifest: manifest["source"]["members"][-1].update(distance="math:dist"),
    ],
)
def test_a_damaged_manifest_is_refused_and_no_code_in_it_runs(saved, change):
    edit(saved, change)
    with pytest.raises(HiernumError, match=r"fusion\.json is damaged"):
        as_source(saved)


def test_code_is_not_saved(world, tmp_path):
    for own in (lambda a, b: len(a + b), as_source(world.views[1], distance=lambda a, b: abs(a - b).sum())):
        with pytest.raises(HiernumError, match="your own code"):
            fuse([world.views[0], own]).save(tmp_path / "fused")
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_old_source_and_a_good_one_replaces_it(saved, world, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    source, before = fuse(world.views), sorted(saved.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr(np, "save", full)
        with pytest.raises(HiernumError, match="No space"):
            source.save(saved)
    assert sorted(saved.rglob("*")) == before
    source.save(saved)
    assert len(list(saved.iterdir())) == 2 and len(as_source(saved).members) == 3


def test_other_files_are_never_replaced(world, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for place in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(HiernumError, match="Choose a new or empty folder"):
            fuse(world.views).save(place)


def test_a_users_folder_that_is_named_like_our_data_is_kept(world, saved, tmp_path):
    for place in (saved, tmp_path / "new"):
        (mine := place / "data-20240101").mkdir(parents=True)
        (mine / "notes.txt").write_text("mine")
        fuse(world.views).save(place)
        assert (mine / "notes.txt").read_text() == "mine" and len(list(place.iterdir())) == 3


@pytest.mark.parametrize("pattern", ["fusion.json", "data-*", "data-*/6", "data-*/6/vectors.npy"])
def test_a_link_out_of_the_folder_is_refused(saved, tmp_path, pattern):
    (inner,) = saved.glob(pattern)
    inner.symlink_to(inner.replace(tmp_path / "outside"))
    with pytest.raises(HiernumError, match="link to something outside"):
        as_source(saved)


def test_two_saves_take_turns(world, tmp_path):
    sources = [fuse(world.views), fuse(world.views[:2])]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda source: source.save(tmp_path), sources * 6))
    assert len(list(tmp_path.iterdir())) == 2 and len(as_source(tmp_path).members) in (2, 3)


def test_a_load_that_a_save_overtakes_starts_again(saved, world, monkeypatch):
    load, saves = np.load, [fuse(world.views).save]

    def save_first(*args, **kwargs):
        while saves:
            saves.pop()(saved)
        return load(*args, **kwargs)

    monkeypatch.setattr(np, "load", save_first)
    assert len(as_source(saved).members) == 3


def test_a_save_keeps_permissions(saved, world):
    for file in saved.rglob("*.*"):
        file.chmod(0o600)
    fuse(world.views).save(saved)
    assert {file.stat().st_mode & 0o777 for file in saved.rglob("*.*")} == {0o600}


def test_a_file_that_appears_during_a_run_loses_nothing(world, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    saving.save_result(fuse(world.views), tmp_path)
    assert len(as_source(tmp_path).members) == 3
    (tmp_path / "fusion.json").write_text("mine")
    with pytest.raises(HiernumError, match="The result is saved in"):
        saving.save_result(fuse(world.views), tmp_path)
    assert len(as_source(*tmp_path.glob("result-*")).members) == 3
    assert (tmp_path / "fusion.json").read_text() == (tmp_path / "notes.txt").read_text() == "mine"
