import shutil

import pytest

from hiernum import HiernumError

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")

FLEET = """Ontology: <urn:fleet>
ObjectProperty: carries
DataProperty: length
Class: Ship
Class: Car SubClassOf: Vehicle
Class: Ferry EquivalentTo: Ship and carries some Vehicle
Class: Giant EquivalentTo: Ship and length some integer[> 200]
Class: Roro SubClassOf: Ship, carries some Car, length value 250
Individual: Aurora Types: Ship, carries some Car
"""


@needs_java
def test_inferred_parents_are_added_and_nothing_is_fetched(files, address, caplog):
    text = FLEET + f"Import: <{address}/upper>\nClass: Amphibian SubClassOf: Ship, not Ship"
    assert files.parents(text)["roro"] == ["ship"]
    parents = files.parents(text, reason=True, individuals=True)
    assert {"ferry", "giant"} <= set(parents["roro"]) and "ferry" in parents["aurora"]
    assert parents["amphibian"] == ["ship"] and "can have no members (1, such as" in caplog.text


@needs_java
def test_a_contradiction_is_named(files):
    assert "inconsistent" in files.refusal(FLEET + "Individual: Aurora Types: not Ferry", reason=True)


def test_without_java(files, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HiernumError, match="Install Java"):
        files.load(FLEET, reason=True)


def test_only_owl_is_classified(files):
    assert "needs OWL" in files.refusal("[Term]\nid: X:1\n", reason=True)
