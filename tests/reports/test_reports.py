import re
from base64 import b64decode
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiernum import Encoder, HiernumError, Ontology, evaluate, train
from hiernum.reports import (
    draw_network,
    format_explanation,
    write_evaluation_report,
    write_explanation_report,
    write_training_report,
)
from hiernum.reports.layering import lay_out
from hiernum.reports.samples import concept_sample
from hiernum.sources import as_source
from hiernum.tables import write_table

MARKUP, FORMULA = '<b id="x">&amp;', r"$5 \frac{ $10"
OWN_TAGS = set("html head meta title style body h1 h2 h3 p img div table tr th td blockquote mark".split())  # noqa: SIM905
CONCEPTS = [
    ("1", "событие", "", ""),
    ("2", "война", "1", "3"),
    ("3", "перемирие", "1", ""),
    ("4", MARKUP, "2", ""),
    ("5", FORMULA, "2", ""),
    ("6", "animal", "", ""),
    ("7", "dog", "6", ""),
    ("8", "cat", "6", ""),
    ("9", "war dog", "7|2", ""),
    ("10", "very " * 60 + "long", "6", ""),
    ("11", "_puppy\x07", "7", ""),
]


def texts_in(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


class Page(HTMLParser):
    """Checks on the way that the page has no tag but its own, and refers to nothing outside itself."""

    def __init__(self, path):
        super().__init__()
        self.pictures, self.texts, self.marks, self._tag = [], [], [], None
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "\n".join(self.texts + [text for picture in self.pictures for text in picture if text])

    def handle_starttag(self, tag, attributes):
        assert tag in OWN_TAGS
        self._tag, self._attributes = tag, dict(attributes)
        assert not self._attributes.keys() & {"id", "href"}
        if tag == "img":
            svg = b64decode(self._attributes["src"].removeprefix("data:image/svg+xml;base64,"), validate=True)
            assert not re.search(rb'href="(?!#|\s*data:)', svg)
            self.pictures.append(texts_in(svg))

    def handle_endtag(self, tag):
        self._tag = None

    def handle_data(self, data):
        self.texts += [data] if data.strip() else []
        if self._tag == "mark":
            self.marks.append((data, self._attributes["style"]))


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    path = tmp_path_factory.mktemp("ontology") / "odd.xlsx"
    write_table(path, ("id", "label", "parent", "opposites"), CONCEPTS)
    return Ontology.load(path)


@pytest.fixture(scope="module")
def encoder(ontology, tiny_base):
    return Encoder.from_ontology(ontology, tiny_base())


def test_evaluation_page(tmp_path, ontology):
    labels = [concept.label for concept in ontology.values()]
    pairs = [(a, b, n) for n, (a, b) in enumerate(combinations(labels, 2))]
    # The old source has the first pair last, and the new one has the last pair first.
    old = as_source([(*pairs[0][:2], 99), *pairs[1:]]).named(FORMULA)
    new = as_source([*pairs[:-1], (*pairs[-1][:2], -9)]).named(MARKUP)
    result = evaluate([old, new, ontology, lambda a, b: 1], [pairs, [pair[:2] for pair in pairs]])
    write_evaluation_report(tmp_path / "r.html", result)
    page = Page(tmp_path / "r.html")
    scatter, heat, tsne = page.pictures
    assert {FORMULA, MARKUP, f"Spearman {result.results[0].spearman:.3f}"} <= set(scatter)
    assert {"война", "odd.xlsx", "1.0"} <= set(heat)
    assert {"animal", "odd.xlsx"} <= set(tsne)
    assert "every pair the same score" in page.text
    for word, pair in (("Better", pairs[0]), ("Worse", pairs[-1])):
        place = next(n for n, text in enumerate(page.texts) if text.startswith(f"{word} with {MARKUP}"))
        assert page.texts[place + 6] == pair[0]


def test_the_command_writes_a_page_and_refuses_other_names(cli, tmp_path):
    vectors, pairs = tmp_path / "v.txt", tmp_path / "pairs.html"
    vectors.write_text("cat 1 0\ndog 2 1\ncar 0 1\nbus 1 5\n")
    pairs.write_text("cat\tdog\t9.5\ncat\tcar\t1.5\ncar\tbus\t7.5\n")
    assert cli("evaluate", vectors, "-b", pairs, "--report", tmp_path / "r.html")[0] == 0
    assert "Where v.txt is furthest off" in Page(tmp_path / "r.html").text
    assert ".html" in cli("evaluate", vectors, "-b", pairs, "--report", vectors)[2]
    assert "is the input" in cli("evaluate", vectors, "-b", pairs, "--report", pairs)[2]


def test_a_function_is_asked_little_beyond_the_benchmark(tmp_path):
    known, calls = {(f"a{n}", f"b{n}"): n for n in range(50)}, []
    pairs = [(*pair, score) for pair, score in known.items()]
    result = evaluate([lambda a, b: known[a, b], lambda a, b: calls.append(a) or len(a + b)], pairs)
    write_evaluation_report(tmp_path / "r.html", result)
    assert len(calls) == 50 + 12 * 12
    assert len(Page(tmp_path / "r.html").pictures) == 2


def test_training_page_holds_no_pair_and_no_path(tmp_path, ontology, tiny_base):
    pairs = [(f"confidential dog {n}", f"confidential cat {n % 7} {n}", n % 5) for n in range(150)]
    trained = train(ontology, tiny_base(), pairs=pairs, max_steps=3, verbose=False)
    write_training_report(tmp_path / "r.html", trained, tiny_base())
    page = Page(tmp_path / "r.html")
    loss, heat, tsne = page.pictures
    assert "loss" in loss
    assert {"base", "enriched"} <= set(heat) & set(tsne)
    assert f"{trained.record.results[-1].trained:.3f}" in page.texts
    close = concept_sample(ontology).close
    for model in (trained, tiny_base()):
        assert f"{as_source(model).score(close[:1], close[-1:]).item():.2f}".replace("0.", ".") in heat
    assert "confidential" not in page.text
    assert str(tiny_base().parent) not in page.text


@pytest.mark.parametrize(
    "lines", [["a"], ["a", "a > b", "a > b > c"], [f"top > leaf {n}" for n in range(300)]], ids=len
)
def test_any_shape_of_ontology_has_a_sample_and_a_drawing(tmp_path, lines):
    write_table(tmp_path / "o.csv", ["id", "path"], enumerate(["x > y", *lines]))
    ontology = Ontology.load(tmp_path / "o.csv")
    assert 2 <= len(concept_sample(ontology).close) <= 12
    draw_network(tmp_path / "n.svg", ontology)
    assert {"0.0", "0.1"} <= set(texts_in((tmp_path / "n.svg").read_bytes()))


def test_explanation_in_a_terminal(encoder):
    first, second = "Две войны and a dog\x1b[2J", "cats"
    explanation = encoder.explain(first, second)
    plain = format_explanation(first, second, explanation)
    assert plain.startswith("first:   Две [войны] and a [dog] [2J\nsecond:  [cats]\n")
    assert re.search(r"dog +cats \(cat\) +related +0\.\d+ +animal", plain)
    coloured = format_explanation(first, second, explanation, colour=True)
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == plain != coloured


def test_concepts_that_share_nothing_are_shown_as_unrelated(tmp_path, encoder):
    explanation = encoder.explain("война, dog", "cat")
    assert [match.relation for match in explanation.matches] == ["unrelated", "related"]
    write_explanation_report(tmp_path / "r.html", [("война, dog", "cat", explanation)])
    colours = dict(Page(tmp_path / "r.html").marks)
    assert colours["dog"] == colours["cat"] != colours["война"]


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        (("dog", "x"), "The second text has no"),
        (("x", "dog"), "The first text has no"),
        ("xy", "Neither text"),
    ],
)
def test_an_explanation_names_the_text_that_has_no_concept(tmp_path, encoder, texts, said):
    explanation = encoder.explain(*texts)
    write_explanation_report(tmp_path / "r.html", [(*texts, explanation)])
    for shown in (str(explanation), (tmp_path / "r.html").read_text("utf-8")):
        assert said in shown and "-0.000" not in shown


