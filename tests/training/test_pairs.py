from itertools import islice

import pytest

from hiernum import Encoder, HiernumError
from hiernum.training.data.examples import PositivePair, ScoredPair
from hiernum.training.data.held_out import CorrelationTask
from hiernum.training.data.user_pairs import read_training_pairs, split_pairs
from hiernum.training.validation import fit_routes


@pytest.mark.parametrize(
    ("table", "columns", "expected"),
    [
        ("first,second,score\na,b,1\nc,d,0", None, [ScoredPair("a", "b", 1), ScoredPair("c", "d", 0)]),
        (
            "id,anchor,positive\n7,a,b\n8,c,d",
            None,
            [PositivePair("a", "b", "a"), PositivePair("c", "d", "c")],
        ),
        (
            "anchor,positive,negative\na,b,x\nc,d,",
            None,
            [PositivePair("a", "b", "a", "x"), PositivePair("c", "d", "c")],
        ),
        ("query,positive,negative\na,b,x", None, [PositivePair("a", "b", "a", "x")]),
        (
            "Anchor,Positive,negative_1,negative_2\na,b,x,y",
            None,
            [PositivePair("a", "b", "a", "x"), PositivePair("a", "b", "a", "y")],
        ),
        (
            "first,second,year\na,b,1\nc,d,0",
            "first,second",
            [PositivePair("a", "b", "a"), PositivePair("c", "d", "c")],
        ),
    ],
)
def test_the_columns_tell_the_kind(tmp_path, table, columns, expected):
    (tmp_path / "pairs.csv").write_text(table)
    found = read_training_pairs(tmp_path / "pairs.csv", columns)
    assert found == expected


def test_three_texts_in_a_tuple_are_a_triplet():
    for rows in ([("a dog", "a hound", "a cat")], (["a dog", "a hound", "a cat"],)):
        assert read_training_pairs(rows, None)[0].negative == "a cat"


def test_a_list_of_negatives_gives_a_triplet_each():
    found = read_training_pairs([{"query": "a dog", "pos": "a hound", "neg": ["a cat", "war"]}], None)
    assert [one.negative for one in found] == ["a cat", "war"]


@pytest.mark.parametrize("header", ["verdict", "label"])
def test_pairs_with_an_unread_column_are_not_taken_to_be_alike(tmp_path, header):
    (tmp_path / "pairs.csv").write_text(f"first,second,{header}\na,b,same\nc,d,different")
    with pytest.raises(HiernumError, match=header):
        read_training_pairs(tmp_path / "pairs.csv", None)


def test_a_repeated_pair_stays_on_one_side():
    pairs = [(f"a{n}", f"b{n}", n % 3) for n in range(200)]
    splits = split_pairs(read_training_pairs(pairs + [(b.upper(), a, s) for a, b, s in pairs], None), 0)
    trained = {one.first[1:] for one in islice(splits.examples, 2 * splits.size)}
    validated, tested = ({text[1:] for text in task.first} for (task,) in (splits.validation, splits.test))
    assert list(map(len, (trained, validated, tested))) == [140, 30, 30]
    assert len(trained | validated | tested) == 200


def test_a_query_stays_with_all_its_answers():
    splits = split_pairs(read_training_pairs([(f"q{n // 2}", f"answer {n}") for n in range(100)], None), 0)
    (task,) = splits.test
    assert not set(task.first) & {one.first for one in islice(splits.examples, splits.size)}
    assert [int(task.second[place].split()[1]) // 2 for place in task.right] == [
        int(q[1:]) for q in task.first
    ]


def test_weights_are_fitted_and_may_be_zero(zoo, tiny_base):
    encoder = Encoder.from_ontology(zoo, tiny_base())
    animals = ["dog", "cat", "wolf", "pet", "war", "famine", "canine"]
    first, second = zip(*((f"{a} {len(b)}", f"the {b} x") for a in animals for b in animals), strict=True)
    found = encoder.similarities(first, second)
    tasks = [[CorrelationTask("", first, second, scores)] for scores in (found.text, found.matches)]
    (plain, quality), (conceptual, _) = (fit_routes(encoder, one) for one in tasks)
    assert quality == pytest.approx(1)
    assert fit_routes(encoder, tasks[0], margin=2)[0] == encoder.routes
    assert (plain.channel_weight, plain.correction_weight, plain.mu) == (0, 0, None)
    assert conceptual.correction_weight > encoder.routes.correction_weight
