import json
import logging
import math
import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hiernum import Encoder, HiernumError, Ontology, Tagger
from hiernum.grounding import linking, name_index, ranking, word_overlap
from hiernum.grounding.linking import Linker
from hiernum.ontology.draft import Draft, Entry
from hiernum.text.splitters import words_of

MENTIONS = ["dogs", "a guide for dogs", "convulsoin", "wolves", "собаки", "state of war", "?"]


def dictionary(**concepts):
    """From "label|synonym|~loose synonym" for each id, then "<" and the parent's id if it has one."""
    draft = Draft()
    for id, line in concepts.items():
        names, *parents = line.split("<")
        label, *others = names.split("|")
        draft.entries[id] = Entry(
            labels=[(label, "")],
            synonyms=[(name, "") for name in others if name[0] != "~"],
            loose_synonyms=[(name[1:], "") for name in others if name[0] == "~"],
            parents=parents,
        )
    return Ontology.from_draft(draft)


def ids(candidates):
    return [candidate.concept.removeprefix("urn:zoo:") for candidate in candidates]


def same(first, second):
    pairs = list(zip(first, second, strict=True))
    return all(
        ids(a) == ids(b) and [c.score for c in a] == pytest.approx([c.score for c in b], abs=1e-5)
        for a, b in pairs
    )


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HIERNUM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/linking"


@pytest.fixture
def builds(monkeypatch):
    """Gets an item each time that all names are encoded."""
    calls, real = [], name_index._vectors
    monkeypatch.setattr(name_index, "_vectors", lambda *arguments: calls.append(1) or real(*arguments))
    return calls


@pytest.fixture(scope="module")
def folder(zoo, tiny_base, tmp_path_factory):
    path = tmp_path_factory.mktemp("linking") / "model"
    Encoder.from_ontology(zoo, tiny_base()).save_pretrained(path)
    return path


@pytest.fixture
def encoder(folder):
    return Encoder.from_pretrained(folder)


@pytest.fixture
def linker_of(tiny_base):
    return lambda **concepts: Encoder.from_ontology(dictionary(**concepts), tiny_base()).link


def test_a_candidate_has_its_label_and_the_name_that_matched(encoder):
    first, *others = encoder.link("  HOUND\n")
    assert first == ranking.Candidate("urn:zoo:dog", 1.0, "dog", "hound")
    scores = [candidate.score for candidate in others]
    assert len(set(ids([first, *others]))) == 5
    assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] <= scores[0] < 1
    assert sum(ranking.WEIGHTS.values()) == pytest.approx(1)


def test_inflection_word_order_and_slips_need_no_training(encoder):
    found = encoder.link(["wolves", "dogs, guide", "convulsoin", "собаки", "guidedog"], 1)
    assert [ids(one)[0] for one in found] == ["wolf", "guide", "seizure", "dog", "guide"]
    assert found[2][0].name == "convulsion"


def test_a_linker_takes_any_embedding_function():
    def embed(texts):
        return np.float32([[1, 0] if text in ("dog", "puppy") else [0, 1] for text in texts])

    linker = Linker(Tagger(dictionary(a="cat", b="dog")), embed, "two axes")
    assert [ids(found) for found in linker.link(["puppy", "kitten"], 1)] == [["b"], ["a"]]


def test_shapes(encoder):
    link = encoder.link
    assert link([]) == link(" ") == []
    assert [len(found) for found in link(iter(["cat", "", "cat"]), np.int64(2))] == [2, 0, 2]
    assert sorted(c.concept for c in link("cats", 1000)) == sorted(encoder.ontology)


def test_the_order_among_concepts_with_the_same_name(linker_of):
    link = linker_of(a="help|~aids", b="support|aids", c="Aids", d="aids", e="disease|AIDS", f="aid")
    assert ids(link("aids", 6)) == list("dcbaef")
    assert ids(link("Aids", 6)) == list("cdbaef")
    assert ids(link("AIDS", 1)) == ["e"]


def test_equal_scores_go_by_id(linker_of):
    found = linker_of(**{f"c{number:02}": "blackberry" for number in range(70)})("blackbarry", 60)
    assert ids(found) == [f"c{number:02}" for number in range(60)]
    assert len({candidate.score for candidate in found}) == 1


def test_an_exact_name_beats_a_better_score_and_the_shortlist(linker_of):
    link = linker_of(z="thing|~oak trees", **{f"c{number}": "oak tree" for number in range(60)})
    assert ids(link("oak trees", 1)) == ["z"]


