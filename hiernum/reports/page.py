"""An HTML page from a list of blocks. The template escapes all their text."""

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
    """`address` is a data URL, and `description` is for those who cannot see it."""

    address: str
    description: str


class Span(NamedTuple):
    """A piece of a text. With a `colour` it is marked, and shows its `tip` under the pointer."""

    text: str
    colour: str | None = None
    tip: str = ""


class Passage(NamedTuple):
    spans: Sequence[Span]


class Grid(NamedTuple):
    """A cell is a text, a number or a `Span`."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = Heading | Paragraph | Picture | Passage | Grid


def check_page(path: StrPath) -> None:
    """Refuse a name that `write_page` would refuse, so that a command can do so before its work."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise HiernumError(
            f"A report is a web page, so it cannot be written as {path}. End the name in .html."
        )


def write_page(path: StrPath, title: str, blocks: Iterable[Block]) -> None:
    from jinja2 import Environment, StrictUndefined

    check_page(path)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda value: type(value).__name__
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    with replacing(path) as scratch:
        scratch.write_text(template.render(title=title, blocks=blocks), encoding="utf-8", errors="replace")
