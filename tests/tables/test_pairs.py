import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiernum.errors import HiernumError
from hiernum.tables import read_pairs

ROWS = [("A ship sails", "NA", 0.5), ("null", "A ferry docks", 4.0), ("Корабль", "01 паром", -1.25)]
CLEAN = "sentence1,sentence2,score\nA ship sails,NA,0.5\nnull,A ferry docks,4\nКорабль,01 паром,-1.25\n"
BODY = CLEAN.partition("\n")[2]
RECORDS = [dict(zip(("text_a", "text_b", "label"), row, strict=True)) for row in ROWS]


def rows_of(pairs):
    return list(
        zip(pairs.first, pairs.second, *([] if pairs.scores is None else [pairs.scores]), strict=True)
    )


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def run(content, name="pairs.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_pairs(tmp_path / name, **options)

    return run


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "decimal comma, no header": BODY.replace(",", ";").replace(".", ","),
    "quoted decimal comma": CLEAN.replace("0.5", '"0,5"'),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces after commas": CLEAN.replace(",", ", ").replace("NA", '"NA" '),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1251": CLEAN.encode("cp1251"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "header case": "Sentence 1 ,SENTENCE_2,Score\n" + BODY,
    "russian header": "Предложение 1,Предложение 2,Оценка\n" + BODY,
    "other stems": "Satz A,Satz B,Wert\n" + BODY,
    "only the score is known": "mine,yours,similarity\n" + BODY,
    "commented header": "# A list\n# Word 1,Word 2,Human (mean)\n" + BODY,
    "numbered header": "0,1,2\n" + BODY,
    "no header": BODY,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n , ,\n"),
    "title": "Fleet pairs, March\n" + CLEAN,
    "padded title": "Fleet pairs,,\n,,\n" + CLEAN,
    "title, no header": "Fleet pairs\n\n" + BODY,
    "comments, no header": "# made in March, by us\n" + BODY,
    "group names": "Texts,,Values\n" + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "percentages": CLEAN.replace("0.5", "50%").replace(",4\n", ",400 %\n"),
    "two files joined": CLEAN.replace("null", "sentence1,sentence2,score\nnull"),
    "numbered raters": "Word 1,Word 2,Human (mean),1,2\n" + BODY.replace("\n", ",3,4\n"),
    "minus sign": CLEAN.replace("-", "−"),
    "row numbers": "".join(f"{i},{line}\n" for i, line in enumerate(BODY.splitlines())),
    "reversed": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=1),
    "json arrays": json.dumps(ROWS),
    "json columns": json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
    "xlsx": workbook(pairs=[("s1", "s2", "sim"), *ROWS]),
    "xlsx, no header": workbook(pairs=ROWS),
    "xlsx with notes": workbook(
        notes=[["Made in March"]], pairs=[["Title"], [], *([None, *r] for r in [("a", "b", "score"), *ROWS])]
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, name):
    assert rows_of(read(SAME[name], scores=True)) == ROWS


def test_parquet_and_objects_in_memory(tmp_path):
    import datasets

    dataset = datasets.Dataset.from_list(RECORDS)
    dataset.to_parquet(tmp_path / "pairs.parquet")
    frame = dataset.to_pandas()
    nameless = frame.set_axis(range(3), axis=1)
    for source in (tmp_path / "pairs.parquet", dataset.with_format("numpy"), frame, nameless, ROWS, RECORDS):
        assert rows_of(read_pairs(source)) == ROWS
    assert rows_of(read_pairs(dataset.select([2, 0]))) == [ROWS[2], ROWS[0]]
    with pytest.raises(HiernumError, match="one split"):
        read_pairs(datasets.DatasetDict(train=dataset))
    classes = datasets.ClassLabel(names=["entailment", "neutral", "contradiction"])
    inference = datasets.Dataset.from_dict({"premise": ["a"], "hypothesis": ["b"], "label": [2]})
    assert read_pairs(inference.cast_column("label", classes)).extra == {"label": ["contradiction"]}


def test_tuples_are_taken_by_position():
    assert rows_of(read_pairs([("sentence1", "sentence2"), ("", "")])) == [
        ("sentence1", "sentence2"),
        ("", ""),
    ]
    assert rows_of(read_pairs([("1914", "1918", 1)])) == [("1914", "1918", 1.0)]
    with pytest.raises(HiernumError, match=r"item 1.*'high'"):
        read_pairs([("a", "b", "high")], scores=True)


def test_published_layout_with_stray_quotes_and_longer_rows(read):
    rows = [
        ('"We sail at dawn, he said.', "They leave early.", 4.2),
        ("The crew is ready.", 'It is ready," she said.', 3.0),
        ('"All of it is quoted."', '"Ahoy" is a greeting.', 0.0),
    ]
    lines = [f"news\tpart\t2016\t{i:04}\t{score}\t{a}\t{b}" for i, (a, b, score) in enumerate(rows)]
    lines[1] += "\ta source\tanother source"
    pairs = read("\n".join(lines))
    assert rows_of(pairs) == rows
    assert pairs.extra["1"] == ["news"] * 3


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotes_that_pair_up_swallow_no_row(read, separator):
    rows = [('"one', "two", 1.0), ("three", "four", 2.0), ('5 inches"', "six", 3.0)]
    assert rows_of(read("\n".join(separator.join(map(str, row)) for row in rows))) == rows


def test_stray_quotes_beside_proper_ones(read):
    pairs = read('a,b,score\n"Ahoy" he said,"one, two",1\n"two\nlines","say ""hi""",2\n"open,end,3\n')
    assert rows_of(pairs) == [
        ('"Ahoy" he said', "one, two", 1),
        ("two\nlines", 'say "hi"', 2),
        ('"open', "end", 3),
    ]


def test_words_between_spaces(read):
    assert rows_of(read("ship-n boat-n 40.0\nsea  sky 12,5\n")) == [
        ("ship-n", "boat-n", 40),
        ("sea", "sky", 12.5),
    ]


def test_the_score_is_told_from_other_numbers(read):
    pairs = read("pair_ID,word1,word2,POS,SD(sim),SimLex999,label\n7,old,new,A,0.4,1.5,1\n")
    assert rows_of(pairs) == [("old", "new", 1.5)]
    assert pairs.extra == {"pair_ID": ["7"], "POS": ["A"], "SD(sim)": ["0.4"], "label": ["1"]}
    assert read(",word1,word2,year\n0,old,new,2015\n1,up,down,2016\n").scores is None


def test_scores_are_optional(read):
    assert read("ship,boat\nsea,sky\n").scores is None
    assert read("a,b,score\nship,boat,\n").scores is None
    assert read("premise,hypothesis,label\nship,boat,neutral\n").scores is None
    assert read("a,b,score\nship,boat,high\n", scores=False).extra == {"score": ["high"]}
    assert read("q1,q2,is_duplicate\na,b,TRUE\nc,d,false\n").scores.tolist() == [1, 0]


@pytest.mark.parametrize("columns", ["Theirs,mine,two", ("theirs", "Mine", "two"), ["theirs", 1, "4"]])
def test_columns_can_be_named(read, columns):
    assert rows_of(read("mine,theirs,one,two\na,b,1,2\n", columns=columns)) == [("b", "a", 2)]


@pytest.mark.parametrize("first", ["word,text,5", "left,right,5", "sentence1,sentence2,1", "#tag,score,2"])
def test_a_first_row_is_not_taken_for_a_header(read, first):
    assert len(read(f"{first}\nship,boat,4\n")) == 2


def test_words_that_could_be_a_header_are_a_row_further_down(read):
    assert read("up,down\nleft,right\nship,boat\n").first == ["up", "left", "ship"]


def test_an_empty_text_is_kept_and_reported(read, caplog):
    assert rows_of(read("a,b,score\nship,,1\nsea,sky,2\n")) == [("ship", "", 1), ("sea", "sky", 2)]
    assert "line 2: a text is empty" in caplog.text


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('a,b,score\n"two\nlines",x,1\n\ny,z,high\n', {}, "line 5.*'high'"),
        (CLEAN + "y,z,\n", {}, "line 5.*missing"),
        (CLEAN + "y,z\n", {}, "line 5.*missing"),
        *((CLEAN + f"y,z,{bad}\n", {}, f"line 5.*'{bad}'") for bad in ("nan", "inf", "1_0", "1e999")),
        (CLEAN + 'y,z,"1,234"\n', {}, "line 5.*thousands"),
        ("ship,boat,n/a\n" + BODY, {}, "line 1.*'n/a'"),
        ("left,right,n/a\n" + BODY, {}, "line 1.*'n/a'"),
        ("left,right,\n" + BODY, {}, "line 1.*missing"),
        ("ship boat 3\n" + BODY, {}, "line 1.*missing"),
        ("mine,yours,verdict\n" + BODY, {}, "line 1.*'verdict'.*If it is the header"),
        ("ship,boat,3\n" + CLEAN, {}, "line 1 stands above the header"),
        (CLEAN + "Yes, sir,no,1\n", {}, "line 5 has 4 cells"),
        ("a,b,score\nship,boat,0,5\n", {}, "line 2 has 4 cells"),
        ("a,b,score,\nship,boat,1,\nsea,sky,0,5\n", {}, "line 3 has 4 cells"),
        ("ship,boat,0,5\nsea,sky,0,25\n", {}, "could be column '3' or '4'"),
        (CLEAN + "Total,,3.25\n", {}, "line 5: expected two texts"),
        ("a,b\nship,boat\nsea\n", {}, "line 3: expected two texts"),
        ("ship,boat,ferry\n", {}, "found 3.*--columns"),
        ("ship boat\nsea sky\n", {}, "one column"),
        ("a,b\nship,boat\n", {"scores": True}, "no column of scores"),
        ("a,b,label\nship,boat,neutral\n", {"scores": True}, "line 2.*'neutral'"),
        (CLEAN, {"columns": "sentence1,sentence2,gold"}, "no single column 'gold'.*'score'"),
        (CLEAN, {"columns": [0, 1]}, "position from 1 to 3"),
        (CLEAN, {"columns": "1,1"}, "twice"),
        (CLEAN, {"columns": "1"}, "two or three"),
        ("", {}, "no pairs"),
        ("a,b,score\n", {}, "no pairs"),
        (CLEAN.encode("cp1251"), {"encoding": "ascii"}, "line 4.*ASCII"),
        (b"\xef\xbb\xbf" + CLEAN.encode("cp1251"), {}, "line 4.*UTF-8"),
        ('{"a": "x", "b": "y"}\n{"a": "x",}\n', {}, "line 2.*not valid JSON"),
        ('{"a": "x", "b": "y", "score": 1}\n{"a": "x", "b": "y"}\n', {}, "line 2.*missing"),
        ("[" * 100_000, {"name": "deep.json"}, "too deeply"),
        (b"PAR1\0\0", {}, "damaged Parquet"),
        (SAME["xlsx"][:-100], {}, "damaged"),
        (workbook(one=ROWS, two=ROWS), {}, "'one', 'two'"),
        (workbook(one=[*ROWS, ("y", "z", "#N/A")]), {}, "sheet 'one', row 4.*'#N/A'"),
    ],
    ids=lambda value: repr(value)[-30:] if isinstance(value, str) else "",
)
def test_faults_are_named(read, content, options, message):
    with pytest.raises(HiernumError, match=message):
        read(content, **options)