def test_the_hierarchy_says_which_sense_is_meant(linker_of):
    link = linker_of(a="machine", b="crane<a", c="bird", d="crane<c")
    assert [id for id in ids(link("crane (bird)")) if id in "bd"] == ["d", "b"]


def test_a_parent_gains_from_its_kinds(linker_of):
    link = linker_of(a="plum", b="plum", c="red plum<b", d="sour plum<b")
    scores = {candidate.concept: candidate.score for candidate in link("plumm")}
    assert scores["b"] > scores["a"] + 0.005


def test_a_result_does_not_depend_on_the_other_mentions_or_on_blocks(encoder, monkeypatch):
    link = encoder.link
    together = link(MENTIONS)
    assert same(together, [link(mention) for mention in MENTIONS])
    monkeypatch.setattr(linking, "_CHUNK", 3)
    monkeypatch.setattr(linking, "_BLOCK", 30)
    assert same(together, link(MENTIONS[::-1])[::-1])


def test_the_shortlist_is_the_concepts_with_the_best_names(encoder):
    index = name_index.load_index(encoder.tagger, encoder.encode, "sentence vectors", False)
    names = ranking.ConceptRanker(encoder.tagger, index)
    rows = [row for row, concept in enumerate(encoder.ontology.values()) for _ in concept.names]
    for scores in np.random.default_rng(0).random((50, len(rows))):
        slow = sorted(set(rows), key=lambda row: -scores[np.equal(rows, row)].max())
        assert names._shortlist(scores, 4) == slow[:4]


def test_any_text_is_a_name_and_a_mention(encoder):
    @settings(max_examples=60)
    @given(st.lists(st.text(max_size=12).filter(str.strip), min_size=1, max_size=4))
    def check(texts):
        words = word_overlap.WordOverlap(word_overlap.learn([[(text, "", "label")] for text in texts]))
        for place, text in enumerate(texts):
            said = words.share_of_names(list(map(words.word, words_of(text))))
            assert said[place] == pytest.approx(1)
        assert all(0 <= found[0].score <= 1 for found in encoder.link(texts, check_script=False))

    check()


def said(concepts, mention):
    words = word_overlap.WordOverlap(
        word_overlap.learn([[(name, "", "synonym") for name in own] for own in concepts])
    )
    return words.share_of_names(list(map(words.word, words_of(mention))))


def test_synonyms_teach_which_words_stand_for_each_other():
    taught = [[f"renal {noun}", f"kidney {noun}"] for noun in ("cyst", "pain")]
    assert said([["renal"], ["liver"], *taught], "kidney")[:2] == pytest.approx(
        [word_overlap.MAX_SIMILARITY, 0]
    )
    assert said([["renal"], ["kidney cyst"], ["renal pain"]], "kidney")[0] == 0


def test_character_likeness_is_the_cosine_of_trigrams():
    names, mention = ["banana", "bandana", "cabana", "quiz"], "bananax"

    def trigrams(word):
        return Counter(f" {word} "[start : start + 3] for start in range(len(word)))

    def vector(word):
        uses = {gram: max(sum(gram in trigrams(name) for name in names), 1) for gram in trigrams(word)}
        weights = {gram: n * (1 + math.log(5 / (uses[gram] + 1))) for gram, n in trigrams(word).items()}
        return {gram: weight / math.hypot(*weights.values()) for gram, weight in weights.items()}

    slow = [sum(w * vector(name).get(gram, 0) for gram, w in vector(mention).items()) for name in names]
    expected = [cosine * (cosine > word_overlap.LEAST_OVERLAP) for cosine in slow]
    assert said([[name] for name in names], mention) == pytest.approx(expected, abs=1e-6)
    assert expected[0] > 0.5


@pytest.mark.parametrize(
    ("mentions", "top_k", "message"),
    [
        (["dog", None], 5, "Text 1 is None"),
        (["\ud800"], 5, "broken character"),
        ({"text": ["dog"]}, 5, "not a dict"),
        (7, 5, "not a int"),
        ("dog " * 600, 5, "limit is 2,000"),
        ("dog", 0, "top_k"),
        ("dog", 1.5, "top_k"),
    ],
)
def test_bad_input_is_refused_before_any_work(encoder, builds, mentions, top_k, message):
    with pytest.raises(HiernumError, match=message):
        encoder.link(mentions, top_k)
    assert not builds


def test_the_index_is_made_once_for_a_model_wherever_it_lies(zoo, tiny_base, tmp_path, builds):
    encoder = Encoder.from_ontology(zoo, tiny_base())
    first = encoder.link(MENTIONS)
    encoder.routes = replace(encoder.routes, channel_weight=0.1, correction_weight=0)
    encoder.save_pretrained(tmp_path / "model")
    assert Encoder.from_pretrained(tmp_path / "model").link(MENTIONS) == first
    assert len(builds) == 1


