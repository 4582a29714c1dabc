"""Telling a file's format from its content, and handing it to that format's reader."""

import json
import os
import re

from hiernum.common.files import StrPath, decode, ending, read_bytes, user_path
from hiernum.errors import HiernumError
from hiernum.ontology.draft import Draft
from hiernum.ontology.readers.rdf.triples import OWL, Graph
from hiernum.ontology.readers.shared import FORMATS, ColumnChoice, refuse_columns

OWN_ENDINGS = ("owl", "rdf", "ttl", "obo", "owx", "ofn", "omn", "nt", "nq", "trig", "rdfs", "n3", "jsonld")
ENDINGS = (*OWN_ENDINGS, "xml", "json")

_HEAD = 1 << 16
_NOT_ONTOLOGIES = {
    rb"%PDF": "a PDF document. Look for the ontology's own file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image. Look for the ontology's own file",
    rb"\{\\rtf": "an RTF document. Save it as plain text",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar[\0 ]": (
        "an archive of a kind that is not read. Unpack it"
    ),
    rb"SQLite format 3": "an SQLite database. Export the ontology from it",
    rb"version https://git-lfs": "a Git LFS pointer. Run 'git lfs pull'",
}
_WORKBOOK = re.compile(rb"xl/workbook|application/vnd\.oasis\.opendocument\.spreadsheet")
_LEADING_COMMENTS = re.compile(r"\A(?:[\s\ufeff]++|[#!][^\r\n]*+)*+")
# Tried in order, after any blank lines and comments.
_SYNTAXES = {
    "HTML": r"(?i:(?:<\?xml[^>]*>\s*)?(?:<!--(?s:.*?)-->\s*)*+"
    r"<(?:!doctype\s+html|(?:html|head|body)(?:\s|>(?! <\w+:))))",
    # A tag without attributes could be an IRI in Turtle.
    "XML": r"<[?!]|<([\w.:-]+)>(?s:.*)</\1>|(?:<[\w.:-]+>\s*)*+<[\w.:-]+\s+[\w.:-]+\s*=",
    "JSON": r"\{|\[\s*(?:\{|\]\s*\Z)",
    "functional": r"(?:Prefix|Ontology)\s*+\(\s*+(?:[^\s(),;:]*+\s*+:|[<)#]|\w++\s*+\(|\Z)",
    "Manchester": r"Prefix:|Ontology:|(?:Class|Individual|(?:Object|Data|Annotation)Property):\s",
    "Turtle": r"@prefix|@base|(?i:prefix\s+\S*:\s*<|base\s*<|version\s+[\"'])|_:|<\w+:"
    r"|<[^<>\n]*>\s*(?:<|a\s|\w*:)|[\w-]*:\S*\s+(?:a|rdfs?:\w+)\s+[\w-]*:\w",
    "OBO": r"format-version:|(?s:.*?)(?:\A|[\r\n])[ \t]*+\[(?i:Term|Typedef|Instance)\][ \t]*+[!\r\n]",
    "WordNet": r"1 This software and database|\d{8} \d\d [nvasr] ",
}
_LATE_START = re.compile(
    r"(?m)^[ \t{]*+(?:@prefix\s|PREFIX \w*:|Prefix[(:]|Ontology\(|"
    r'<\?xml|<rdf:RDF|"(?:@context|@graph|graphs)"\s*:)'
)
_JSON_LINES = re.compile(rb"[^\n{]*+\{[^\n]*\}[ \t\r]*+\n\s*+\{")


def read_file(
    path: StrPath, base: str, graph: Graph, *, imported: bool = False, columns: ColumnChoice = None
) -> Draft | None:
    """Add the file's triples to `graph`, or return a draft if its format is not made of triples.

    `base` is the IRI that relative ones resolve against. An `imported` file is never read as a table.
    """
    # Speed trick: each reader is imported only when it is needed, to keep short commands quick.
    if os.path.isdir(user_path(path)):  # noqa: PTH112 (it takes impossible names too)
        refuse_columns(path, columns)
        return _read_folder(path)
    data = read_bytes(path)
    syntax = "table" if columns and ending(path)[1:] in ("csv", "tsv") else _syntax(data, path)
    if syntax not in ("table", "JSON"):
        refuse_columns(path, columns)
    match syntax:
        case "XML":
            return _read_xml(data, path, base, graph)
        case "JSON" if _read_json(data, path, base, graph):
            refuse_columns(path, columns)
        case "Turtle":
            from hiernum.ontology.readers.rdf.parsers import read_turtle

            read_turtle(decode(data, path).encode(), path, base, graph)
        case "functional":
            from hiernum.ontology.readers.owl.functional import read_functional

            read_functional(decode(data, path), path, base, graph)
        case "Manchester":
            from hiernum.ontology.readers.owl.manchester import read_manchester

            read_manchester(decode(data, path), path, base, graph)
        case "OBO":
            from hiernum.ontology.readers.obo import read_obo

            return read_obo(decode(data, path), path)
        case "HTML":
            raise HiernumError(
                f"{path} is an HTML page, not an ontology. Download the raw file, not the page that shows it."
            )
        case "WordNet":
            raise HiernumError(f"{path} is one file of a WordNet database. Give the folder that holds it.")
        case _ if imported:  # Nearly any text would pass for a list of concepts.
            raise HiernumError(f"{path} is imported, but is not OWL, RDF or OBO. Correct the import.")
        case _:
            from hiernum.ontology.readers.tabular.concept_table import read_table

            return read_table(path, columns, data)
    return None


