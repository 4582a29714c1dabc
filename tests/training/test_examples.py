import pytest

from hiernum import Ontology
from hiernum.training.examples import Curriculum


@pytest.fixture(scope="module")
def news():
    return Ontology.load()


def test_training_sees_nothing_that_is_asked_in_a_held_out_task(news):
    curriculum = Curriculum(news, seed=0)
    examples = curriculum.examples(5 * len(curriculum)).to_dict()
    seen = {text.casefold() for text in examples["first"] + examples["second"]}
    seen |= {name for text in seen for separator in ("; ", ", ", ". ") for name in text.split(separator)}
    synonyms, definitions, lists = curriculum.held_out_tasks()
    assert not seen & {query.casefold() for query in synonyms.queries + definitions.queries}
    assert set(synonyms.queries) <= curriculum.withheld_names
    trained = set(zip(examples["first"], examples["second"], strict=True))
    assert not trained & set(zip(lists.queries, lists.documents, strict=True))


def test_examples_are_synonyms_definitions_and_relatives(news):
    examples = Curriculum(news, seed=0).examples(200)
    kinds = set()
    for first, second, subject in zip(*examples.to_dict().values(), strict=True):
        if subject in news:
            concept = news[subject]
            assert second == concept.label
            texts = {
                "synonym": concept.synonyms,
                "definition": [concept.definition],
                "child": [news[child].label for child in concept.children],
            }
            kinds.add(next(kind for kind, own in texts.items() if first in own))
    assert kinds == {"synonym", "definition", "child"}


def test_the_seed_decides_the_examples(news):
    first, again, other = (Curriculum(news, seed).examples(50).to_dict() for seed in (1, 1, 2))
    assert first == again != other
