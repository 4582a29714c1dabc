"""The one error that users meet, and the checks of arguments that every package shares."""

import re
from collections.abc import Iterable, MappingView, Set
from difflib import get_close_matches
from importlib.util import find_spec

# C0 and C1 codes but for tab and newline, the overrides of writing direction, and lone surrogates.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class HiernumError(Exception):
    """Something the user can fix. The message names the file or value, what was expected, and the fix."""

    def __str__(self) -> str:
        return escape_controls(Exception.__str__(self))


def escape_controls(text: str) -> str:
    """Replace each code that a terminal would obey with its JSON escape, which keeps JSON's meaning too."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def require(extra: str, feature: str, *packages: str) -> None:
    """Refuse a feature whose extra is not installed."""
    if missing := " ".join(package for package in packages if not find_spec(package)):
        raise HiernumError(
            f"{feature} needs {missing}. "
            f'Install it with `pip install ".[{extra}]"` or `pip install {missing}`.'
        )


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


def well_formed(text: str) -> str:
    """Replace each lone surrogate, such as half an emoji, with U+FFFD, so that the text can be encoded."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
