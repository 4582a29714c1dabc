"""Forms: an answer after its question ("Fever: no"), a box ("[ ] fever"), and the lines below a heading.

The patterns run over kinds (see `clauses`). A word or mention is returned as its first token.
"""

import re
from collections.abc import Iterator

from hiernum.tagging.clauses import NOMINAL, Clause, Reader
from hiernum.tagging.scopes import IN_LISTS, listed, subject
from hiernum.text.cues import Language
from hiernum.text.folding import BREAK

_MOST_ITEMS = 60
_LONGEST_PLAIN_ITEM = 8  # words, on a line without a bullet
_LABEL = rf"[{NOMINAL}ov]"
# Between a question and the answer "no": a mark, and the options of "[ ] yes [x] no" or "yes [ ] no [x]".
_BEFORE_ANSWER = re.compile(r"(?P<mark>[-:?]+\|?)?(?P<boxes>(?:_y,?)?\+|y_)?$")
_NEXT_FIELD = re.compile(
    rf"(?P<label>{_LABEL}{{1,5}}?)(?:[-:?]*(?P<answer>y|n(?![{NOMINAL}a])|n{_LABEL}+[:y])|:)"
)
_BARE_LABEL = re.compile(rf"(?:^|[.|,;:yn]){_LABEL}{{1,3}}$")


def answered(reader: Reader, language: Language, first: int, stop: int) -> list[int] | None:
    """Return the words of the question that the tokens `first:stop` answer, or None if they are no answer."""
    if not _may_answer(reader, language, first, stop):  # Speed trick: in prose, few can
        return None
    before, after = reader.behind(language, first), reader.ahead(language, stop)
    joint = _BEFORE_ANSWER.search(before.kinds)
    assert joint  # every part is optional
    question, boxes = before.kinds[: joint.start()], joint["boxes"]
    field = _NEXT_FIELD.match(after.kinds)
    ends_line = stop == len(reader.words) or reader.starts_line(stop)
    if boxes == "y_":
        is_answer = after.kinds[:1] == "+"
    elif not (joint["mark"] or boxes):  # "fever no, cough yes"
        is_last = question[-1:] == "@" and (ends_line or after.kinds[:1] in (*".|,;", ""))
        is_answer = bool(_BARE_LABEL.search(question) and (is_last or (field and field["answer"])))
    elif field:  # "Rash: No Cough: Yes", but not "Skin: no rash Eyes: clear"
        rest = after.tokens[1 : len(field["label"])]
        is_one_label = not any(reader.passage.tokens[token].istitle() for token in rest)
        has_capital = reader.passage.tokens[stop].istitle()
        is_answer = ends_line or has_capital or not rest or (is_one_label and bool(field["answer"]))
    else:
        is_answer = ends_line or after.kinds[:1] not in {*NOMINAL, *"arvof:", "" if boxes else "_"} - {""}
    if not is_answer:
        return None
    question = question.removesuffix("!")  # "Fever present: no"
    start = len(question.rstrip(IN_LISTS))
    if question[start - 1 : start] == ":":  # the last field's value runs into this label
        start = max(len(question.rstrip("@v")), question.rfind("@@") + 1)
    positions = subject(question[start:], any_comma=joint["mark"] not in ("-", None))
    return [before.tokens[start + position] for position in positions]


def _may_answer(reader: Reader, language: Language, first: int, stop: int) -> bool:
    """Return whether the tokens `first:stop` follow something, and precede a mark, a line or a field."""
    passage = reader.passage
    if not first or passage.tokens[first - 1] == ". ":
        return False
    if (
        passage.gap(stop) != " "
        or not passage.tokens[stop : stop + 1]
        or not passage.tokens[stop][0].isalnum()
    ):
        return True
    if reader.kind(language, stop) not in NOMINAL:
        return not passage.tokens[first - 1][-1].isalnum()
    near = [word.form for word in reader.words[stop + 1 : stop + 6]]
    return ":" in near or not {"y", "n"}.isdisjoint(map(language.kinds.get, near))


def unticked(reader: Reader, language: Language, first: int, stop: int) -> list[int]:
    """Return the words that an empty box or "(-)" at `first:stop` belongs to, on whichever side they are."""
    before, after = reader.behind(language, first), reader.ahead(language, stop)
    is_last = stop == len(reader.words) or reader.starts_line(stop)
    ahead = "" if is_last else after.kinds
    behind = "" if reader.starts_line(first) else re.split(r"[.|]", before.kinds)[-1]
    if ahead[:1] in ("y", "n") or behind[-1:] in ("y", "n"):  # the box is an option's
        return []
    # The line's first box, or else its last, shows the side: "(+) cough (-) fever", "cough (+) fever (-)".
    leads = re.match(r"(?:[^_+]*[:,;])?[_+]", behind + "_")
    trails = re.search(r"[_+][,;.|]?$", "_" + ahead) or ahead[:1] in (",", ";")
    if ahead[:1] in {*NOMINAL} and (leads or not trails):
        return [after.tokens[position] for position in listed(ahead)]
    skipped = len(before.kinds) - len(behind)
    return [before.tokens[skipped + position] for position in subject(behind)]


def lines_below(reader: Reader, language: Language, token: int) -> Iterator[Clause]:
    """Yield the items of the list that starts at a token, below a heading.

    It ends at an empty line, at another heading, and where the bullets or the indentation change.
    """
    style = None
    for _ in range(_MOST_ITEMS):
        if token >= len(reader.words):
            return
        while token + 1 < len(reader.words) and reader.kind(language, token) == "|":
            token += 1
        start = reader.passage.characters(token, token + 1)[0]
        above, newline, margin = reader.passage.text[max(start - 24, 0) : start].rpartition("\n")
        if not newline or any(map(str.isalpha, margin)):
            return
        margin = re.sub(r"\d+", "1", margin)
        if style is not None and (margin != style or above.rstrip(" \t\r").endswith(BREAK)):
            return
        style, line = margin, reader.ahead(language, token)
        is_plain = not margin.strip()
        if line.kinds.rstrip("|").endswith(":") or (is_plain and ":" in line.kinds):
            return
        if is_plain and (re.search(r"^\.|[x!]", line.kinds) or len(line.kinds) > _LONGEST_PLAIN_ITEM):
            if "," in line.kinds:
                yield line
            return
        yield line
        if not line.kinds or line.kinds[-1] not in ".|":
            return
        token = max(line.tokens[-1] + (line.kinds[-1] == "."), token + 1)
