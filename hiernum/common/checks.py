"""Validating users' arguments and settings.

Each `check_` function raises a `HiernumError` that names the first bad argument and what was expected. The
`is_` predicates are conditions for `check_settings`. They reject NumPy's integers, because settings are saved
as JSON.
"""

from collections.abc import Iterable, Mapping, MappingView, Sequence, Set
from difflib import get_close_matches
from math import inf, isfinite
from numbers import Integral

from hiernum.errors import HiernumError


def is_positive_int(value: object) -> bool:
    """Tell whether a value is an `int` of 1 or more. A bool is not."""
    return type(value) is int and value > 0


def is_non_negative(value: object, below: float = inf) -> bool:
    """Tell whether a value is a finite number with `0 <= value < below`."""
    return isinstance(value, int | float) and isfinite(value) and 0 <= value < below


def check_settings(settings: object, checks: Mapping[str, tuple[bool, str]]) -> None:
    """Refuse an invalid attribute of `settings`. `checks` maps its name to (is valid, what is expected)."""
    for name, (is_valid, expected) in checks.items():
        if not is_valid:
            raise _invalid(name, expected, getattr(settings, name))


def check_integers(**arguments: tuple[object, int]) -> None:
    """Refuse an argument, given as `name=(value, minimum)`, that is too small or is not an integer.

    NumPy's integers are accepted, and bools are not.
    """
    for name, (value, minimum) in arguments.items():
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < minimum:
            raise _invalid(name, f"a whole number, {minimum} or more", value)


def check_method(method: object, known: Sequence[str]) -> None:
    """Refuse a `method` argument that is not one of the known names."""
    if method not in known:
        raise HiernumError(f"The method {method!r} is not available here. Choose one of {', '.join(known)}.")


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


def _invalid(name: str, expected: str, value: object) -> HiernumError:
    return HiernumError(f"{name} must be {expected}, not {value!r}.")
