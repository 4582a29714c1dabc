"""Reading an ontology of any format into a `Draft`.

How a file becomes a draft:

1. `read` queues the file, and then each import that `imports.py` finds on the disk.
2. `detect.read_file` tells each file's format from its content, and calls that format's entry point.
3. The syntaxes of RDF and OWL (`rdf/`, `owl/`) and OBO Graphs (`obographs.py`) add triples to one shared
   `Graph`. `owl/reasoning.py` may add inferred ones, and `rdf/interpretation.py` turns them all into a draft.
4. The other formats (`obo.py`, `wordnet.py`, `tabular/`) return a draft themselves.
5. The drafts are merged. `ontology/build.py` then applies the rules that are the same for every format.

To add a format:

1. Write a module with one entry point, `read_<format>`, that returns a `Draft` or adds triples to the graph.
   Record what the file says, in any order, and leave repeats, cycles and languages to `build.py`. Report a
   fault with `shared.malformed`. `tabular/dictionary.py` shows in a few lines how to fill a draft.
2. In `detect.py`, add a pattern to `_SYNTAXES`, a case to `read_file`, and its ending to `OWN_ENDINGS`. A
   format in XML or JSON gets a branch in `_read_xml` or `_read_json` instead of the pattern and case. Of
   these two, only `_read_xml` can return a draft; a JSON reader adds triples, as `obographs.py` does.
3. Name it in `shared.FORMATS` and docs/ontologies.md, and test it in tests/readers, whose `samples` hold one
   ontology in several syntaxes.
"""

import logging
import os
from collections import defaultdict
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hiernum.common.files import StrPath, user_path
from hiernum.errors import HiernumError
from hiernum.ontology.draft import Draft, Entry
from hiernum.ontology.readers.detect import read_file
from hiernum.ontology.readers.imports import Folder, bare
from hiernum.ontology.readers.rdf.interpretation import interpret
from hiernum.ontology.readers.rdf.triples import FOLDER, OWL, Graph, Term, instances, relative, resolve
from hiernum.ontology.readers.shared import ColumnChoice, refuse_columns

__all__ = ["read", "read_with_triples"]

logger = logging.getLogger(__name__)


def read(source: Any, *, reason: bool = False, columns: ColumnChoice = None) -> Draft:
    """Read an ontology with its imports. The draft's `imports` are those that were not found.

    Args:
        source: A file or folder, an `rdflib.Graph` or an owlready2 ontology.
        reason: Add what a reasoner infers.
        columns: A table's columns, as in `Ontology.load`.
    """
    return read_with_triples(source, reason=reason, columns=columns)[0]


def read_with_triples(
    source: Any, *, reason: bool = False, columns: ColumnChoice = None
) -> tuple[Draft, Graph]:
    """Return the draft and the triples that it was made from. A format such as OBO has no triples.

    Args:
        source, reason, columns: As in `read`.
    """
    graph: Graph = defaultdict(list)
    if isinstance(source, str | os.PathLike):
        name, base = str(source), _base(Path(source).name)
        drafts, missing = _read_with_imports(source, base, graph, columns)
    else:
        from hiernum.ontology.readers.rdf.in_memory import read_in_memory

        name, base = "The ontology", _base("ontology")
        refuse_columns(name, columns)
        read_in_memory(source, base, graph)
        drafts, missing = [], [_text(iri) for _, iri in graph[OWL + "imports"]]
    loaded = _ontologies(graph) if missing else set()
    missing = sorted({relative(iri) for iri in missing if bare(iri) not in loaded})
    if missing:
        logger.warning(
            "%s is read without these imports, which were not found and are never fetched: %s. "
            "To include them, put their files beside it or list them in catalog-v001.xml.",
            *(name, ", ".join(missing)),
        )
    if reason:
        from hiernum.ontology.readers.owl.reasoning import classify

        if drafts and not any(graph.values()):
            raise HiernumError(
                f"Reasoning needs OWL, and {name} is not. "
                "Leave --reason out (reason= in Python), or give an OWL file."
            )
        classify(graph, name)
    draft = interpret(graph, base) if any(graph.values()) or not drafts else drafts.pop(0)
    for other in drafts:
        _merge(draft, other)
    draft.imports = missing
    return draft, graph


def _read_with_imports(
    source: StrPath, base: str, graph: Graph, columns: ColumnChoice
) -> tuple[list[Draft], list[str]]:
    """Add all files' triples to `graph`. Return the other formats' drafts, and the imports not found."""
    if "://" in str(source):
        raise HiernumError(
            f"{source} is an address, and hiernum fetches nothing. Download it and give the file."
        )
    folder_at = cache(Folder)
    home = user_path(source).parent
    drafts, missing = [], []
    queue, seen = [(source, base)], {os.path.realpath(user_path(source))}
    for path, own_base in queue:
        before = len(graph[OWL + "imports"])
        if draft := read_file(path, own_base, graph, imported=path is not source, columns=columns):
            drafts.append(draft)
        imports = draft.imports if draft else [iri for _, iri in graph[OWL + "imports"][before:]]
        importer = user_path(path)
        for stated in dict.fromkeys(_text(iri) for iri in imports):
            iri = resolve(stated, own_base)
            file = folder_at(home).find(relative(iri), importer)
            if not (file := file or folder_at(importer.parent).find(relative(iri), importer)):
                missing.append(iri)
            elif (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                queue.append((file, _base(_path_from(home, file))))
    return drafts, missing


def _path_from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return file.absolute().as_posix().lstrip("/")


def _text(term: Term) -> str:
    """Return an import's IRI, which may be written as a string literal."""
    return term if isinstance(term, str) else term[0]


def _base(relative_path: str) -> str:
    """Return the base IRI of a file, which does not depend on where its folder lies."""
    return resolve("./" + quote(os.fsencode(relative_path.removesuffix(".gz"))), FOLDER)


def _ontologies(graph: Graph) -> set[str]:
    """Return the IRIs of the ontologies in the graph and of their versions."""
    versions = (iri for _, iri in graph[OWL + "versionIRI"] if isinstance(iri, str))
    return set(map(bare, (*instances(graph, OWL + "Ontology"), *versions)))


def _merge(draft: Draft, other: Draft) -> None:
    """Add the statements of `other` to `draft`."""
    names = [field.name for field in fields(Entry)]
    for identifier, entry in other.entries.items():
        own = draft.entries.setdefault(identifier, entry)
        for name in names if own is not entry else ():
            a, b = getattr(own, name), getattr(entry, name)
            setattr(own, name, a + b if isinstance(a, list) else a or b)
