"""Texts and pairs in files that can be read in two ways, and in Excel's encodings."""

from pathlib import Path

import pytest

from hiernum import HiernumError, Ontology
from hiernum.common.files import decode, using_encoding
from hiernum.tables import read_pairs, read_texts
from hiernum.vectors import read_vectors

CASES = Path(__file__).parents[1] / "faults" / "cases"


@pytest.fixture
def file(tmp_path):
    def write(content, name="a.csv", encoding="utf-8"):
        if (CASES / content[:50]).is_file():
            return CASES / content
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("content", "first", "count"),
    [
        ("one-col-header.csv", "ticket", 3),
        ("ru-header.xlsx", "Жалоба", 3),
        ("first-is-word.csv", "note", 3),
        ("Begriff\nSchiff\nBoot\n", "Begriff", 3),
        ("Customer complaint\nflat tyre\nworn chain\n", "Customer complaint", 3),
        ("ticket text\nflat tyre\nworn chain\n", "ticket text", 3),
        ("nummer,inhalt\n1,ship\n2,boat\n", "inhalt", 3),
    ],
)
def test_a_doubtful_first_row_of_texts_is_settled_both_ways(file, content, first, count):
    with pytest.raises(HiernumError, match=rf"1 may be a header or a row.*{first}.*--header or --no-header"):
        read_texts(file(content))
    rows = read_texts(file(content), header=False)
    assert (rows[0], len(rows)) == (first, count)
    assert read_texts(file(content), header=True) == read_texts(file(content), column=first) == rows[1:]


@pytest.mark.parametrize(
    "content",
    ["unknown-header.csv", "English,German\nship,Schiff\nboat,Boot\n", "left,right\nup,down\nin,out\n"],
)
def test_a_doubtful_first_pair_is_settled_both_ways(file, content):
    for options in {}, {"columns": "1,2"}:
        with pytest.raises(HiernumError, match="line 1 may be a header or a row"):
            read_pairs(file(content), **options)
    rows = read_pairs(file(content), header=False).first
    assert len(rows) == 3 and read_pairs(file(content), header=True).first == rows[1:]


@pytest.mark.parametrize("end", ["", "."])
@pytest.mark.parametrize(
    "heading",
    ["0", "Q1", "Remarks:", "Remark.body", "Remarks (in full, optional)", "Is there anything else?"],
)
def test_a_first_text_in_the_form_of_a_heading_is_settled_both_ways(file, heading, end):
    texts = [f"The brakes squeal{end}", f"The chain broke{end}"]
    path = file("\n".join([heading, *texts]))
    with pytest.raises(HiernumError, match=r"line 1 may be a header.*--header or --no-header"):
        read_texts(path)
    assert (read_texts(path, header=True), read_texts(path, header=False)) == (texts, [heading, *texts])


@pytest.mark.parametrize(
    "texts",
    [["Is it flat?", "Why is it so?"], ["It broke!", "It is flat."], ["A00", "B12"], ["好。", "不好。"]],
)
def test_a_first_text_like_the_others_is_a_text(file, texts):
    assert read_texts(file("\n".join(texts))) == texts


def test_a_known_header_or_a_row_of_numbers_is_not_in_doubt(file):
    assert read_pairs(file("text1,text2\nship,boat\n"), header=False).first == ["ship"]
    assert read_pairs(file("ship,boat,1\nsea,sky,2\n"), header=True).first == ["ship", "sea"]
    assert read_texts(file("review\nA fine ship\nA poor boat\n")) == ["A fine ship", "A poor boat"]
    assert read_texts(file("flat tyre\nworn chain\n")) == ["flat tyre", "worn chain"]


def test_a_comma_in_a_number_does_not_cut_a_text(file):
    assert read_texts(file("prices.csv")) == ["The bike costs $1,200", "A chain for $1,050"]
    lines = ["Yes, it is $1,200.50", "About 1,050,000 bikes", "We sold 2,000"]
    assert read_texts(file("\n".join(lines))) == lines
    for content in "1,200 bikes\n2,300 chains\n", "1,2-dichloroethane is toxic\n2,4-D is banned\n":
        with pytest.raises(HiernumError, match=r"one text or several cells.*--column 2.*\.txt"):
            read_texts(file(content))
    assert read_texts(file("1,2 bikes\n2,a chain\n3,a bell\n")) == ["2 bikes", "a chain", "a bell"]
    with pytest.raises(HiernumError, match=r"one text or several cells.*--column 1"):
        read_texts(path := file("it weighs 1,5\nit costs 2,5\n"))
    assert read_texts(path, column=1) == ["it weighs 1", "it costs 2"]


