"""The one error that users meet."""


class HiernumError(Exception):
    """Something the user can fix. The message names the file or value, what was expected, and the fix."""
