"""The manual's examples run, and its links lead somewhere.

A page's blocks run in order, in a folder with small stand-ins for the files and models that pages name.

- A `python` block runs. A comment after a `print` is what it prints, unless it is prose with "the" or
  "and" in it. So is a `text` block that comes straight after.
- An `sh` block is commands. In a `console` block they follow "$ ", and other lines are what they print.
- A block such as `csv faults.csv` is saved under that name.

The stand-in base has random weights, so only the README's own test compares figures with three decimals.
"""

import gzip
import re
import shlex
import shutil
import subprocess
import tomllib
from itertools import combinations, cycle, islice
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

from hiernum import Encoder
from hiernum.common.default_bases import DEFAULT_BASE
from hiernum.tables import write_table
from hiernum.vectors import write_vectors

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("*/README.md"))]
PAGES = [page for page in PAGES if not page.parent.name.startswith(".")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())

FIGURE = re.compile(r"(?<![\d.])-?\d\.\d{3}(?![\d.])")
PRINTED = re.compile(r"^ *print\(.*\)  # (?!.*\b(?:the|and)\b)(.*)$", re.MULTILINE)

FINDINGS = {
    "0000001": ("All", None),
    "0000118": ("Phenotypic abnormality", "0000001"),
    "0001250": ("Seizure|Fits|Convulsions", "0000118"),
    "0000252": ("Microcephaly|Small head", "0000118"),
    "0004322": ("Short stature", "0000118"),
    "0001792": ("Nail hypoplasia", "0000118"),
    "0001159": ("Syndactyly", "0000118"),
    "0001770": ("Toe syndactyly|Webbed toes", "0001159"),
}
WORDS = ["cat", "dog", "car", "bus", "seizure", "fits", "microcephaly", "syndactyly"]
NOTES = [
    f"The child has {a} and also {b}." for a, b in combinations(["fits", "a small head", "webbed toes"], 2)
]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    """Each block's language and other words, its content, and the output that is shown straight after it."""
    tokens = parse(page)
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type == "fence":
            assert token.info, f"The block at line {token.map[0] + 1} does not name its language."
            yield token.info.split(), token.content, after.content if after and after.info == "text" else None


def obo(findings):
    terms = ["format-version: 1.2\n"]
    for number, (names, parent) in findings.items():
        label, *synonyms = names.split("|")
        lines = [
            f"[Term]\nid: HP:{number}\nname: {label}",
            *(f'synonym: "{one}" EXACT []' for one in synonyms),
        ]
        terms.append("\n".join(lines + [f"is_a: HP:{parent}"] * bool(parent)) + "\n")
    return "\n".join(terms)


def write_pairs(path, count):
    pairs = islice(cycle(combinations(WORDS, 2)), count)
    write_table(path, ["word1", "word2", "score"], [(*pair, row % 7) for row, pair in enumerate(pairs)])


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory, tiny_base, zoo_file):
    folder = tmp_path_factory.mktemp("stand-ins")
    for name in ("ontologies", "training"):
        shutil.copytree(ROOT / name, folder / name)
    # A folder comes before the Hugging Face model of the same name.
    shutil.copytree(tiny_base(), folder / DEFAULT_BASE)
    shutil.copytree(tiny_base("distilbert"), folder / "distilbert/distilbert-base-cased")
    shutil.copy(zoo_file, folder / "thesaurus.ttl")
    (folder / "hp.obo.gz").write_bytes(gzip.compress(obo(FINDINGS).encode()))
    (folder / "hp-new.obo").write_text(obo(FINDINGS | {"0001251": ("Ataxia", "0000118")}))
    (folder / "notes.txt").write_text("\n".join(NOTES))
    write_table(folder / "findings.csv", ["patient", "finding"], enumerate(["small head", "webbed toes"]))
    for name, count in (("pairs.csv", 28), ("published.csv", 999)):
        write_pairs(folder / name, count)
    for name in ("glove.txt", "wiki-news-300d.vec"):
        write_vectors(folder / name, dict(zip(WORDS, np.random.default_rng(0).random((8, 5)), strict=True)))
    for name in ("models/hpo", "models/mine"):
        Encoder.from_ontology(folder / "hp.obo.gz", tiny_base()).save_pretrained(folder / name)
    return folder


def run_python(code, names, capsys):
    capsys.readouterr()
    exec(code, names)
    out = capsys.readouterr().out
    lines = iter(out.splitlines())
    for shown in PRINTED.findall(code):
        assert shown in lines, f"{shown!r} is not among what was printed:\n{out}"
    return out


def run_command(line, cli):
    """What the command prints. Those that install or launch are checked as far as can be without that."""
    match shlex.split(line, comments=True):
        case ["hiernum", *arguments]:
            code, out, err = cli(*arguments)
            assert code == 0, f"{line}\n{err}"
            return out
        case ["accelerate", "launch", "--config_file", config, "-m", *program]:
            assert Path(config).is_file()
            return run_command(shlex.join(program), cli)
        case ["make", target]:
            dry_run = ["make", "--dry-run", "--no-print-directory", "--directory", ROOT, target]
            for command in re.findall(r"bin/(hiernum .*)", subprocess.check_output(dry_run, text=True)):
                run_command(command, cli)
            return ""
        case ["pip", "install", package]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
            assert set(re.findall(r"\w+", package)) <= set(project["optional-dependencies"])
            return ""
    return subprocess.check_output(line, shell=True, text=True)


def without_figures(text):
    return [FIGURE.sub("#", line).split() for line in text.splitlines()]


@each_page
def test_the_examples_run(page, stand_ins, tmp_path, monkeypatch, cli, capsys):
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "page"))
    monkeypatch.setattr("hiernum.evaluation.benchmarks.fetch", lambda *_: Path("published.csv"))
    names = {}
    for (language, *file), content, output in blocks(page):
        content = content if file else content.replace("\\\n", " ")
        if file:
            Path(*file).write_text(content, "utf-8")
        elif language == "python":
            out = run_python(content, names, capsys)
            assert output is None or without_figures(out) == without_figures(output)
        elif language == "sh":
            for line in content.splitlines():
                run_command(line, cli)
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", content, re.MULTILINE):
                out = run_command(line, cli)
                assert not shown or without_figures(out) == without_figures(shown)
        else:
            assert language in ("csv", "text"), f"No test runs a block of {language}."


def test_the_readme_shows_what_the_default_model_prints(capsys):
    ((code, shown),) = [(code, shown) for _, code, shown in blocks(ROOT / "README.md") if shown]
    out = run_python(code, {}, capsys)
    assert without_figures(out) == without_figures(shown)
    figures, shown_figures = (list(map(float, FIGURE.findall(text))) for text in (out, shown))
    assert figures == pytest.approx(shown_figures, abs=0.002)


def test_the_readme_has_the_picture_that_its_command_draws(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (command,) = [content for _, content, _ in blocks(ROOT / "README.md") if "--plot" in content]
    run_command(command, cli)
    drawn, kept = (
        re.findall(r">([^<>]+)</text>", (folder / "docs/network.svg").read_text("utf-8"))
        for folder in (tmp_path, ROOT)
    )
    assert "civilian casualties" in kept and drawn == kept


def anchors(page):
    """Of the headings, as GitHub makes them."""
    tokens = parse(page)
    titles = [tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor, or "", of each link and picture that stays in the project."""
    for token in parse(page):
        for child in token.children or ():
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and "://" not in target:
                path, _, anchor = target.partition("#")
                yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    broken = [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/*.md")} <= listed
