"""Showing two texts with their mentions highlighted, in a terminal or a page. Matches share a colour."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import TYPE_CHECKING

from hiernum.common.files import StrPath
from hiernum.common.terminal import printable
from hiernum.reports.drawing import COLOURS, GREY
from hiernum.reports.page import Block, Fragment, Grid, Heading, HighlightedText, Paragraph, write_page

if TYPE_CHECKING:
    from hiernum.encoding import Explanation, Phrase

# Identifies a mention: its text (0 or 1), its concept's id, and whether it is negated.
Key = tuple[int, str, bool]


def format_explanation(
    first: str, second: str, explanation: "Explanation", *, colour: bool | None = None
) -> str:
    """Return both texts with [brackets] around each mention, followed by the explanation's tables.

    Args:
        first: The first text.
        second: The second text.
        explanation: The result of `Encoder.explain(first, second)`.
        colour: Whether to colour the mentions. By default they are coloured if standard output is a terminal
            and NO_COLOR is not set.
    """
    from rich.color import ColorSystem
    from rich.style import Style

    if colour is None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def shown(fragment: Fragment) -> str:
        if not fragment.colour:
            return printable(fragment.text)
        style = Style(color=fragment.colour, bold=True) if colour else Style()
        return style.render(f"[{printable(fragment.text)}]", color_system=ColorSystem.EIGHT_BIT)

    left, right = ("".join(map(shown, fragments)) for fragments in _marked(first, second, explanation))
    return f"first:   {left}\nsecond:  {right}\n\n{explanation}"


def write_explanation_report(path: StrPath, explained: Iterable[tuple[str, str, "Explanation"]]) -> None:
    """Write a page with one section for each explained pair of texts.

    Args:
        path: The page to write, ending in .html or .htm.
        explained: Triples of two texts and the result of `Encoder.explain` for them.
    """
    write_page(path, "Why these scores", [block for one in explained for block in _blocks(*one)])


def _blocks(first: str, second: str, explanation: "Explanation") -> Iterator[Block]:
    yield Heading(f"Score {explanation.score:z.3f}")
    yield from map(HighlightedText, _marked(first, second, explanation))
    colours = _colours(explanation)
    rows = [
        (
            *(
                Fragment(str(one), colours.get(_key(side, one), GREY), one.concept)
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
    """Assign a colour to each match, closest first. A mention matched to a coloured one takes its colour."""
    colours: dict[Key, str] = {}
    palette = cycle(COLOURS)
    related = [match for match in explanation.matches if match.relation != "unrelated"]
    for match in sorted(related, key=lambda match: -match.similarity):
        keys = _key(0, match.first), _key(1, match.second)
        colour = colours.get(keys[0]) or colours.get(keys[1]) or next(palette)
        for key in keys:
            colours.setdefault(key, colour)
    return colours


def _marked(first: str, second: str, explanation: "Explanation") -> Iterator[list[Fragment]]:
    """Split each text into plain and highlighted fragments.

    Mentions that overlap, as in "renal and hepatic cysts", form one fragment.
    """
    colours = _colours(explanation)
    for side, (text, phrases) in enumerate(((first, explanation.first), (second, explanation.second))):
        runs: list[list[Phrase]] = []
        for phrase in sorted(phrases, key=lambda phrase: phrase.start):
            if not runs or phrase.start >= max(one.end for one in runs[-1]):
                runs.append([])
            runs[-1].append(phrase)
        fragments, done = [], 0
        for run in runs:
            start, end = run[0].start, max(one.end for one in run)
            tip = "; ".join(
                f"{'not ' * one.negated}{one.label} ({', '.join([one.concept, *one.remarks])})" for one in run
            )
            fragments += [
                Fragment(text[done:start]),
                Fragment(text[start:end], colours.get(_key(side, run[0]), GREY), tip),
            ]
            done = end
        yield [*fragments, Fragment(text[done:])]
