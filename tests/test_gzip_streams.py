import gzip

import pytest

from hiernum.common.files import peek_bytes, read_bytes
from hiernum.common.outputs import protecting, writing_bytes


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "A.TXT.GZ"])
def test_a_stream_is_gzipped_by_its_name_and_replaces_the_file_only_when_complete(tmp_path, name):
    path = tmp_path / name
    with writing_bytes(path) as stream:
        stream.write(b"old")
    assert path.read_bytes().startswith(b"old" if name == "a.txt" else b"\x1f\x8b")

    def fail():
        with writing_bytes(path) as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert read_bytes(path) == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_peeking_accepts_an_output_and_returns_none_for_an_unreadable_file(tmp_path):
    path = tmp_path / "a.gz"
    assert peek_bytes(path, 3) is None
    path.write_bytes(gzip.compress(b"abcdef"))
    with protecting([], outputs=[path]):
        assert peek_bytes(path, 3) == b"abc"
    path.write_bytes(path.read_bytes()[:10])
    assert peek_bytes(path, 3) is None
