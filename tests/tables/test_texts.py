import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiernum.errors import HiernumError
from hiernum.tables import read_texts

TEXTS = ["Ships, boats; rafts", "NA"]


@pytest.fixture
def read(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_texts(tmp_path / name, **options)

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Ships, boats; rafts\r\nNA\r\n\r\n"),
        ("a.txt", "id\ttext\nD1\tShips, boats; rafts\nD2\tNA\n"),
        ("a.csv", "Ships, boats; rafts\nNA"),
        ("a.csv", 'sep=,\n"Ships, boats; rafts"\nNA'),
        ("a.csv", "```csv\nShips, boats; rafts\nNA\n```\n"),
        ("a.csv", "Text\nShips, boats; rafts\nNA"),
        ("a.csv", 'My texts\n\ntext\n"Ships, boats; rafts"\nNA'),
        ("a.csv", 'text,\n"Ships, boats; rafts",\nNA,\n,\n'),
        ("a.csv", ',text\n0,"Ships, boats; rafts"\n1,NA'),
        ("a.csv", 'My texts,\nid,story\n\n1,"Ships, boats; rafts"\n,\n2,NA'),
        ("a.csv", 'title,text,label\nSea,"Ships, boats; rafts",1\nSky,NA,0'),
        ("a.csv", ',0\n0,"Ships, boats; rafts"\n1,NA'),
        ("a.tsv", "D1\tShips, boats; rafts\nD2\tNA\n"),
        ("a.jsonl", '{"_id": "x", "Text": "Ships, boats; rafts"}\n{"_id": "y", "Text": "NA"}'),
        ("a.json", '["Ships, boats; rafts", "NA"]'),
    ],
)
def test_forms_of_the_same_texts(read, name, content):
    assert read(name, content) == TEXTS


def test_a_plain_file_is_one_text_a_line(read):
    lines = ["text", '[1] "Quoted", and more', "", "  indented\tand tabbed", "'=kept", "a\u2028b\x0cc"]
    assert read("a.txt", "\n".join(lines) + "\n\n") == lines
    assert read("a.txt", "1,a\n2,b\n") == ["1,a", "2,b"]


def test_empty_texts_keep_their_places(read):
    assert read("a.csv", "text\nship\n\nboat\n\n") == ["ship", "", "boat"]
    assert read("a.csv", "id,text\n1,ship\n2,\n3,boat\n") == ["ship", "", "boat"]
    assert read_texts(["ship", "", None]) == ["ship", "", ""]


def test_a_column_can_be_named(read):
    assert read("a.txt", "one,two\nship,boat\n", column="Two") == ["boat"]
    assert read("a.csv", "title,abstract\nship,boat\n", column=2) == ["boat"]
    assert read("a.csv", "Remarks\nYes, sir\nNo, sir\n", column="remarks") == ["Yes, sir", "No, sir"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,abstract\nA ship,It sails\n", "which column.*'title', 'abstract'.*--column"),
        ("Yes, sir\nNo, madam\n", r"which column.*\.txt"),
        ("nummer,inhalt\n1,ship\n2,boat\n", "line 1 may be a header"),
        ("id,text\n1,Yes, sir\n", "line 2 has 3 cells"),
        ("id,text\n1,two\nlines\n2,one\n", "line 3 ends before column 'text'"),
        ("id,text\n1,\n2,\n", "'text' is empty"),
        ("\n\n", "no texts"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(HiernumError, match=message):
        read("a.csv", content)


@given(st.lists(st.text("xy ,;\"'#|=", max_size=10), max_size=8))
def test_lines_come_back_as_they_are(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    path.write_text("\n".join([*lines, "last"]))
    assert read_texts(path) == [*lines, "last"]
