"""Flat dictionaries such as MEDIC, whose lines are `ID|OTHER_ID||LABEL|SYNONYM|SYNONYM`."""

import re

from hiernum.errors import HiernumError
from hiernum.ontology.draft import Draft
from hiernum.tables.cells import filled
from hiernum.tables.delimited import table_lines

_LINE = re.compile(r"\s*+([^\s|]++(?:\|[^\s|]++)*+)\s*+\|\|(\s*+[^\s|].*)")


def is_dictionary(text: str) -> bool:
    """Tell whether the first lines have the form `ID||NAME`."""
    head = filled(table_lines(text[:4096]))[:3]
    return bool(head) and all(map(_LINE.match, head[:-1] or head))


def read_dictionary(text: str, origin: str) -> Draft:
    """Read a dictionary into a draft. An id that comes again gets more synonyms."""
    draft = Draft()
    for number, line in enumerate(table_lines(text), 1):
        if not line.strip():
            continue
        if not (found := _LINE.match(line)):
            raise HiernumError(
                f"{origin}, line {number}: expected ID||NAME|NAME as in the lines above, not {line[:60]!r}. "
                "Correct or delete the line."
            )
        first, *others = found[1].split("|")
        entry = draft.entries[first]
        entry.alternative_ids += others
        for name in filled(found[2].split("|")):
            (entry.synonyms if entry.labels else entry.labels).append((name.strip(), ""))
    return draft