def _syntax(data: bytes, path: StrPath) -> str:
    """Return a key of `_SYNTAXES` or "table", from the file's start. Refuse what can be no ontology."""
    for mark, kind in _NOT_ONTOLOGIES.items():
        if re.match(mark, data):
            raise HiernumError(f"{path} is {kind}.")
    if data.startswith(b"PK\3\4") and not _WORKBOOK.search(data):
        raise HiernumError(f"{path} is a zip archive or a word processor's document. Unpack or export it.")
    if data.startswith((b"PK\3\4", b"PAR1", b"\xd0\xcf\x11\xe0")):
        return "table"
    size, start = _HEAD, ""
    # Comments, such as a licence, can be of any length.
    while len(start) < _HEAD // 2 and size < 4 * len(data) + 4 * _HEAD:
        head = data[:size].decode(json.detect_encoding(data), "replace")
        start = _LEADING_COMMENTS.sub("", head)
        size *= 4
    if not head.strip():
        raise HiernumError(f"{path} is empty, so it has no concepts. Expected {FORMATS}.")
    for syntax, pattern in _SYNTAXES.items():
        if re.match(pattern, start):
            return syntax
    if "\0" in head:
        raise HiernumError(f"{path} holds binary data and no concepts. Expected {FORMATS}.")
    line = head.count("\n", 0, len(head) - len(start)) + 1
    found = f"{path}, line {line}: found {repr(start.splitlines()[0][:60]) if start else 'only comments'}"
    # A table may be misnamed, but neither an error message saved as x.owl nor an ontology below a title
    # must pass for a list of concepts.
    if _LATE_START.search(start):
        raise HiernumError(f"{found} before the ontology starts. Remove what is no part of it.")
    rows = sum(bool(re.search(r"[,;\t|>]", row)) for row in head[:_HEAD].splitlines())
    if rows < 2 and ending(path)[1:] in ENDINGS:
        raise HiernumError(f"{found} and no concepts. Expected {FORMATS}.")
    return "table"


def _read_folder(path: StrPath) -> Draft:
    from hiernum.ontology.readers.wordnet import database_files, read_database

    folder = user_path(path)
    if files := database_files(folder):
        return read_database(files)
    inside = sorted(file.name for file in folder.glob("*") if ending(file)[1:] in (*OWN_ENDINGS, "xml"))
    fix = f"Give one of its files, such as {inside[0]}." if inside else "Give an ontology's file."
    raise HiernumError(f"{path} is a folder, but neither a WordNet database nor a saved model. {fix}")


def _read_xml(data: bytes, path: StrPath, base: str, graph: Graph) -> Draft | None:
    """Choose among WN-LMF, OWL/XML and RDF/XML by the root element, and read the file."""
    from hiernum.ontology.readers.rdf.rdfxml import is_single_node, read_rdfxml
    from hiernum.ontology.readers.xmlfile import XmlFile

    file = XmlFile(data, path)
    if file.root == "LexicalResource":
        from hiernum.ontology.readers.wordnet import read_lmf

        return read_lmf(file)
    if file.root in (f"{{{OWL}}}Ontology", "Ontology") and not is_single_node(file):
        from hiernum.ontology.readers.owl.owlxml import read_owlxml

        read_owlxml(file, base, graph)
    elif file.root.endswith("}RDF") or is_single_node(file):
        read_rdfxml(file, base, graph)
    else:
        raise HiernumError(
            f"{path} is XML with the root <{file.root.rpartition('}')[2]}>, which is no ontology. "
            "Expected RDF/XML, OWL/XML or WN-LMF: export it as one of those."
        )
    return None


def _read_json(data: bytes, path: StrPath, base: str, graph: Graph) -> bool:
    """Read JSON-LD or OBO Graphs into `graph` and return True. Return False for the records of a table."""
    from hiernum.ontology.readers.jsonfile import load_json
    from hiernum.ontology.readers.obographs import read_obographs
    from hiernum.ontology.readers.rdf.jsonld import read_jsonld

    if _JSON_LINES.match(data):
        return False
    document = load_json(data, path)
    first = document[0] if isinstance(document, list) and document else document
    keys = first.keys() if isinstance(first, dict) else set()
    if first is document and keys & {"graphs", "nodes"}:
        read_obographs(document, path, graph)
    elif keys & {"@context", "@graph", "@id", "@type"}:
        read_jsonld(document, path, base, graph)
    elif first is not document or "id" in keys:
        return False
    else:
        raise HiernumError(
            f"{path} is JSON with no concepts. Expected JSON-LD, OBO Graphs JSON or the records of a table."
        )
    return True
