import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from hiernum import HiernumError
from hiernum.evaluation import as_benchmark, published

CONTENT = b"cat\tdog\t7.5\ncar\tbus\t6.5\nrun\tsit\t0.5\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file behind the only named benchmark, Toy-3, on a server on loopback."""
    file = tmp_path / "site" / "toy.txt"
    file.parent.mkdir()
    file.write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent)) as server:
        url, checksum = f"http://127.0.0.1:{server.server_port}/toy.txt", hashlib.sha256(CONTENT).hexdigest()
        toy = published.Published("Toy-3", ("toy",), url, checksum, {"POS": {"N": 2, "V": 1}})
        monkeypatch.setattr(published, "PUBLISHED", [toy])
        monkeypatch.setenv("HIERNUM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HIERNUM_DATA", raising=False)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield file
        server.shutdown()


def test_a_benchmark_is_downloaded_once(served):
    benchmark = as_benchmark("toy3")
    assert (benchmark.name, benchmark.scores.tolist()) == ("Toy-3", [7.5, 6.5, 0.5])
    assert benchmark.extra == {"POS": ["N", "N", "V"]}
    served.unlink()
    assert as_benchmark("TOY").first == ["cat", "car", "run"]


def test_a_damaged_cache_is_fetched_again(served, tmp_path):
    as_benchmark("toy")
    (tmp_path / "cache" / "toy.txt").write_bytes(CONTENT[:12])
    assert len(as_benchmark("toy").first) == 3


def test_a_failed_download_leaves_nothing(served, tmp_path):
    served.write_bytes(CONTENT.replace(b"7.5", b"1.5"))
    with pytest.raises(HiernumError, match="wrong checksum"):
        as_benchmark("toy")
    served.unlink()
    with pytest.raises(HiernumError, match=r"Cannot download .* --data"):
        as_benchmark("toy")
    assert not list((tmp_path / "cache").iterdir())


def test_a_named_folder_replaces_the_download(served, tmp_path, monkeypatch):
    with pytest.raises(HiernumError, match=r"no toy\.txt under"):
        as_benchmark("toy", data=tmp_path / "elsewhere")
    monkeypatch.setenv("HIERNUM_DATA", str(tmp_path))
    assert len(as_benchmark("toy").first) == 3
    served.write_bytes(CONTENT[:12])
    with pytest.raises(HiernumError, match="not the published Toy-3"):
        as_benchmark("toy")
    assert not (tmp_path / "cache").exists()


def test_a_file_comes_before_a_name(served, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "toy").write_text("sun\tmoon\t1.5\n")
    assert as_benchmark("toy").first == ["sun"]


@pytest.mark.parametrize(
    "name", ["WordSim-353", "ws353", "men", "SimLex", "rg65", "Rare Words", "rw", "sts-b"]
)
def test_the_usual_names_are_known(name):
    assert published.find_published(name)
