"""The package's version, and the check of a stored file's format version."""

from hiernum.errors import HiernumError

__version__ = "0.1.0"


def check_version(found: object, newest: int, what: object) -> None:
    """Refuse `what`, a stored file or folder, unless its format version is from 1 to `newest`."""
    if type(found) is not int or not 1 <= found <= newest:
        raise HiernumError(
            f"{what} has format version {found!r}, and this release of hiernum reads up to version {newest}. "
            "Upgrade hiernum."
        )
