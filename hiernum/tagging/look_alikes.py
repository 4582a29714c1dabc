"""Dropping matches that only look like a name: a part of a longer word or number, or a word in capitals."""

from hiernum.tagging.scan import Passage, Span
from hiernum.text import english
from hiernum.text.quantities import NUMBER_WORDS, continues
from hiernum.text.syllables import cuts_a_word, has_syllables
from hiernum.text.tokens import word_set

_WINDOW = 3  # tokens on either side that show whether the text is in capitals
# Words that a bare noun follows, and seldom a verb or an adjective: "history of ADD".
_BEFORE_A_NOUN = word_set(
    """of with without for from by about against on in has have had having no denies denied known suspected
    possible probable diagnosed untreated mild moderate severe acute chronic childhood adult hx dx pmh
    reports reported developed develops worsening increasing increased positive negative"""
)
_AFTER_A_NAME = word_set("last today yesterday now diagnosis treatment medication status post")
_OBJECTS = word_set("my your our this that these those it them some any more up new")


def drop_look_alikes(passage: Passage, spans: list[Span]) -> list[Span]:
    """Drop the spans that cut a word or a number, run into a label, or take a word for an abbreviation."""
    if not spans:
        return spans
    tokens, words = passage.tokens, passage.words
    if has_syllables(passage.text):
        spans = [span for span in spans if not cuts_a_word(passage.text, *passage.characters(*span[:2]))]
    if passage.classes.count(":") > 1 or passage.has_lines:  # "LIVER: enlarged SPLEEN: normal"
        spans = [
            span for span in spans if not any(map(passage.starts_label, range(span.first + 1, span.stop)))
        ]
    kept, after_determiner = [], []
    for span in spans:
        has_number = words[span.first].form in NUMBER_WORDS or words[span.stop - 1].form in NUMBER_WORDS
        if has_number and _is_other_number(passage, span):
            continue
        if not (tokens[span.first].isupper() and _is_word_in_capitals(passage, span)):
            kept.append(span)
        elif span.first and words[span.first - 1].form in english.DETERMINERS:
            after_determiner.append(span)
    if after_determiner:  # "HIS ADD" counts if the text has the concept elsewhere
        rows = {span.match.row for span in kept}
        kept += [span for span in after_determiner if span.match.row in rows]
    return kept


def _is_other_number(passage: Passage, span: Span) -> bool:
    """Return whether a number word at a span's edge is not the name's: "twenty-five mg" has no "5 mg"."""
    words = passage.words
    if span.stop - span.first == 1 and span.match.cost:  # a name such as "2" is a code
        return True
    edges = [edge for edge in span[:2] if 0 < edge < len(words)]
    return any(continues(words[edge - 1].form, words[edge].form) for edge in edges)


def _is_word_in_capitals(passage: Passage, span: Span) -> bool:
    """Return whether a span is an ordinary word that matches an abbreviation only for being in capitals."""
    place, word = span.first, passage.words[span.first]
    if span.stop - place > 1 or not word.form[2:] or not _is_among_capitals(passage, place):
        return False
    if any(match.row == span.match.row for match in passage.lexicon.match(word.form, [word.form])):
        return False
    return english.is_common(word.form) and not _stands_as_a_name(passage, place)


def _is_among_capitals(passage: Passage, place: int) -> bool:
    """Return whether the words around a token are in capitals, and are not just other abbreviations."""
    tokens, near = passage.tokens, []
    for step in (-1, 1):
        for i in range(place + step, place + step * (_WINDOW + 1), step):
            if _is_border(passage, i + (step < 0)):
                break
            near.append(tokens[i])
    return not any(token != token.upper() for token in near) and any(
        token.isalpha() and english.is_common(token.lower()) for token in near
    )


def _stands_as_a_name(passage: Passage, place: int) -> bool:
    """Guess from the words beside it whether a token is a bare noun, as in "HX OF ADD" or "ADD, ASTHMA"."""
    words, roles = passage.words, passage.roles
    is_first = _is_border(passage, place) or roles[place - 1] in ",/(&"
    is_introduced = not _is_border(passage, place) and words[place - 1].form in _BEFORE_A_NOUN
    is_introduced |= roles[max(place - 2, 0) : place - 1] == "/" and len(words[place - 1].form) == 1  # H/O
    if not (is_first or is_introduced):
        return False
    if _is_border(passage, place + 1):
        return True
    after = passage.lexicon.vocabulary[words[place + 1].form]  # as it is in lower case
    if after.role == "d" or after.form in _OBJECTS:
        return False
    if after.role != "w" or (len(after.form) == 1 and after.form.isalpha()):  # CAD S/P
        return is_introduced or after.form not in ("to", "in", "into")
    is_noun = after.form == after.lemma and after.word_class == "w" and english.is_common(after.form)
    return is_introduced and (not is_noun or after.form in _AFTER_A_NAME)


def _is_border(passage: Passage, edge: int) -> bool:
    """Return whether the text, a line or a clause ends between the tokens `edge - 1` and `edge`."""
    roles = passage.roles
    return edge in (0, len(roles)) or "." in roles[edge - 1 : edge + 1] or "\n" in passage.gap(edge)
