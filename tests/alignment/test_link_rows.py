"""Each row of a table of links, or of a benchmark's folder, is used or reported."""

from pathlib import Path

import pytest

from hiernum import HiernumError
from hiernum.alignment.io.folders import read_folder
from hiernum.alignment.io.graph_reader import read_graph
from hiernum.alignment.io.links import read_seeds

CASES = Path(__file__).parents[1] / "faults" / "cases"


@pytest.mark.parametrize(
    ("content", "used", "reported"),
    [
        ("seed-mixedsep.csv", "B B1 D", None),
        ("seed-pred.csv", "B B1 B2 D D2", "line 5: 'D1'"),
        ("seed-verdict.csv", "B D", "line 3: 'B1'"),
        ("left,right,label\nB,X,1\nB1,Y1,0\n", "B", "line 3"),
        ("B,X,TRUE\nB1,Y1,FALSE\nD,Y,maybe\nD1,Y1,TRUE\n", "B D1", "line 3"),
        ("left,right,note\nB,X,\nB1,Y1,wrong\n", "B", "line 3"),
        ("left,right,rejected\nB,X,no\nB1,Y1,yes\n", "B", "line 3"),
        ("left,right,relation\nB,X,=\nB1,X,is a kind of\n", "B", "line 3"),
        ("left,right,label\nB,X,1\nB1,Y1,-1\n", "B", "line 3"),
        ("left,right,confidence\nB,X,0.9\nB1,Y1,0\nD,Y,n/a\n", "B D", "line 3"),
        ("B,X,0.9\nB1,Y1,0\n", "B", "line 2"),
        ("left,right,ok\nB,X,Yes.\nB1,Y1,no - another part\n", "B", "line 3"),
        ("bike,car,status\nB,X,valid\nD,Y,valid\n", "B D", None),
        ("left,right,reviewer,left name\nB,X,al,no\nD,Y,bo,yes\n", "B D", None),
        ("B,X,brake fault\nD,Y,drivetrain fault\n", "B D", None),
        ("# checked\nleft,right\nB,X\nB1\nD,\n", "B", "line 4: 'B1'; line 5"),
    ],
)
def test_seeds(content, used, reported, tmp_path, caplog):
    path = CASES / content
    if "\n" in content:
        (path := tmp_path / "seeds.csv").write_text(content)
    left, right = read_graph(CASES / "faults.csv"), read_graph(CASES / "other.csv")
    assert sorted(left.ids[row] for row, _ in read_seeds(path, left, right)) == used.split()
    assert reported in caplog.text if reported else not caplog.text


@pytest.mark.parametrize("header", ["left,right,status\n", "bike,car,status\n", ""])
@pytest.mark.parametrize("verdicts", ["valid/invalid", "ИСТИНА/ЛОЖЬ", "T/F", "x/", "1/2", "keep/do not keep"])
def test_verdicts_in_unknown_words_are_refused(header, verdicts, tmp_path):
    right, wrong = verdicts.split("/")
    (path := tmp_path / "seeds.csv").write_text(f"{header}B,X,{right}\nB1,Y1,{wrong}\nD,Y,{right}\n", "utf-8")
    with pytest.raises(HiernumError, match=r"column '(status|3)' may say which links are right.*yes or no"):
        read_seeds(path, read_graph(CASES / "faults.csv"), read_graph(CASES / "other.csv"))


def names_in(folder, *attributes):
    for side in "12":
        (folder / f"rel_triples_{side}").write_text("E1\tin\tE2\n")
        (folder / f"attr_triples_{side}").write_text("\n".join(attributes))
    graph = read_folder(folder)[0]
    return {own: list(entity.names) for own, entity in zip(graph.ids, graph.entities, strict=True)}


NAME = "http://xmlns.com/foaf/0.1/name"


@pytest.mark.parametrize("line", [f'E1\t{NAME}\t"""Paris""@en"', f'"E1"\t"{NAME}"\t"""Paris""@en"'])
def test_a_spreadsheets_quotes_are_no_part_of_an_attribute(tmp_path, line):
    assert names_in(tmp_path, line) == names_in(tmp_path, f'E1\t{NAME}\t"Paris"@en')


@pytest.mark.parametrize("lines", [["Paris\tchecked"], ["Lutetia", "Paname", '"Paris"@en\t"checked"']])
def test_an_extra_column_of_attributes_is_refused(tmp_path, lines):
    with pytest.raises(HiernumError, match=f"attr_triples_1, line {len(lines)}: expected 3 cells"):
        names_in(tmp_path, *(f"E1\t{NAME}\t{line}" for line in lines))
