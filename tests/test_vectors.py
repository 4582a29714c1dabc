import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiernum import HiernumError, vectors
from hiernum.vectors import Vectors, holds_vectors, read_vectors

WORDS = ["the", "New York", "2024", "кот", '"', "route 66", ". . .", "#"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)


def text(words=WORDS, matrix=MATRIX, *, header=True, gap=" ", end="\n"):
    lines = [gap.join([word, *map(str, row)]) for word, row in zip(words, matrix, strict=True)]
    return "".join(line + end for line in [f"{len(words)} {matrix.shape[1]}"] * header + lines).encode()


def binary(words, matrix, end=b"\n"):
    rows = (word.encode() + b" " + row.tobytes() + end for word, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % matrix.shape + b"".join(rows)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="vectors"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("block", [64, 1 << 20])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        text(),
        text(header=False),
        text(end=" \n"),
        text(end="\r\n"),
        text(end="\n\n"),
        text(gap="\t", header=False),
        text(gap="  "),
        text().rstrip(),
        b"\xef\xbb\xbf" + text(header=False),
    ],
    ids=["word2vec", "glove", "fasttext", "crlf", "blank lines", "tabs", "two spaces", "no last end", "bom"],
)
def test_text_formats(saved, monkeypatch, content, pack, block):
    path = saved(pack(content))
    assert holds_vectors(path)
    monkeypatch.setattr(vectors, "_BLOCK", block)
    read = read_vectors(path)
    assert list(read) == WORDS
    assert np.array_equal(read.matrix, MATRIX)
    assert np.array_equal(read["кот"], MATRIX[3])


@pytest.mark.parametrize("end", [b"\n", b""])
@given(seed=st.integers(0, 10_000), width=st.integers(2, 40))
def test_binary_whatever_its_bytes(tmp_path_factory, seed, width, end):
    words, path = ["a", "кот", "10", "b_c"], tmp_path_factory.getbasetemp() / "vectors.bin"
    matrix = np.random.default_rng(seed).normal(size=(4, width)).astype(np.float32)
    path.write_bytes(binary(words, matrix, end))
    read = read_vectors(path)
    assert list(read) == words
    assert np.array_equal(read.matrix, matrix)


def test_binary_across_blocks(saved, monkeypatch):
    monkeypatch.setattr(vectors, "_BLOCK", 100)
    words, matrix = [f"w{n}" for n in range(200)], np.random.default_rng(1).normal(size=(200, 9)).astype("f4")
    assert np.array_equal(read_vectors(saved(binary(words, matrix))).matrix, matrix)


def test_numpy(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", words=WORDS, vectors=MATRIX.astype(np.float64))
    np.save(tmp_path / "b.npy", MATRIX)
    with pytest.raises(HiernumError, match=r"beside it, one a line, as b\.vocab"):
        read_vectors(tmp_path / "b.npy")
    (tmp_path / "b.txt").write_bytes("\r\n".join([*WORDS, ""]).encode())
    for path in (tmp_path / "a.npz", tmp_path / "b.npy"):
        assert holds_vectors(path)
        assert list(read_vectors(path)) == WORDS
        assert np.array_equal(read_vectors(path).matrix, MATRIX)
    (tmp_path / "b.vocab").write_text("one\n")
    with pytest.raises(HiernumError, match="a row for each of 1 words"):
        read_vectors(tmp_path / "b.npy")


def test_pickles_are_refused(tmp_path):
    np.savez(tmp_path / "a.npz", words=np.array(WORDS, object), vectors=MATRIX)
    with pytest.raises(HiernumError, match="pickled"):
        read_vectors(tmp_path / "a.npz")


def test_a_repeated_word_keeps_its_first_vector(saved):
    words, matrix = ["a", "b", "a", "c", "b"], MATRIX[:5].copy()
    for read in (read_vectors(saved(text(words, matrix))), Vectors(words, matrix)):
        assert read.rows == {"a": 0, "b": 1, "c": 2}
        assert np.array_equal(read.matrix, MATRIX[[0, 1, 3]])
    assert np.array_equal(matrix, MATRIX[:5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"0 3\n", "has no vectors"),
        (b"Dear reader,\nhello\n", "no word vectors"),
        (b"3 2\na 1 2\nb 3 4\n", "announces 3 vectors .* has 2"),
        (b"a 1 2 3\nb 1 2 3\nc 1 2\n", "line 3: expected a word and 3 numbers"),
        (b"a 0.125 0.5\nb 0.125 0.5\nc 0.125 0.250 0.5\n", "line 3: expected a word and 2 numbers"),
        (b"2 2\na 1 2\nb 1,5 2\n", "line 3: .*'1,5'"),
        (b"a 1 2\nb nan 2\n", "'b' is not finite"),
        (text(end="\r", header=False), "carriage returns"),
        (text().decode().encode("utf-16"), "UTF-16"),
        (binary(["a", "b"], MATRIX[:2])[:-6], "breaks off"),
        (gzip.compress(text())[:-20], "damaged or cut-off"),
        (b"\xba\x16O/\x0c\0\0\0", r"\.vec file"),
        (b"a 1 2\nb 1 2\n" + b"x" * (6 << 20), "line 3: longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(saved, content, message):
    with pytest.raises(HiernumError, match=message):
        read_vectors(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        b"cat dog 7.5\nsun 2024 3.5\ncar bus 6\n",
        b"a\tb\tscore\n1\t2\t0.5\n3\t4\t0.25\n5\t6\t0.5\n",
        b"1 2 0.5\n3 4 0.25\n",
        b"format-version: 1.2\n",
        b"",
    ],
)
def test_tables_are_not_taken_for_vectors(saved, content):
    assert not holds_vectors(saved(content))