def test_a_quoted_cell_may_hold_a_line_break_and_a_tab(file):
    assert read_texts(file("quoted.tsv")) == ["worn chain", "two\nlines a\tb"]
    assert read_texts(file('id\ttext\nD1\t"two\nD2\tb"\n', "a.tsv")) == ['"two', 'b"']


@pytest.mark.parametrize(
    ("content", "scores"),
    [
        ("thousands.csv", [1200, 950, 12000]),
        ('a,b,score\nx,y,"1,200,000"\nx,z,"1,200.5"\n', [1_200_000, 1200.5]),
        ('a,b,score\nx,y,"1,200"\nx,z,"0,950"\n', [1.2, 0.95]),
        ("a;b;score\nx;y;3,800\nx;z;4,250\n", [3.8, 4.25]),
        ("a;b;score\nx;y;1.200,5\nx;z;950\n", [1200.5, 950]),
        ("a,b,score\nx,y,3.800\nx,z,4.250\n", [3.8, 4.25]),
    ],
)
def test_thousands_are_told_from_decimals(file, content, scores):
    assert read_pairs(file(content)).scores.tolist() == scores


@pytest.mark.parametrize(
    "content",
    [
        'a,b,score\nx,y,"1,200"\nx,z,"4,250"\n',
        "a;b;score\nx;y;1.200\nx;z;950\n",
        "a;b;score\nx;y;1.200\nx;z;0,5\n",
    ],
)
def test_a_mark_that_may_be_either_is_refused(file, content):
    with pytest.raises(HiernumError, match=r"line 2.*decimals or thousands"):
        read_pairs(file(content))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("text\r\nспущено колесо\r\n", "cp1251"),
        ("кот;собака;0,5\r\n", "cp1251"),
        ("id;label;parent\r\n1;ДТП;\r\n2;ГАИ;1\r\n", "cp1251"),
        ("id,label\r\n1,витамин C\r\n2,COVID-19 и грипп\r\n", "cp1251"),
        ("id,label,parent\r\n1,café,\r\n2,crème brûlée,1\r\n", "cp1252"),
        ("ID;Bezeichnung\r\n1;Störung\r\n2;Größe\r\n", "cp1252"),
        ("id,label\r\n1,São João\r\n2,coração\r\n", "cp1252"),
        ("id,label\r\n" + "1,a disease of the lungs\r\n" * 900 + "2,Sjögren syndrome\r\n", "cp1252"),
    ],
    ids=lambda value: value[-12:],
)
def test_excels_encodings_are_read_and_named(text, encoding, caplog):
    assert decode(text.encode(), "a.csv") == text and not caplog.text
    assert decode(text.encode(encoding), "a.csv") == text
    assert f"a.csv is not UTF-8, and is read as {encoding}" in caplog.text


def test_every_reader_takes_a_legacy_encoding(file):
    assert read_texts(CASES / "t1252.csv") == ["It’s flat", "worn chain"]
    assert Ontology.load(CASES / "cp1251.csv")["1"].synonyms == ("корабль",)
    assert list(Ontology.load(file("[Term]\nid: X:1\nname: судно\n", "a.obo", "cp1251")).find("судно"))
    assert read_vectors(file("судно 1 2\nпаром 3 4\n", "a.vec", "cp1251")).words == ["судно", "паром"]


def test_a_named_encoding_holds_for_what_is_not_utf_8(file):
    for saved in "koi8-r", "utf-8":
        path = file("id,label\nсудно,паром\n", encoding=saved)
        assert Ontology.load(path, encoding="koi8-r")["судно"].label == "паром"
        assert read_pairs(path, columns="id,label", encoding="koi8-r").second == ["паром"]
        with using_encoding("koi8-r"):
            assert read_texts(path, column="label") == ["паром"]
        assert read_vectors(file("судно 1 2\n", "a.vec", saved), encoding="koi8-r").words == ["судно"]
    for name in "runes", "hex":
        with pytest.raises(HiernumError, match=f"no text encoding '{name}'"):
            read_texts(path, encoding=name)


def test_half_an_emoji_is_named_with_its_row(file):
    with pytest.raises(HiernumError, match=r"broken-emoji.jsonl, \w+ 1: a broken character"):
        read_pairs(CASES / "broken-emoji.jsonl")
    with pytest.raises(HiernumError, match="item 2: a broken"):
        read_texts(["whole 😀", "half \ud83d"])
    with pytest.raises(HiernumError, match="line 2: a broken"):
        Ontology.load(file('{"@id": "x:a", "x:b": "\\\\ud83d \\ud83d\\ude00",\n"x:c": "\\ud83d"}', "a.json"))
    assert read_texts(file('["\\ud83d\\ude00"]', "a.json")) == ["😀"]
