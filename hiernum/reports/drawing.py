"""Shared plotting helpers: the style, labels, and saving a figure to a file or a page."""

import logging
import re
import textwrap
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hiernum.common.files import StrPath
from hiernum.common.outputs import replacing
from hiernum.common.terminal import printable
from hiernum.errors import HiernumError
from hiernum.reports.page import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The colour-blind-safe Okabe-Ito palette, with a purple and a brown instead of its pale yellow.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#6a3d9a", "#8c6d31")
GREY = "#8c959f"

_FORMATS = (".png", ".svg", ".pdf")
_DPI, _MAX_PIXELS = 150, 30_000_000  # a larger picture gets a lower resolution
_NO_GLYPH = "Glyph .* missing|Matplotlib currently does not support"
_STYLE: dict[Any, Any] = {
    # Users' text stays text, and "$5 to $10" is no formula.
    "text.parse_math": False,
    # Leave text to the browser, which has fonts for every script. The fixed salt makes files reproducible.
    "svg.fonttype": "none",
    "svg.hashsalt": "hiernum",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.bbox": "tight",
}

logger = logging.getLogger(__name__)


@contextmanager
def new_figure(width: float, height: float, layout: str | None = "constrained") -> Iterator["Figure"]:
    """Yield a figure of this size in inches, to draw and save within the block. pyplot is not used."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # matplotlib warns once per missing glyph, which is harmless in SVG. `save_picture` warns otherwise.
        warnings.filterwarnings("ignore", _NO_GLYPH)
        yield Figure((width, height), layout=layout)  # type: ignore[arg-type]


def panels(figure: "Figure", count: int, columns: int) -> list["Axes"]:
    """Add `count` subplots to a figure, in a grid with this many columns."""
    return [figure.add_subplot(-(-count // columns), columns, place + 1) for place in range(count)]


def label(text: str, width: int, lines: int = 1) -> str:
    """Wrap and shorten users' text to at most `lines` lines of `width` characters.

    >>> label("Abnormality of the nervous system", 20)
    'Abnormality of the…'
    """
    wrapped = textwrap.wrap(printable(text[: 2 * width * lines]), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1].rstrip() + "…"]
    return "\n".join(wrapped)


def as_picture(figure: "Figure", description: str) -> Picture:
    """Turn a figure into a page block, as an embedded SVG with `description` for its alt text."""
    return Picture(f"data:image/svg+xml;base64,{b64encode(_svg(figure)).decode()}", description)


def check_picture(path: StrPath) -> None:
    """Refuse a file name that a picture cannot be saved under, before any long work is done.

    Args:
        path: The picture's path, which must end in .png, .svg or .pdf.
    """
    if Path(path).suffix.lower() not in _FORMATS:
        raise HiernumError(
            f"Cannot write a picture as {path}. End the name with one of {', '.join(_FORMATS)}."
        )


def save_picture(figure: "Figure", path: StrPath) -> None:
    """Save a figure atomically, in the format that the path's suffix names."""
    check_picture(path)
    with replacing(path) as scratch:
        if (kind := Path(path).suffix.lower()[1:]) == "svg":
            scratch.write_bytes(_svg(figure))
            return
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", _NO_GLYPH)
            dpi = min(_DPI, (_MAX_PIXELS / figure.get_size_inches().prod()) ** 0.5)
            figure.savefig(scratch, format=kind, dpi=dpi)
    if any(re.match(_NO_GLYPH, str(warning.message)) for warning in caught):
        logger.warning("The font lacks some letters of the labels in %s. Write it as .svg to see them.", path)


def _svg(figure: "Figure") -> bytes:
    stream = BytesIO()
    figure.savefig(stream, format="svg", dpi=_DPI, metadata={"Date": None})
    return stream.getvalue()
