"""The reader of JSON-LD. Contexts come from files beside the ontology, never from the network."""

import json
import re
from functools import cache
from typing import Any

from pyoxigraph import RdfFormat

from hiernum.common.files import StrPath, read_bytes, user_path
from hiernum.errors import HiernumError
from hiernum.ontology.readers.jsonfile import load_json
from hiernum.ontology.readers.rdf.parsers import add_parsed, problem
from hiernum.ontology.readers.rdf.triples import Graph
from hiernum.ontology.readers.shared import MAX_NESTING, is_file, too_deep

MAX_CONTEXTS = 64 << 20


def read_jsonld(document: Any, path: StrPath, base: str, graph: Graph) -> None:
    """Put saved contexts in the place of their addresses, and add the document's triples to `graph`."""
    saved = cache(lambda address: _saved_context(address, path))
    copied = 0
    for node in _with_contexts(document, path):
        contexts, node["@context"] = _listed(node["@context"]), []
        for context in contexts:
            parts, size = saved(context) if isinstance(context, str) else ([context], 0)
            node["@context"] += parts
            if (copied := copied + size) > MAX_CONTEXTS:
                raise HiernumError(
                    f"{path} repeats saved contexts past the limit of {MAX_CONTEXTS >> 20} MiB. "
                    "Give the context once, beside '@graph'."
                )
    try:
        add_parsed(json.dumps(document).encode(), RdfFormat.JSON_LD, path, base, graph)
    except SyntaxError as error:
        raise HiernumError(f"{path} is not valid JSON-LD: {problem(error)}. Correct it.") from error


def _with_contexts(document: Any, path: StrPath) -> list[dict[str, Any]]:
    """Return the objects that have a context. Refuse nesting that would overflow pyoxigraph's stack."""
    level, found = [document], []
    for _ in range(MAX_NESTING):
        found += [node for node in level if isinstance(node, dict) and "@context" in node]
        inner = (node.values() if isinstance(node, dict) else node for node in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
    contexts = (context for node in found for context in _listed(node["@context"]))
    if level or any(_has_long_chain(context) for context in contexts if isinstance(context, dict)):
        raise too_deep(path)
    return found


def _has_long_chain(context: dict[str, Any]) -> bool:
    """Tell whether terms are defined through other terms to more than the depth allowed."""
    uses = {}
    for term, definition in context.items():
        values = definition.values() if isinstance(definition, dict) else [definition]
        names = [name for name in (term, *values) if isinstance(name, str)]
        used = {part for name in names for part in (name, name.partition(":")[0]) if part[:1] != "@"}
        uses[term] = [other for other in used if other in context and other != term]
    terms = set(context)
    for _ in range(MAX_NESTING):
        terms = set().union(*map(uses.__getitem__, terms))
    return bool(terms)


def _saved_context(address: str, path: StrPath) -> tuple[list[Any], int]:
    """Read a context from the file beside the ontology that is named as its address ends.

    Return the context's parts and the file's size.
    """
    name = re.split(r"[/\\:]", address.rstrip("/#"))[-1]
    own = user_path(path)
    for file in own.parent / name, own.parent / f"{name}.jsonld":
        if is_file(file) and not file.samefile(own):
            saved = load_json(data := read_bytes(file), file)
            if isinstance(saved, dict) and "@context" in saved:
                _with_contexts(saved, file)
                return _listed(saved["@context"]), len(data)
    raise HiernumError(
        f"{path} needs the JSON-LD context {address}, and hiernum fetches nothing from the network. "
        f"Save that context beside it as '{name}'."
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
