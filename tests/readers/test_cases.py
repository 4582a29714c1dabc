"""Small awkward files. `cases/expected.json` names their concepts as `Ontology.find` would."""

import json
from pathlib import Path

import pytest

from hiernum import HiernumError, Ontology

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name):
    expected = EXPECTED[name]
    if "error" in expected:
        with pytest.raises(HiernumError) as caught:
            Ontology.load(CASES / name)
        assert expected["error"] in str(caught.value) and name in str(caught.value)
        return
    ontology = Ontology.load(CASES / name)

    def concept(label):
        (only,) = ontology.find(label)
        return only

    def similarity(a, b):
        return ontology.similarity(concept(a).id, concept(b).id)

    for a, b in expected.get("under", ()):
        assert any(high.is_ancestor_of(low) for high in concept(b).numbers for low in concept(a).numbers)
    for a, b in expected.get("same", ()):
        assert similarity(a, b) == 1
    for a, near, far in expected.get("similar", ()):
        assert similarity(a, near) > similarity(a, far)
    for label in expected.get("absent", ()):
        assert not ontology.find(label)
    for old, new in expected.get("resolves", {}).items():
        assert ontology[old].id == new
