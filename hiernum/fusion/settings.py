"""Checking the settings that several methods share."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from hiernum.errors import HiernumError


def check_whole(**settings: tuple[Any, int]) -> None:
    """Each setting is its value and the least that it may be."""
    for name, (value, least) in settings.items():
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
            raise HiernumError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def check_method(method: Any, known: Sequence[str]) -> None:
    if method not in known:
        raise HiernumError(f"The method {method!r} does not serve here. Choose one of {', '.join(known)}.")
