import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiernum.errors import HiernumError
from hiernum.tables import read_pairs, read_texts, write_table

ENDINGS = [".csv", ".tsv", ".tsv.gz", ".jsonl", ".json", ".xlsx", ".parquet"]
AWKWARD = [
    "=1+1",
    "+x",
    "-x",
    "@x",
    " =x",
    "'=x",
    "'x",
    "0.1",
    "01",
    "-1.0",
    "NA",
    'a "b", c',
    "a\tb\nc",
    "ёж",
]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_table_reads_back(tmp_path, ending):
    path = tmp_path / f"out{ending}"
    write_table(path, ["a", "b", "score"], ((text, "x", np.float32(-0.1)) for text in AWKWARD))
    assert read_texts(path, column="a") == AWKWARD
    assert read_pairs(path).scores.tolist() == [-0.1] * len(AWKWARD)


def test_text_stays_text_in_a_workbook(tmp_path):
    write_table(
        tmp_path / "out.xlsx", ["text", "n"], [(text, 2) for text in [*AWKWARD, "http://example.org"]]
    )
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2))
    assert [text.value for text, _ in rows[:-1]] == AWKWARD
    assert {(text.data_type, text.hyperlink, number.value) for text, number in rows} == {("s", None, 2)}


def test_no_formula_reaches_a_csv_file(tmp_path):
    write_table(tmp_path / "out.csv", ["=head", "n"], [("=1+1", -2), ("\t@x", None), ("-1+ё", float("nan"))])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["'=head", "n"], ["'=1+1", "-2"], ["'\t@x", ""], ["'-1+ё", ""]]


@pytest.mark.parametrize(("name", "message"), [("out.doc", r"\.csv"), ("out.xlsx", "32,767")])
def test_a_refused_table_leaves_the_old_file(tmp_path, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(HiernumError, match=message):
        write_table(tmp_path / name, ["text"], [["x" * 40_000]])
    assert (tmp_path / name).read_text() == "old"


@settings(max_examples=200)
@given(
    # A column with no text in it at all is refused, which the tests of reading cover.
    st.lists(st.text("xя1 ,;|\"'=-#\t\n<>r_", max_size=8), min_size=1, max_size=6).filter(any),
    st.sampled_from(ENDINGS),
)
def test_any_text_reads_back(tmp_path_factory, texts, ending):
    path = tmp_path_factory.getbasetemp() / f"any{ending}"
    write_table(path, ["id", "text"], enumerate(texts))
    assert read_texts(path) == texts
