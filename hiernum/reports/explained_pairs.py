"""Two texts with their concepts highlighted, for a terminal and as a page. A match shares a colour."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import TYPE_CHECKING

from hiernum.common.files import StrPath
from hiernum.common.terminal import printable
from hiernum.reports.drawing import COLOURS, GREY
from hiernum.reports.page import Block, Grid, Heading, Paragraph, Passage, Span, write_page

if TYPE_CHECKING:
    from hiernum.encoding import Explanation, Phrase

# A side, 0 or 1, a concept, and whether it is negated.
Key = tuple[int, str, bool]


def format_explanation(
    first: str, second: str, explanation: "Explanation", *, colour: bool | None = None
) -> str:
    """The texts with [brackets] round each mention, and the explanation's tables.

    By default mentions are also coloured if standard output is a terminal and NO_COLOR is not set.
    """
    from rich.color import ColorSystem
    from rich.style import Style

    if colour is None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def shown(span: Span) -> str:
        if not span.colour:
            return printable(span.text)
        style = Style(color=span.colour, bold=True) if colour else Style()
        return style.render(f"[{printable(span.text)}]", color_system=ColorSystem.EIGHT_BIT)

    left, right = ("".join(map(shown, spans)) for spans in _marked(first, second, explanation))
    return f"first:   {left}\nsecond:  {right}\n\n{explanation}"


def write_explanation_report(path: StrPath, explained: Iterable[tuple[str, str, "Explanation"]]) -> None:
    """One section for each two texts and their explanation."""
    write_page(path, "Why these scores", [block for one in explained for block in _blocks(*one)])


def _blocks(first: str, second: str, explanation: "Explanation") -> Iterator[Block]:
    yield Heading(f"Score {explanation.score:z.3f}")
    yield from map(Passage, _marked(first, second, explanation))
    colours = _colours(explanation)
    rows = [
        (
            *(
                Span(str(one), colours.get(_key(side, one), GREY), one.concept)
                for side, one in enumerate((m.first, m.second))
            ),
            m.relation,
            m.similarity,
            m.ancestor_label or "(only the top)",
        )
        for m in explanation.matches
    ]
    if rows:
        yield Grid(("first", "second", "relation", "similarity", "common ancestor"), rows)
    else:
        yield Paragraph(explanation.why_no_matches)
    parts = [
        (part, "-" if explanation.similarities[part] is None else explanation.similarities[part], share)
        for part, share in explanation.shares.items()
    ]
    yield Grid(("part", "similarity", "share of the score"), parts)


def _key(side: int, phrase: "Phrase") -> Key:
    return side, phrase.concept, phrase.negated


def _colours(explanation: "Explanation") -> dict[Key, str]:
    """The closest matches take the colours. A concept whose best match is spoken for shares its colour."""
    colours: dict[Key, str] = {}
    fresh = cycle(COLOURS)
    akin = [match for match in explanation.matches if match.relation != "unrelated"]
    for match in sorted(akin, key=lambda match: -match.similarity):
        keys = _key(0, match.first), _key(1, match.second)
        colour = colours.get(keys[0]) or colours.get(keys[1]) or next(fresh)
        for key in keys:
            colours.setdefault(key, colour)
    return colours


def _marked(first: str, second: str, explanation: "Explanation") -> Iterator[list[Span]]:
    """Each text in pieces. Mentions that overlap, as in "renal and hepatic cysts", make one piece."""
    colours = _colours(explanation)
    for side, (text, phrases) in enumerate(((first, explanation.first), (second, explanation.second))):
        runs: list[list[Phrase]] = []
        for phrase in sorted(phrases, key=lambda phrase: phrase.start):
            if not runs or phrase.start >= max(one.end for one in runs[-1]):
                runs.append([])
            runs[-1].append(phrase)
        spans, done = [], 0
        for run in runs:
            start, end = run[0].start, max(one.end for one in run)
            tip = "; ".join(f"{'not ' * one.negated}{one.label} ({one.concept})" for one in run)
            spans += [
                Span(text[done:start]),
                Span(text[start:end], colours.get(_key(side, run[0]), GREY), tip),
            ]
            done = end
        yield [*spans, Span(text[done:])]
