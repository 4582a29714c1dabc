from pathlib import Path

from matplotlib.backends.backend_agg import RendererAgg

from hiernum import Ontology
from hiernum.ontology.draft import Draft, Entry
from hiernum.reports import draw_network, drawing

MANY = Path(__file__).parents[1] / "faults" / "cases" / "many-other.txt"


def test_many_concepts_of_one_name_give_a_picture_of_the_first(cli, tmp_path):
    code, out, err = cli("inspect", MANY, "Other", "--plot", tmp_path / "other.svg")
    picture = (tmp_path / "other.svg").read_text("utf-8")
    assert code == 0 and "first 40 of these 250" in err and "Dept 250 > Other" in out
    assert (picture.count(">Other<"), picture.count(">Dept "), picture.count(">Shop<")) == (40, 40, 1)


def test_many_opposites_are_not_all_drawn(tmp_path):
    draft = Draft()
    draft.entries["good"] = Entry()
    draft.entries.update({f"bad{n}": Entry(labels=[("evil", "")], opposites=["good"]) for n in range(200)})
    draw_network(tmp_path / "good.svg", Ontology.from_draft(draft), ["good"])
    assert 0 < (tmp_path / "good.svg").read_text("utf-8").count(">evil<") < 60


def test_the_pixels_of_all_canvases_are_bounded(zoo, tmp_path, monkeypatch):
    pixels, make = [], RendererAgg.__init__

    def counted(self, width, height, dpi):
        pixels.append(width * height)
        make(self, width, height, dpi)

    monkeypatch.setattr(RendererAgg, "__init__", counted)
    monkeypatch.setattr(drawing, "_MAX_PIXELS", 100_000)
    draw_network(tmp_path / "zoo.png", zoo)
    assert 100_000 <= sum(pixels) < 500_000
