from itertools import islice

import pytest

from hiernum import HiernumError, Ontology, Tagger
from hiernum.training.data.ontology_examples import Curriculum
from hiernum.training.data.raw_text import prose, sentences_of


@pytest.fixture(scope="module")
def news():
    return Ontology.load()


def drawn(material, count):
    return list(islice(material.examples, count))


def test_training_sees_nothing_that_is_asked_in_a_held_out_task(news):
    curriculum = Curriculum(news, seed=0)
    material = curriculum.material()
    examples = drawn(material, 5 * material.size)
    seen = {text.casefold() for one in examples for text in (one.first, one.second, one.negative)}
    seen |= {name for text in seen for separator in ("; ", ", ", ". ") for name in text.split(separator)}
    for synonyms, definitions, lists in (material.test, material.validation):
        assert not seen & {query.casefold() for query in synonyms.first + definitions.first}
        assert set(synonyms.first) <= curriculum.withheld_names
        assert not {one[:2] for one in examples} & set(zip(lists.first, lists.second, strict=True))
    for tested, validated in zip(material.test, material.validation, strict=True):
        assert not set(tested.first) & set(validated.first)


def test_examples_are_synonyms_definitions_relatives_and_opposites(news):
    kinds = set()
    for first, second, subject, negative, *_ in drawn(Curriculum(news, seed=0).material(), 600):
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
        examples = drawn(Curriculum(zoo, 0, ignore).material(), 300)
        assert any("hound" in one.first + one.second for one in examples) == seen


def test_the_seed_decides_the_examples(news):
    first, again, other = (drawn(Curriculum(news, seed).material(), 50) for seed in (1, 1, 2))
    assert first == again != other


def test_a_sentence_is_like_its_renaming_and_unlike_its_opposite(zoo):
    sentences = sentences_of(
        ["Hi. The old dog slept. Then the war came!", "one two three four five six seven"]
    )
    examples = drawn(prose(sentences, Tagger(zoo), Curriculum(zoo, 0), seed=0), 90)
    dog, war, bare = ([one for one in examples if one.first == sentence] for sentence in sentences)
    assert {one.second for one in dog} == {"The old dog slept.", "The old hound slept."}
    assert "The old wolf slept." in {one.negative for one in dog}
    assert not any("hound" in one.negative for one in dog)
    assert {one.negative for one in war} == {"Then the peace came!"}
    assert all(one.second in one.first and len(one.second.split()) == 5 and not one.negative for one in bare)


def test_text_with_no_sentence_is_refused():
    with pytest.raises(HiernumError, match="running text"):
        sentences_of(["dog", "cat"])