def change_a_weight(encoder):
    encoder.model.get_input_embeddings().weight.data[encoder.tokenizer.convert_tokens_to_ids("dog"), 0] += 1


def change_a_route(encoder):
    encoder.routes = replace(encoder.routes, enrichment=not encoder.routes.enrichment)


def change_a_name(encoder):
    contents = encoder.ontology.contents
    names = [[(text.replace("hound", "mutt"), *rest) for text, *rest in own] for own in contents.names]
    encoder.tokenizer.tagger = Tagger(Ontology(replace(contents, names=names)))


def change_the_tagger(encoder):
    encoder.tokenizer.tagger = Tagger(encoder.ontology, ignore=["dog"])


@pytest.mark.parametrize("change", [change_a_weight, change_a_route, change_a_name, change_the_tagger])
def test_the_index_is_never_stale(encoder, change, builds, monkeypatch, tmp_path):
    link = encoder.link
    before = link(MENTIONS)
    with torch.no_grad():
        change(encoder)
    after = link(MENTIONS)
    assert len(builds) == 2
    monkeypatch.setenv("HIERNUM_CACHE", str(tmp_path / "empty"))
    assert before != after == Encoder(encoder.backend).link(MENTIONS)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:-400] + bytes(255 - byte for byte in data[-400:-399]) + data[-399:],
        lambda data: data.replace(b'"F16"', b'"I16"'),
        lambda data: data.replace(b'"digest"', b'"digits"'),
    ],
)
def test_a_damaged_index_is_made_again(encoder, cache, damage):
    first = encoder.link(MENTIONS)
    (path,) = cache.iterdir()
    whole = path.read_bytes()
    assert damage(whole) != whole
    path.write_bytes(damage(whole))
    assert Encoder(encoder.backend).link(MENTIONS) == first
    assert path.read_bytes() == whole


def test_a_place_that_cannot_be_written_only_warns(encoder, cache, builds, caplog):
    cache.parent.write_text("a file, not a folder")
    link = encoder.link
    with caplog.at_level(logging.WARNING, "hiernum"):
        assert ids(link("dogs", 1)) == ids(link("hounds", 1)) == ["dog"]
    assert "HIERNUM_CACHE" in caplog.text
    assert len(builds) == 1


def test_indexes_unused_for_longest_make_room(encoder, cache, monkeypatch):
    cache.mkdir(parents=True)
    for age, name in enumerate(["notes.txt", "old.index", "recent.index"]):
        (cache / name).write_bytes(bytes(100_000))
        os.utime(cache / name, (age, age))
    monkeypatch.setattr(name_index, "MOST_BYTES", 150_000)
    encoder.link("dog")
    assert sorted(path.name for path in cache.iterdir() if len(path.name) < 20) == [
        "notes.txt",
        "recent.index",
    ]
    assert len(list(cache.iterdir())) == 3


def test_the_command_prints_a_table_or_json(cli, folder):
    code, out, _ = cli("link", folder, "hound", "wolves", "--top-k", 2)
    lines = [line.split() for line in out.splitlines()]
    assert (code, len(lines)) == (0, 5)
    assert lines[1] == ["hound", "1", "urn:zoo:dog", "1.000", "dog", "hound"]
    best = {"concept": "urn:zoo:dog", "score": 1.0, "label": "dog", "name": "hound"}
    out = cli("link", folder, "hound", "--top-k", 1, "--json")[1]
    assert json.loads(out) == [{"mention": "hound", "candidates": [best]}]


def test_the_command_keeps_a_row_for_each_line_of_a_file(cli, folder, tmp_path):
    (tmp_path / "in.txt").write_text("dogs, guide\n\ncat\ncat\n")
    code, out, _ = cli(
        "link", folder, "--file", tmp_path / "in.txt", "--top-k", 1, "--out", tmp_path / "o.json"
    )
    rows = json.loads((tmp_path / "o.json").read_text())
    assert (code, out) == (0, "")
    assert [row["label"] for row in rows] == ["guide dog", None, "cat", "cat"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either mentions or --file"),
        (["dog", "--file", "in.csv"], "either mentions or --file"),
        (["dog", "--column", "1"], "--column"),
        (["dog", "--out", "o.npy"], "Cannot write a table"),
        (["--file", "in.csv", "--out", "in.csv"], "is the input"),
    ],
)
def test_the_command_refuses_before_loading_the_model(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("text\ndog\n")
    code, _, err = cli("link", "absent", *arguments)
    assert code == 1 and message in err
