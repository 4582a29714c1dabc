"""Rendering a list of blocks as an HTML page. The template escapes all their text."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from hiernum.common.files import StrPath
from hiernum.common.outputs import replacing
from hiernum.errors import HiernumError


class Heading(NamedTuple):
    text: str
    level: int = 2


class Paragraph(NamedTuple):
    text: str


class Picture(NamedTuple):
    """An embedded image. `address` is a data URL, and `description` is the alt text."""

    address: str
    description: str


class Fragment(NamedTuple):
    """A piece of a text. With a `colour` it is highlighted, and shows `tip` as a tooltip."""

    text: str
    colour: str | None = None
    tip: str = ""


class HighlightedText(NamedTuple):
    """A text with highlighted pieces."""

    spans: Sequence[Fragment]


class Grid(NamedTuple):
    """A table, each of whose cells is a text, a number or a `Fragment`."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = Heading | Paragraph | Picture | HighlightedText | Grid


def check_page(path: StrPath) -> None:
    """Refuse a file name that a report cannot be saved under, before any long work is done.

    Args:
        path: The report's path, which must end in .html or .htm.
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise HiernumError(
            f"A report is a web page, so it cannot be written as {path}. End the name in .html."
        )


def write_page(path: StrPath, title: str, blocks: Iterable[Block]) -> None:
    """Render the blocks, and write the page atomically."""
    from jinja2 import Environment, StrictUndefined

    check_page(path)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda value: type(value).__name__
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    with replacing(path) as scratch:
        scratch.write_text(template.render(title=title, blocks=blocks), encoding="utf-8", errors="replace")
