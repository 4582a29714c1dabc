import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hiernum import Ontology, Tagger
from hiernum.tagging import lexicon_cache

CASES = Path(__file__).with_name("cases") / "terms.obo"
NOUNS = ("cyst", "pain", "stone")


def texts_of(ontology):
    names = [text for own in ontology.contents.names for text, _, _ in own]
    turned = [" of the ".join(reversed(name.split())) + "s" for name in names]
    return [*names, *turned, "no " + " and ".join(names), *(c.definition for c in ontology.values())]


@pytest.fixture(params=["bundled", "cases", "synonyms"])
def ontology(request, ontology_of):
    if request.param == "synonyms":
        return ontology_of(
            *(f"renal {n}|kidney {n}" for n in NOUNS), "renal failure", "bone|Knochen@de", "e-mail"
        )
    return Ontology.load(CASES if request.param == "cases" else None)


def test_a_prepared_tagger_finds_the_same_without_building(ontology, monkeypatch):
    built, texts = Tagger(ontology), [*texts_of(ontology), "kidney failure", "Knochens", "email"]
    data = built.prepare("key")
    monkeypatch.delattr(Tagger, "_build")
    for text in texts[::9]:  # each time with nothing read yet
        assert Tagger(ontology, prepared=(data, "key")).tag(text, nested=True) == built.tag(text, nested=True)
    assert list(map(Tagger(ontology, prepared=(data, "key")).tag, texts)) == list(map(built.tag, texts))


def test_one_that_no_longer_fits_is_ignored(ontology_of, monkeypatch):
    data, new = Tagger(ontology_of("dog")).prepare("key"), ontology_of("cat")
    assert not Tagger(new, prepared=(data, "key")).tag("cat")
    for other in (
        (data, "other key"),
        (data[:-3], "key"),
        (data[: data.rindex(b"\n[") + 1], "key"),
        (b"", "key"),
    ):
        assert Tagger(new, prepared=other).tag("cat")
    assert Tagger(new, ignore=["x"], prepared=(data, "key")).tag("cat")
    monkeypatch.setattr(lexicon_cache, "_source_digest", lambda: "newer")
    assert Tagger(new, prepared=(data, "key")).tag("cat")


@pytest.mark.parametrize("changed", ["tagging/match.py", "text/english.py"])
def test_one_from_other_source_code_is_ignored(changed, ontology_of, monkeypatch, tmp_path):
    data, new = Tagger(ontology_of("dog")).prepare("key"), ontology_of("cat")
    for folder in ("tagging", "text"):
        shutil.copytree(lexicon_cache._PACKAGE / folder, tmp_path / folder)
    monkeypatch.setattr(lexicon_cache, "_PACKAGE", tmp_path)
    monkeypatch.setattr(lexicon_cache, "_source_digest", lexicon_cache._source_digest.__wrapped__)
    assert not Tagger(new, prepared=(data, "key")).tag("cat")
    with (tmp_path / changed).open("a") as file:
        file.write("# changed\n")
    assert Tagger(new, prepared=(data, "key")).tag("cat")


def test_every_process_writes_the_same():
    code = "import sys, hiernum as h; sys.stdout.buffer.write(h.Tagger(h.Ontology.load()).prepare(''))"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True
    )
    assert done.stdout == Tagger(Ontology.load()).prepare("")
