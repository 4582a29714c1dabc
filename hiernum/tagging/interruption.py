"""Names with something put inside them: "hypoplasia of the left kidney", "protein C (PC) deficiency"."""

import re
from itertools import product

from hiernum.tagging.coordination import longest_name
from hiernum.tagging.scan import Passage, Span
from hiernum.text.english import QUALIFIERS

# Over roles (see `vocabulary._ROLES`): a remark of one or two words, and the first of two words after "of".
_BRACKETS = re.compile(r"\(w{1,2}\)(?=[wl])")
_AFTER_LINK = re.compile(r"ld?w(?=w)")
_OBSERVED = re.compile(r"(?<=w)v?k(?=l)")
_SIDE = 5  # tokens of the name on either side


def interrupted(passage: Passage) -> list[Span]:
    """Return the longest name around each qualifier, and around each short remark in brackets."""
    roles, words = passage.roles, passage.words
    gaps = [brackets.span() for brackets in _BRACKETS.finditer(roles)] if "(" in roles else []
    if "l" in roles:
        ends = [link.end() for link in _AFTER_LINK.finditer(roles)]
        gaps += [
            (end - 1, end)
            for end in ends
            if words[end - 1].form in QUALIFIERS or passage.classes[end - 1] == "s"
        ]
        gaps += [verb.span() for verb in _OBSERVED.finditer(passage.classes)]
    found = []
    for end, start in gaps:
        before, after = roles.rfind("w", max(end - 3, 0), end), roles.find("w", start, start + 3)
        if before >= 0 <= after and words[after].bag_code in words[before].cooccurring:
            firsts = [i for i in range(max(end - _SIDE, 0), before + 1) if roles[i] == "w"]
            stops = [i + 1 for i in range(after, min(start + _SIDE, len(roles))) if roles[i] == "w"]
            spans = longest_name(
                passage, ((first, end, start, stop) for first, stop in product(firsts, stops))
            )
            found += [
                Span(span.first, span.stop, span.match._replace(cost=span.match.cost + 1)) for span in spans
            ]
    return found
