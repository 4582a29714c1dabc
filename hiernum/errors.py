"""The package's exception, and helpers that make text safe to print."""

import re
from importlib.util import find_spec

# C0 and C1 control codes other than tab and newline, bidirectional overrides, and lone surrogates.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class HiernumError(Exception):
    """An error that the user can fix. Its message names the file or value, what was expected, and the fix."""

    def __str__(self) -> str:
        return escape_controls(Exception.__str__(self))


def escape_controls(text: str) -> str:
    """Replace terminal control codes with their JSON escapes, so that JSON text keeps its meaning."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def require(extra: str, feature: str, *packages: str) -> None:
    """Refuse a feature whose extra is not installed."""
    if missing := " ".join(package for package in packages if not find_spec(package)):
        raise HiernumError(
            f"{feature} needs {missing}. "
            f'Install it with `pip install ".[{extra}]"` or `pip install {missing}`.'
        )


def well_formed(text: str) -> str:
    """Replace each lone surrogate, such as half an emoji, with U+FFFD, so that the text can be encoded."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