def test_a_workbook_that_unpacks_too_far_is_refused(read):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(70 << 20))
    with pytest.raises(HiernumError, match="unpacks to more than"):
        read(stream.getvalue())


def test_a_stray_cell_far_away_is_refused(read):
    book, stream = openpyxl.load_workbook(io.BytesIO(SAME["xlsx"])), io.BytesIO()
    book.active["XFD90000"] = "note"
    book.save(stream)
    with pytest.raises(HiernumError, match="column XFD and row 90,000"):
        read(stream.getvalue())


def test_a_cell_merged_down_holds_for_each_row(read):
    book, stream = openpyxl.load_workbook(io.BytesIO(SAME["xlsx"])), io.BytesIO()
    book.active.merge_cells("A2:A3")
    book.save(stream)
    assert read(stream.getvalue()).first == ["A ship sails", "A ship sails", "Корабль"]


def test_a_small_file_needs_no_heavy_library(tmp_path):
    (tmp_path / "pairs.csv").write_text(CLEAN, encoding="utf-8")
    code = "import sys; from hiernum.tables import read_pairs; read_pairs('pairs.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"pandas", "pyarrow", "torch", "datasets", "python_calamine", "xlsxwriter"} & set(loaded)


TEXTS = st.text('abя ,;|"\n', min_size=1, max_size=12).map(str.strip).filter(bool)
SCORED = st.lists(st.tuples(TEXTS, TEXTS, st.floats(-5, 5)), min_size=1, max_size=8)


