"""Users' stored vectors depend on the tagger's rules, so the rules may change only with `RULES_VERSION`.

If this fails after a change that you mean, raise that number and record the mentions under the new one.
"""

import json
from pathlib import Path

from hiernum import Tagger
from hiernum.tagging import RULES_VERSION


def described(mention):
    remarks = "".join(f" [{remark}]" for remark in mention.remarks)
    return f"{mention.start}:{mention.end} {'-' * mention.negated}{mention.concept}{remarks}"


def test_the_mentions_are_those_of_this_version_of_the_rules(ontology_of):
    pinned = json.loads((Path(__file__).with_name("cases") / f"rules-{RULES_VERSION}.json").read_bytes())
    assert len(pinned) > 1
    for case in pinned:
        tagger = Tagger(ontology_of(*case["concepts"]), **case["settings"])
        found = {text: list(map(described, tagger.tag(text))) for text in case["mentions"]}
        assert found == case["mentions"]
