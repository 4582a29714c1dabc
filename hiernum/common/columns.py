"""The two forms of `--columns` and `columns=`: the columns of pairs, and an ontology's columns by role."""

import re
from collections.abc import Mapping
from typing import Any

from hiernum.common.checks import check_ordered
from hiernum.errors import HiernumError

_ROLE = re.compile(r"\s*\w+\s*=")


def split_columns(given: Any) -> tuple[Any, Any]:
    """Return the columns of pairs and those of an ontology, each None if it is not given.

    An ontology's are `role=name,...` or a mapping. A list may hold both forms.

    >>> split_columns(["id=code", "a,b,score (1=low)", "label=term"])
    ('a,b,score (1=low)', 'id=code,label=term')
    >>> split_columns(["a", 2, {"label": "term"}])
    (['a', 2], {'label': 'term'})
    """
    check_ordered(columns=given)
    if given is None:
        return None, None
    values = [given] if isinstance(given, str | int | Mapping) else list(given)
    roles = [one for one in values if isinstance(one, Mapping) or (isinstance(one, str) and _ROLE.match(one))]
    plain = [one for one in values if one not in roles]
    if len(roles) > 1 and all(isinstance(one, str) for one in roles):
        roles = [",".join(map(str, roles))]
    if len(roles) > 1:
        raise HiernumError(f"Give an ontology's columns in one mapping, not as {roles!r}.")
    is_joined = len(plain) == 1 and isinstance(plain[0], str)
    return (plain[0] if is_joined else plain) or None, roles[0] if roles else None


def ontology_columns(given: Any) -> Any:
    """Return the ontology's columns for a call that reads no pairs. Refuse columns without a role."""
    plain, roles = split_columns(given)
    if plain is not None:
        raise HiernumError(
            f"Name an ontology's columns by their roles, as id=NAME,label=NAME,parent=NAME, not {plain!r}."
        )
    return roles
