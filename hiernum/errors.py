"""The one error that users meet."""

from importlib.util import find_spec


class HiernumError(Exception):
    """Something the user can fix. The message names the file or value, what was expected, and the fix."""


def require(extra: str, feature: str, *packages: str) -> None:
    """Refuse a feature whose extra is not installed."""
    if missing := " ".join(package for package in packages if not find_spec(package)):
        raise HiernumError(
            f"{feature} needs {missing}. "
            f'Install it with `pip install ".[{extra}]"` or `pip install {missing}`.'
        )
