"""Checking users' arguments and settings."""

from collections.abc import Iterable, MappingView, Sequence, Set
from difflib import get_close_matches
from math import isfinite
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


def is_count(value: object) -> bool:
    return type(value) is int and value > 0


def is_number(value: object, below: float = float("inf")) -> bool:
    return isinstance(value, int | float) and isfinite(value) and 0 <= value < below


def check_settings(settings: object, checks: dict[str, tuple[bool, str]]) -> None:
    """Refuse the first field whose check, a verdict and what was expected, failed."""
    for name, (passed, expected) in checks.items():
        if not passed:
            raise HiernumError(f"{name} must be {expected}, not {getattr(settings, name)!r}.")


def check_ordered(**arguments: object) -> None:
    """Refuse a set as any of these arguments, whose items are matched by position."""
    for name, value in arguments.items():
        # A mapping's keys and items are sets too, but they keep its order.
        if isinstance(value, Set) and not isinstance(value, MappingView):
            raise HiernumError(f"The order of {name} matters, and a set has none. Give a list.")


def check_keywords(call: str, given: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a keyword that a function with `**options` does not know, and suggest the nearest."""
    names = list(known)
    if unknown := sorted(set(given) - set(names)):
        guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(unknown[0], names, 1))
        raise HiernumError(f"{call} has no option {unknown[0]!r}.{guess} It has {', '.join(names)}.")
