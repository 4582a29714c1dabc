import pytest

from hiernum import Ontology, Tagger
from hiernum.ontology.draft import Draft, Entry


def _literal(name):
    text, _, language = name.lstrip("~").partition("@")
    return text, language


@pytest.fixture(scope="session")
def ontology_of():
    """Each concept is "label|synonym|~loose synonym|Name@de", and its label is its id."""

    def build(*concepts, opposites=()):
        draft = Draft()
        draft.entries["top"] = Entry(labels=[("topmost", "")])
        for concept in concepts:
            label, *others = concept.split("|")
            draft.entries[_literal(label)[0]] = Entry(
                labels=[_literal(label)],
                synonyms=[_literal(name) for name in others if name[0] != "~"],
                loose_synonyms=[_literal(name) for name in others if name[0] == "~"],
                parents=["top"],
            )
        for a, b in opposites:
            draft.entries[a].opposites.append(b)
        return Ontology.from_draft(draft)

    return build


@pytest.fixture(scope="session")
def found(ontology_of):
    """The ids that a text mentions among concepts, with a minus before the negated."""

    def find(text, *concepts, **settings):
        mentions = Tagger(ontology_of(*concepts), **settings).tag(text)
        return ["-" * mention.negated + mention.concept for mention in mentions]

    return find
