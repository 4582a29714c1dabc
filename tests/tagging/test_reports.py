"""Texts of the kinds that users of other taggers have reported as misread."""

import json
from pathlib import Path

import pytest

from hiernum import Tagger

CASES = Path(__file__).with_name("cases") / "reports"


@pytest.fixture(scope="module")
def tagger():
    return Tagger(CASES / "terms.obo")


@pytest.mark.parametrize(("text", "expected"), json.loads((CASES / "expected.json").read_bytes()).items())
def test_a_reported_text_is_read_rightly(tagger, text, expected):
    assert [[tagger.ontology[m.concept].label, m.negated] for m in tagger.tag(text)] == expected
