"""Names and literals, which OWL's functional and Manchester syntax write alike."""

import re

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.ontology.readers.rdf.triples import PREFIXES, Term, blank, literal, resolve
from hiernum.ontology.readers.shared import checked_iri, malformed, too_deep, unix_lines

SPACE = r"(?:\s++|\#[^\n]*+)*+"
IRI = r"<[^<>\n]*+>"
QUOTED = r'"[^"\\]*+(?:\\[\s\S][^"\\]*+)*+"'
_ESCAPE = re.compile(r"""\\(["'\\])""")


class Document:
    """The state of one file's parse. `position` is where an error would be reported."""

    syntax: str

    def __init__(self, text: str, path: StrPath, base: str) -> None:
        self.text, self.path, self.base = unix_lines(text), path, base
        self.position = 0
        self.prefixes = PREFIXES | {"": base + "#", "_": blank() + "-"}

    def declare(self, prefix: str, iri: str) -> None:
        self.prefixes[prefix] = checked_iri(iri, self.path)

    def iri(self, token: str) -> str:
        """Expand `<iri>`, `prefix:name` or a bare name to a full IRI."""
        if token[0] == "<":
            return resolve(token[1:-1], self.base)
        prefix, colon, local = token.partition(":")
        if not colon:
            return self.prefixes[""] + token
        if prefix not in self.prefixes:
            raise self.error(f"the prefix '{prefix[:60]}:' is not declared")
        return self.prefixes[prefix] + local.replace("\\", "")

    def literal(self, token: str) -> Term:
        """Parse a quoted text with its language or datatype."""
        end = token.rindex('"')
        text, suffix = token[1:end], token[end + 1 :].lstrip()
        if "\\" in text:
            text = _ESCAPE.sub(r"\1", text)
        if suffix.startswith("^^"):
            return literal(text, None, self.iri(suffix[2:].lstrip()))
        return text, suffix[1:].lower()

    def error(self, problem: str) -> HiernumError:
        return malformed(self.path, self.line(), self.syntax, problem)

    def too_deep(self) -> HiernumError:
        return too_deep(f"{self.path}, line {self.line()}")

    def line(self) -> int:
        return self.text.count("\n", 0, self.position) + 1
