from itertools import islice

import pytest

from hiernum import HiernumError, Ontology, Tagger
from hiernum.training.data.ontology_examples import ExampleSampler
from hiernum.training.data.raw_text import augment_sentences, split_sentences


@pytest.fixture(scope="module")
def news():
    return Ontology.load()


def drawn(splits, count):
    return list(islice(splits.examples, count))


def test_training_sees_nothing_that_is_asked_in_a_held_out_task(news):
    sampler = ExampleSampler(news, seed=0)
    splits = sampler.splits()
    examples = drawn(splits, 5 * splits.size)
    seen = {text.casefold() for one in examples for text in (one.first, one.second, one.negative)}
    seen |= {name for text in seen for separator in ("; ", ", ", ". ") for name in text.split(separator)}
    for synonyms, definitions, lists in (splits.test, splits.validation):
        assert not seen & {query.casefold() for query in synonyms.first + definitions.first}
        assert set(synonyms.first) <= sampler.withheld_names
        assert not {one[:2] for one in examples} & set(zip(lists.first, lists.second, strict=True))
    for tested, validated in zip(splits.test, splits.validation, strict=True):
        assert not set(tested.first) & set(validated.first)


def test_examples_are_synonyms_definitions_relatives_and_opposites(news):
    kinds = set()
    for first, second, subject, negative in drawn(ExampleSampler(news, seed=0).splits(), 600):
        if negative:
            assert {one.id for one in news.find(negative)} & set(news[subject].opposites)
            kinds.add("opposite")
        elif subject in news:
            concept = news[subject]
            assert second == concept.label
            texts = {
                "synonym": concept.synonyms,
                "definition": [concept.definition],
                "child": [news[child].label for child in concept.children],
            }
            kinds.add(next(kind for kind, own in texts.items() if first in own))
    assert kinds == {"synonym", "definition", "child", "opposite"}


def test_a_name_that_the_tagger_ignores_is_not_trained_on(zoo):
    for ignore, seen in (((), True), (["Hound"], False)):
        examples = drawn(ExampleSampler(zoo, 0, ignore).splits(), 300)
        assert any("hound" in one.first + one.second for one in examples) == seen


def test_the_seed_decides_the_examples(news):
    first, again, other = (drawn(ExampleSampler(news, seed).splits(), 50) for seed in (1, 1, 2))
    assert first == again != other


def test_a_sentence_is_like_its_renaming_and_unlike_its_opposite(zoo):
    sentences = split_sentences(
        ["Hi. The old dog slept. Then the war came!", "one two three four five six seven"]
    )
    examples = drawn(augment_sentences(sentences, Tagger(zoo), ExampleSampler(zoo, 0), seed=0), 90)
    dog, war, bare = ([one for one in examples if one.first == sentence] for sentence in sentences)
    assert {one.second for one in dog} == {"The old dog slept.", "The old hound slept."}
    assert "The old wolf slept." in {one.negative for one in dog}
    assert not any("hound" in one.negative for one in dog)
    assert {one.negative for one in war} == {"Then the peace came!"}
    assert all(one.second in one.first and len(one.second.split()) == 5 and not one.negative for one in bare)


def test_text_with_no_sentence_is_refused():
    with pytest.raises(HiernumError, match="running text"):
        split_sentences(["dog", "cat"])
