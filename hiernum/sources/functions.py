"""Finding and calling a function of the user's."""

import re
import runpy
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.files import user_path
from hiernum.errors import HiernumError

_ADDRESS = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")


def find_function(address: str) -> Callable[..., Any] | None:
    """Import the function at `module:function` or `file.py:function`. Return None for any other form."""
    if not (match := _ADDRESS.fullmatch(address)):
        return None
    place, name = match.groups()
    file = user_path(place) if place.endswith(".py") else None
    # An installed command does not search the working folder. It goes last, so that it hides nothing.
    if (folder := str((file.parent if file else Path()).resolve())) not in sys.path:
        sys.path.append(folder)
    try:
        module = SimpleNamespace(**runpy.run_path(str(file))) if file else import_module(place)
    except Exception as error:
        raise HiernumError(f"Cannot import {place}: {_cause(error)}. Check the name and the code.") from error
    try:
        function = attrgetter(name)(module)
    except AttributeError:
        function = None
    if not callable(function):
        raise HiernumError(f"{place} has no function {name!r}. Check the name after the colon.")
    return function


def name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def call_each(
    function: Callable[..., Any], first: Iterable[Any], second: Iterable[Any]
) -> NDArray[np.float64]:
    """Call the function on each pair, and return its values, of shape (pairs,). None becomes NaN."""
    values = []
    for a, b in zip(first, second, strict=True):
        try:
            value = function(a, b)
            values.append(np.nan if value is None else float(value))
            if np.isinf(values[-1]):
                raise ValueError("the value is infinite")
        except Exception as error:
            raise HiernumError(
                f"{name_of(function)} failed on {a!r:.60} and {b!r:.60}: {_cause(error)}. "
                "It must take two arguments and return a number, or None for a pair that it does not cover."
            ) from error
    return np.array(values, np.float64)


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".rstrip(".: ")
