"""The limits, error messages and small helpers that the readers of all formats share."""

import os
from collections.abc import Mapping
from typing import Any

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError

# A table's columns by role, as the user gives them.
ColumnChoice = str | Mapping[str, Any] | None
FORMATS = "OWL, RDFS or SKOS in any syntax, OBO, a wordnet, a table of concepts or lines such as 'A > B > C'"
MAX_NESTING = 100
# A prefix or base is copied into every name, so a long one expands as an XML entity does.
MAX_IRI = 2_000


def too_deep(where: StrPath, limit: int = MAX_NESTING) -> HiernumError:
    return HiernumError(
        f"{where}: the nesting is deeper than the limit of {limit:,} levels. "
        "Give the inner parts names of their own."
    )


def checked_iri(iri: str, path: StrPath) -> str:
    """Return the IRI, or refuse one that is longer than `MAX_IRI`."""
    if len(iri) > MAX_IRI:
        raise HiernumError(
            f"{path}: the IRI {iri[:60]}... is longer than the limit of {MAX_IRI:,} characters. Shorten it."
        )
    return iri


def malformed(path: StrPath, line: int, syntax: str, problem: str) -> HiernumError:
    """Make the error for a fault of syntax, which names the file and the line."""
    return HiernumError(
        f"{path}, line {line}: not valid {syntax}: {problem}. "
        "Correct that line or, if the file is cut off, fetch it again."
    )


def refuse_columns(name: StrPath, columns: ColumnChoice) -> None:
    """Refuse a choice of columns, for an ontology that is not a table."""
    if columns:
        raise HiernumError(
            f"{name} is not a table, so it has no columns to choose. "
            "Leave --columns out (columns= in Python)."
        )


def is_file(path: StrPath) -> bool:
    """Tell whether this is a file. Unlike `Path.is_file`, do not raise for an impossible name."""
    return os.path.isfile(path)  # noqa: PTH113


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
