"""Finding the headings of a note or a form, and the text under each.

The patterns here run over `Passage.classes`, whose letters are explained in `text.word_classes`.
"""

import re
from collections.abc import Iterator

from hiernum.tagging.scan import Passage
from hiernum.text.tokens import word_set

_LONGEST_HEADING = 6  # tokens
_COLON = re.compile(r":(?<=[waersx)]:)")
_CAPITALS_END_A_LINE = re.compile(r"\n(?:(?<=[A-Z]\n)|(?<=[A-Z][\r ]\n))")
_PROSE = re.compile(r"[.:][^.:,]{10}")  # a sentence that runs on without a pause
_EMPTY_NOUNS = word_set("exam examination finding appearance condition status inspection")
_NOTHING = range(0)


def sections(passage: Passage) -> list[tuple[range, range]]:
    """Return the tokens of each heading and of its section, if any heading has a word of some name.

    A section stops at the next heading, or at running prose unless capitals show the heading to be no title.
    """
    classes, words = passage.classes, passage.words
    marks = [colon.start() for colon in _COLON.finditer(classes)]
    if passage.has_lines and _CAPITALS_END_A_LINE.search(passage.text):
        marks = sorted(marks + _titles(passage))
    # Speed trick: most colons in prose follow a word that no name has.
    if not [mark for mark in marks if words[mark - 1].cooccurring or _may_have_topic_before(passage, mark)]:
        return []
    found, stop = [], len(classes)
    for mark in reversed(marks):
        if mark >= stop or not (heading := _heading(passage, mark)):
            continue
        first = mark + (classes[mark] == ":")
        prose = not passage.tokens[heading.start].isupper() and _PROSE.search(classes, first - 1, stop)
        if body := range(first, prose.start() if prose else stop):
            found.append((heading, body))
        stop = heading.start
    return found


def lines(passage: Passage, body: range) -> Iterator[range]:
    """Yield the tokens of each line of a section. A blank line after some text ends it."""
    first, stop = body.start, body.stop
    for i in body[1:] if passage.has_lines else ():
        if (passage.gap(i) + passage.tokens[i]).count("\n") > 1:
            stop = i
            break
        if passage.starts_line(i):
            yield range(first, i)
            first = i
    yield range(first, stop)


def _titles(passage: Passage) -> list[int]:
    """Return the token after each noun in capitals that ends a line, unless capitals go on."""
    tokens = passage.tokens
    return [
        i
        for i in passage.line_breaks()
        if tokens[i - 1].isupper() and passage.classes[i - 1] == "w" and passage.classes[i] != ":"
        if not "".join(tokens[i : i + 2]).isupper()
    ]


def _may_have_topic_before(passage: Passage, mark: int) -> bool:
    """Return whether a heading may say what it is about before its last token: "HANDS FEET", "Ear exam"."""
    return mark > 1 and (
        passage.classes[mark - 2] in "&/"
        or (passage.classes[mark - 1] == ")" and passage.tokens[mark] == ":")
        or (
            bool(passage.words[mark - 2].cooccurring)
            and (passage.tokens[mark - 2].isupper() or passage.words[mark - 1].lemma in _EMPTY_NOUNS)
        )
    )


def _heading(passage: Passage, mark: int) -> range:
    """Return the tokens of the heading before a colon, a dash or a line break, or none if it has no heading.

    A heading starts a line or an item, or else stands out by its capitals. A side, as in "Left: small", is no
    heading, and the section around it goes on.
    """
    classes, tokens, stop = passage.classes, passage.tokens, mark
    if classes[stop - 1] == ")":  # "Ears (both)"
        stop = max(classes.rfind("(", max(stop - _LONGEST_HEADING, 0), stop), 0)
    if stop > 1 and passage.words[stop - 1].lemma in _EMPTY_NOUNS and not passage.starts_line(stop - 1):
        stop -= classes[stop - 2] in "wr"
    is_upper, first = tokens[stop - 1].isupper(), stop
    while first > max(stop - _LONGEST_HEADING, 0) and classes[first - 1] in "waers&/" + "," * is_upper:
        if is_upper and tokens[first - 1].islower() and classes[first - 1] != "&":
            break
        first -= 1
        if passage.starts_line(first):
            break
    if not classes[first:stop].strip("s,&/"):
        return _NOTHING
    if tokens[mark] != ":":
        return range(first, stop) if passage.starts_line(first) and tokens[first][0].isupper() else _NOTHING
    if is_upper or passage.starts_line(first) or classes[first - 1] in ".,":
        return range(first, stop)
    capitalised = [i for i in range(first, stop) if tokens[i].istitle()]
    return range(capitalised[-1] if capitalised else stop - 1, stop)
