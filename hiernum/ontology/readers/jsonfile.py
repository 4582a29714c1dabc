"""Parsing JSON for the readers of JSON-LD and OBO Graphs, with errors that name the line."""

import json
import re
from typing import Any

from hiernum.common.files import StrPath, broken_character, decode
from hiernum.ontology.readers.shared import malformed, too_deep

# An escaped backslash, a whole surrogate pair, or (captured) half of one.
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]|(ud[89a-f]..))", re.IGNORECASE)


def load_json(data: bytes, path: StrPath) -> Any:
    """Parse a JSON file. Refuse half a surrogate pair, and nesting that is too deep."""
    text = decode(data, path)
    for escape in _ESCAPE.finditer(text) if "\\ud" in text or "\\uD" in text else ():
        if escape[1]:
            line = text.count("\n", 0, escape.start()) + 1
            raise broken_character(f"{path}, line {line}", escape[0])
    try:
        return json.loads(text, strict=False, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise malformed(path, error.lineno, "JSON", error.msg.removesuffix(" at").lower()) from error
    except RecursionError as error:
        raise too_deep(path) from error


def _integer(digits: str) -> int | str:
    # Python refuses to convert thousands of digits.
    return int(digits) if len(digits) < 100 else digits
