"""What all pictures share: their style, their labels, and getting them into a file or a page."""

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

# Okabe and Ito's, which colour-blind readers can tell apart, with a purple and a brown for their pale yellow.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#6a3d9a", "#8c6d31")
GREY = "#8c959f"

_FORMATS = (".png", ".svg", ".pdf")
_DPI, _MAX_PIXELS = 150, 30_000_000  # a larger picture gets a lower resolution
_NO_GLYPH = "Glyph .* missing|Matplotlib currently does not support"
_STYLE: dict[Any, Any] = {
    # Users' text stays text, and "$5 to $10" is no formula.
    "text.parse_math": False,
    # The browser sets the text, with its fonts for every script. Equal pictures get equal bytes.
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
    """A figure of this many inches, to be drawn and saved within the block. It leaves pyplot alone."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # One for each letter, and none matters in SVG. `save_picture` speaks up where they do.
        warnings.filterwarnings("ignore", _NO_GLYPH)
        yield Figure((width, height), layout=layout)  # type: ignore[arg-type]


def panels(figure: "Figure", count: int, columns: int) -> list["Axes"]:
    return [figure.add_subplot(-(-count // columns), columns, place + 1) for place in range(count)]


def label(text: str, width: int, lines: int = 1) -> str:
    """Users' text in at most this many lines of this many characters.

    >>> label("Abnormality of the nervous system", 20)
    'Abnormality of the…'
    """
    wrapped = textwrap.wrap(printable(text[: 2 * width * lines]), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1].rstrip() + "…"]
    return "\n".join(wrapped)


def as_picture(figure: "Figure", description: str) -> Picture:
    return Picture(f"data:image/svg+xml;base64,{b64encode(_svg(figure)).decode()}", description)


def check_picture(path: StrPath) -> None:
    """Refuse a name that `save_picture` would refuse, so that a command can do so before its work."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise HiernumError(
            f"Cannot write a picture as {path}. End the name with one of {', '.join(_FORMATS)}."
        )


def save_picture(figure: "Figure", path: StrPath) -> None:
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
