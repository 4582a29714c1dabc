"""Names with something put inside them: "hypoplasia of the left kidney", "protein C (PC) deficiency"."""

import re
from itertools import product

from hiernum.tagging.coordination import longest_name
from hiernum.tagging.scan import Passage, Span

# Over roles (see `vocabulary._ROLES`): a remark of one or two words.
_BRACKETS = re.compile(r"\(w{1,2}\)(?=[wl])")
# Over classes (see `text.word_classes`): a side or a count after "of", and "was seen" or "noted" before it.
_ASIDE = re.compile(r"[snvk](?:(?:(?<=l[sn])|(?<=ld[sn]))s?(?=[waer])|(?<=wv)k(?=l)|(?<=wk)(?=l))")
_SIDE = 5  # tokens of the name on either side


def interrupted(passage: Passage) -> list[Span]:
    """Return the longest name around each aside, and around each short remark in brackets."""
    roles, words, found = passage.roles, passage.words, []
    gaps = list(_ASIDE.finditer(passage.classes))
    if "(" in roles:
        gaps += _BRACKETS.finditer(roles)
    for gap in gaps:
        end, start = gap.span()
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
