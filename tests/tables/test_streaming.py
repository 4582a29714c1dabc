import csv
import gzip
import io
import json
import os
import threading

import pyarrow
import pyarrow.parquet
import pytest

from hiernum import HiernumError
from hiernum.tables import read_texts, records, streaming

PLAIN = [f"Text number {n}, on café {'x' * (n % 7)}" if n % 11 else "" for n in range(1, 300)]
AWKWARD = [f'Line {n} says "so",\n\nand; goes on' if n % 3 else f"plain {n}" for n in range(300)]


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK", 400)
    monkeypatch.setattr(records, "_PARQUET_ROWS", 40)


def delimited(rows, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


def parquet(texts):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"id": range(len(texts)), "text": texts}), stream)
    return stream.getvalue()


HUGE = ["a line\n" * 400 + "end", *AWKWARD, "a line\n" * 400 + "end", "last"]
DOUBLED = 'para "one" 0, x\n\n2,second line, y'
STRAY = ['"Hi" he said', 'a "b', *["plain text"] * 300, '"Quoted title"']
TABLE = [("id", "text"), *enumerate(AWKWARD)]
RECORDS = [{"id": n, "text": text} if n < 50 else {"text": text, "id": n} for n, text in enumerate(AWKWARD)]
FILES = {
    "a.txt": ("\n".join(PLAIN).encode() + b"\n\n\n", PLAIN),
    "windows.txt": ("\r\n".join(PLAIN).encode("utf-8-sig"), PLAIN),
    "wide.txt": ("\r\n".join(PLAIN).encode("utf-16"), PLAIN),
    "gap.txt": (b"first" + b"\n" * 2000 + b"last", ["first", *[""] * 1999, "last"]),
    "one.csv": (delimited(zip(["text", *PLAIN])).encode(), PLAIN),
    "a.csv": (delimited(TABLE).encode(), AWKWARD),
    "excel.csv": (("sep=;\n" + delimited(TABLE, ";")).encode(), AWKWARD),
    "joined.csv": (2 * delimited(TABLE).encode(), 2 * AWKWARD),
    "a.tsv.gz": (gzip.compress(delimited(TABLE, "\t").encode()), AWKWARD),
    "a.jsonl": ("\n".join(map(json.dumps, RECORDS)).encode(), AWKWARD),
    "huge.csv": (delimited(zip(["text", *HUGE])).encode(), HUGE),
    "doubled.csv": (delimited([*TABLE, (1, DOUBLED)]).encode(), [*AWKWARD, DOUBLED]),
    "stray.tsv": (
        "".join(f"{n}\t{text}\n" for n, text in [("id", "text"), *enumerate(STRAY)]).encode(),
        STRAY,
    ),
    "sparse.jsonl": (b'{"id": 1, "text": "a"}\n' * 50 + b'{"id": 2}\n' * 200, ["a"] * 50 + [""] * 200),
    "late-stray.tsv": (
        "".join(f"{n}\t{text}\n" for n, text in [("id", "text"), *enumerate(STRAY[::-1])]).encode(),
        STRAY[::-1],
    ),
    "indented.tsv": (
        delimited([("id", "text"), *enumerate([" indented"] * 200 + AWKWARD)], "\t").encode(),
        [" indented"] * 200 + AWKWARD,
    ),
    "late-key.jsonl": (b'{"title": "a"}\n' * 200 + b'{"title": "a", "text": "b"}\n', [""] * 200 + ["b"]),
    "a.parquet": (parquet(AWKWARD), AWKWARD),
}


@pytest.mark.parametrize("name", FILES)
def test_blocks_add_up_to_the_whole_file(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name][0])
    blocks = list(streaming.stream_texts(tmp_path / name))
    assert len(blocks) > 1
    assert [text for block in blocks for text in block] == FILES[name][1] == read_texts(tmp_path / name)


@pytest.mark.parametrize("indent", [None, 1])
def test_one_json_array_is_read_whole(tmp_path, indent):
    (tmp_path / "a.json").write_text(json.dumps(RECORDS, indent=indent))
    assert list(streaming.stream_texts(tmp_path / "a.json")) == [AWKWARD]


@pytest.mark.parametrize(
    ("name", "header", "line", "bad"),
    [
        ("a.txt", b"first", b"a text", b"a\0b"),
        ("a.csv", b"id,text", b"1,a text", b"1,one, two"),
        ("a.jsonl", b'{"text": "a"}', b'{"text": "a"}', b'{"text": '),
    ],
)
def test_a_late_fault_is_named_with_its_line(tmp_path, name, header, line, bad):
    (tmp_path / name).write_bytes(b"\n".join([header, *[line] * 498, bad, line]))
    with pytest.raises(HiernumError, match="line 500"):
        list(streaming.stream_texts(tmp_path / name))


def test_an_array_with_a_record_a_line_is_not_taken_for_plain_text(tmp_path):
    (tmp_path / "a.txt").write_text("[" + ",\n".join(map(json.dumps, RECORDS)) + "]")
    assert list(streaming.stream_texts(tmp_path / "a.txt")) == [AWKWARD]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_pipe_loses_nothing(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.txt")
    threading.Thread(target=pipe.write_bytes, args=FILES["a.txt"][:1], daemon=True).start()
    assert list(streaming.stream_texts(pipe)) == [PLAIN]


def test_a_late_byte_of_another_encoding_is_read_as_in_the_whole_file(tmp_path):
    texts = ["The chain is worn and the brakes are loud"] * 300 + ["It’s a café"]
    (tmp_path / "a.txt").write_bytes("\n".join(texts).encode("cp1252"))
    assert list(streaming.stream_texts(tmp_path / "a.txt")) == [texts]


def test_a_second_column_of_texts_that_starts_late_is_refused_as_in_the_whole_file(tmp_path):
    rows = [(n, f"story number {n}", f"remark number {n}" if n > 100 else "") for n in range(300)]
    (tmp_path / "a.csv").write_text(delimited([("id", "story", "remark"), *rows]))
    for read in (read_texts, lambda path: list(streaming.stream_texts(path))):
        with pytest.raises(HiernumError, match="which column"):
            read(tmp_path / "a.csv")


def test_a_cut_off_archive_is_refused(tmp_path):
    (tmp_path / "a.tsv.gz").write_bytes(FILES["a.tsv.gz"][0][:-30])
    with pytest.raises(HiernumError, match="cut-off"):
        list(streaming.stream_texts(tmp_path / "a.tsv.gz"))
