"""Checking the texts that a user passes to an `Encoder`."""

from collections.abc import Iterable, Mapping

from hiernum.common.checks import check_ordered
from hiernum.errors import HiernumError

Texts = str | Iterable[str]


def as_list(texts: Texts) -> list[str]:
    """Return one string or many as a list, and refuse anything else."""
    check_ordered(texts=texts)
    # Iterating a mapping or a data frame would give its keys or headers, which are strings too.
    if not isinstance(texts, Iterable) or isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise HiernumError(f"Expected a string or a list of strings, not a {type(texts).__name__}.")
    listed = [texts] if isinstance(texts, str) else list(texts)
    for place, text in enumerate(listed):
        if not isinstance(text, str):
            raise HiernumError(f"Text {place} is {text!r:.60}, not a string. Give '' for a missing text.")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise HiernumError(
                f"Text {place} has a broken character at offset {error.start}. Decode it again as UTF-8."
            ) from error
    return listed


def pair_up(first: list[str], second: list[str], is_lone: tuple[bool, bool]) -> tuple[list[str], list[str]]:
    """Repeat a side that was given as a lone string, and refuse lists of different lengths."""
    if is_lone[0]:
        first = first * len(second)
    elif is_lone[1]:
        second = second * len(first)
    if len(first) != len(second):
        raise HiernumError(
            f"score pairs texts off, but got {len(first)} and {len(second)}. For all pairs: score_matrix."
        )
    return first, second
