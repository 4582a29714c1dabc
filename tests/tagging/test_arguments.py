import pytest

from hiernum import HiernumError, Tagger


def test_a_path_is_loaded_as_an_ontology(zoo, zoo_file):
    expected = Tagger(zoo).tag("a dog and no cat")
    assert len(expected) == 2
    assert (
        Tagger(zoo_file).tag("a dog and no cat") == Tagger(str(zoo_file)).tag("a dog and no cat") == expected
    )


@pytest.mark.parametrize(("source", "message"), [("absent.obo", "absent.obo"), (5, "int"), (["dog"], "list")])
def test_what_is_no_ontology_gets_a_message(source, message):
    with pytest.raises(HiernumError, match=message):
        Tagger(source)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"neighbors": {}}, "Did you mean 'neighbours'"),
        ({"nested": "no"}, "True or False"),
        ({"ignore": 5}, "list of names"),
        ({"ignore": ["dog", ["cat"]]}, "list of names"),
        ({"threshold": "0.8"}, "a number"),
        ({"neighbours": ["moggy"]}, "words to concept ids"),
        ({"neighbours": {"moggy": 5}}, "no live concept"),
        ({"vectors": 5}, "vectors"),
    ],
)
def test_a_wrong_option_gets_a_message(zoo, options, message):
    with pytest.raises(HiernumError, match=message):
        Tagger(zoo, **options)
