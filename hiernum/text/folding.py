"""Folding the many ways to type a name or a token into one form."""

import unicodedata


def fold_name(text: str) -> str:
    """The form in which two names count as the same."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