def test_explanation_page(tmp_path, encoder):
    pairs = [(f"{MARKUP}: война, dog", "cat, перемирие"), ("nothing", "</blockquote><script>")]
    write_explanation_report(tmp_path / "r.html", [(a, b, encoder.explain(a, b)) for a, b in pairs])
    page = Page(tmp_path / "r.html")
    colours = dict(page.marks)
    assert colours["dog"] == colours["cat"] != colours["война"] == colours["перемирие"]
    assert {"animal", "событие", "opposite", "</blockquote><script>"} <= set(page.texts)


def test_network_shows_every_concept_with_its_numbers(tmp_path, ontology):
    draw_network(tmp_path / "n.svg", ontology)
    texts = texts_in((tmp_path / "n.svg").read_bytes())
    assert {MARKUP, FORMULA, "война", "odd.xlsx: 11 of 11 concepts"} <= set(texts)
    assert {str(number) for concept in ontology.values() for number in concept.numbers} <= set(texts)


def test_network_around_a_concept(tmp_path, ontology):
    draw_network(tmp_path / "n.svg", ontology, ["7"])
    texts = set(texts_in((tmp_path / "n.svg").read_bytes()))
    assert {"dog", "animal", "war dog", "+1 above", "+2 below"} <= texts
    assert "cat" not in texts
    for name, start in (("n.png", b"\x89PNG"), ("n.PDF", b"%PDF")):
        draw_network(tmp_path / name, ontology, ["7"])
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(HiernumError, match=r"\.png, \.svg, \.pdf"):
        draw_network(tmp_path / "n.txt", ontology)


@given(st.lists(st.sets(st.integers(0, 100), max_size=3), min_size=1, max_size=15))
def test_boxes_never_overlap_and_edges_run_rightwards(choices):
    parents = {node: sorted({one % node for one in own}) if node else [] for node, own in enumerate(choices)}
    places, ways = lay_out(parents)
    for (x, y), (other_x, other_y) in combinations(places.values(), 2):
        assert x != other_x or abs(y - other_y) > 0.999
    for (parent, child), way in ways.items():
        assert [x for x, _ in way] == list(range(places[parent][0], places[child][0] + 1))
