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