@given(SCORED, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_the_csv_module_writes_is_read(tmp_path_factory, rows, separator, quoting):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([("a", "b", "score"), *rows])
    assert rows_of(read_pairs(path)) == rows


QUOTED_WORDS = st.from_regex(r'"?[xy]{1,3}"?( [xy]"?)?', fullmatch=True)


@given(st.lists(st.tuples(QUOTED_WORDS, QUOTED_WORDS, st.integers(0, 5)), min_size=1, max_size=8))
def test_stray_quotes_never_cost_a_row(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "stray.tsv"
    rows = [("x", "y", 0), *rows]  # without one plain row, a quoted tab cannot be told from two stray quotes
    path.write_text("".join(f"{a}\t{b}\t{score}\n" for a, b, score in rows))
    bare = lambda found: [(a.strip('"'), b.strip('"'), score) for a, b, score in found]  # noqa: E731
    assert bare(rows_of(read_pairs(path))) == bare(rows)


@given(
    st.lists(st.sampled_from([*'ab1.,;\t"\n\n #{[', "score", "sep=", "text1", "text2", "0,1"]), max_size=30)
)
def test_any_text_gives_pairs_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        pairs = read_pairs(path)
    except HiernumError as error:
        assert "any.csv" in str(error)
    else:
        assert len(pairs.first) == len(pairs.second) > 0
