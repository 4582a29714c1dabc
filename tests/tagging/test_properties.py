"""What holds for any text."""

import cProfile
import json
import os
import pickle
import pstats
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiernum import HiernumError, Ontology, Tagger
from hiernum.tagging import vocabulary
from hiernum.text.tokens import split

NAMES = ["ship", "cargo ship", "ship owner", "e-mail", "C++", "deck 7", "vitamin A", "café", "мирные жертвы"]
OTHERS = "ships Ship's SHIP email mail a of the left no without absent free жертв нет İ 🚢 \u0301 ﬁ (CS) CS"
WORDS = " ".join([*NAMES, OTHERS]).split()
GAPS = [" "] * 8 + ["-", ". ", ", ", "\n", "\r\n", "\t", "\xa0", "\xad", "’", "_", " (", ") ", "", "-\n"]


def texts(words, gaps=GAPS):
    pieces = st.lists(st.tuples(st.sampled_from(words), st.sampled_from(gaps)), max_size=14)
    return pieces.map(lambda pairs: "".join(word + gap for word, gap in pairs))


ANY_TEXT = texts([*WORDS, "and", "or", "/", "pre-", ":", "is", "big", "very"]) | st.text(max_size=40)


@pytest.fixture(scope="module")
def tagger(ontology_of):
    return Tagger(ontology_of(*NAMES))


@given(ANY_TEXT)
def test_tokens_and_gaps_keep_the_length(text):
    assert "".join(split(text)) == text.replace("_", " ")


@settings(max_examples=300)
@given(ANY_TEXT, st.booleans())
def test_mentions_are_in_order_and_start_and_end_in_words(tagger, text, nested):
    mentions = tagger.tag(text, nested=nested)
    assert len(set(mentions)) == len(mentions)
    assert [m.start for m in mentions] == sorted(m.start for m in mentions)
    for m in mentions:
        assert 0 <= m.start < m.end <= len(text)
        assert text[m.start].isalnum() and not text[m.end - 1].isspace()


@settings(max_examples=300)
@given(texts(WORDS))
def test_without_coordination_mentions_do_not_overlap_and_nested_ones_cover_them(tagger, text):
    outer, nested = tagger.tag(text), tagger.tag(text, nested=True)
    assert all(a.end <= b.start for a, b in pairwise(outer))
    for m in outer:
        assert any(n.concept == m.concept and n.start <= m.start and m.end <= n.end for n in nested)


@given(st.lists(st.tuples(st.text("İßﬁ🚢\u0301xё \n", max_size=6), st.sampled_from(NAMES)), max_size=6))
def test_offsets_are_exact_after_letters_that_change_length(tagger, pieces):
    text, expected = "", []
    for noise, name in pieces:
        text += f"{noise}; "
        expected.append((len(text), len(text) + len(name), name))
        text += f"{name}; "
    assert [(m.start, m.end, m.concept) for m in tagger.tag(text)] == expected


def prose():
    words = [
        word for concept in Ontology.load().values() for name in concept.names for word in name.text.split()
    ]
    words += ["and", "or", "no", "of the", ",", "без", "и"] * 60
    rng = random.Random(0)
    return [
        " ".join(rng.sample(words[i : i + 12] + rng.sample(words, 4), 8))
        for i in range(0, len(words) - 12, 3)
    ]


def test_mentions_depend_on_no_earlier_text_and_no_thread(monkeypatch):
    onto, corpus = Ontology.load(), prose()
    expected = list(map(Tagger(onto).tag, corpus))
    assert sum(map(len, expected)) > len(corpus)
    monkeypatch.setattr(vocabulary, "CACHE_SIZE", 50)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Tagger(onto).tag, corpus[::-1]))[::-1] == expected


def test_a_pickled_tagger_tags_the_same_in_other_processes():
    tagger, corpus = Tagger(Ontology.load(), nested=True, ignore=["war"]), prose()
    script = "import pickle, sys; t, c = pickle.load(sys.stdin.buffer); print(ascii([t.tag(x) for x in c]))"
    for seed in "12":
        printed = subprocess.check_output(
            [sys.executable, "-c", script],
            input=pickle.dumps((tagger, corpus)),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        assert printed.decode().strip() == ascii([tagger.tag(text) for text in corpus])


@pytest.mark.parametrize(
    "piece",
    [
        "ship ",
        "cargo ship ",
        "ship, ",
        "short, broad cargo ship ",
        "cargo and ship or ",
        "no ships ",
        "ship absent ",
        "cargo ship (CS) ",
        "e-",
        "Cargo: ship, ",
        "CARGO: ship\nship\n",
        "ship is big and ",
        "big, ",
    ],
)
def test_work_grows_in_step_with_the_text(tagger, piece):
    def calls(times):
        with cProfile.Profile() as profile:
            tagger.tag(piece * times, nested=True)
        return pstats.Stats(profile).total_calls

    assert calls(1000) < 5.5 * calls(200)


def test_ignored_names_are_left_out_and_kept_in_the_settings(ontology_of):
    onto = ontology_of("ship|vessel", "deck")
    saved = json.loads(json.dumps(Tagger(onto, ignore="VESSEL").settings))
    assert [m.concept for m in Tagger(onto, **saved).tag("vessels, ships, decks")] == ["ship", "deck"]
    assert Tagger(onto, ignore=["ship", "vessel", "deck", "topmost"]).tag("ships") == []


@pytest.mark.parametrize("value", [None, b"ship", ["ship"], float("nan")])
def test_only_a_string_is_tagged(tagger, value):
    with pytest.raises(HiernumError, match="Pass a string"):
        tagger.tag(value)
