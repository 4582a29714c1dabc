"""Formatting tables and users' text for a terminal."""

from collections.abc import Iterable, Sequence

# A wider cell sticks out of its column, or one long cell would pad every line of the table.
MAX_COLUMN_WIDTH = 120


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Lay out rows in aligned columns, one line each, with nothing cut. Floats get three decimals."""
    from rich.cells import cell_len

    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [
        max((width for width in map(cell_len, column) if width <= MAX_COLUMN_WIDTH), default=0)
        for column in zip(*lines, strict=True)
    ]
    return "\n".join(
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )


def printable(text: str) -> str:
    """Replace line breaks, control codes and other unprintable characters with spaces."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _cell(value: object) -> str:
    return f"{value:z.3f}" if isinstance(value, float) else printable(str(value))
