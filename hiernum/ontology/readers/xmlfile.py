"""XML as a stream of small trees, within limits on entities and depth."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from hiernum.errors import HiernumError
from hiernum.files import StrPath, decode
from hiernum.ontology.readers.graph import RDF, malformed, too_deep

XML = "{http://www.w3.org/XML/1998/namespace}"
# An RDF list can be written with two levels an item, so XML needs more room than MAX_NESTING.
MAX_DEPTH = 10_000
MAX_ENTITIES = 1_000
MAX_EXPANSION = 1 << 20
_CHUNK = 1 << 16
# An entity up to this length abbreviates a namespace, and may be used any number of times.
_ABBREVIATION = 256


class XmlFile:
    """`root` is the name of the root element, as "{namespace}name"; `names_itself`, whether that has rdf:about."""

    def __init__(self, data: bytes, path: StrPath) -> None:
        self.path = path
        self.data = _as_utf8(data, path)
        self.root, attributes = self._read_prolog()
        self.names_itself = RDF + "}about" in attributes

    def records(self, level: int = 1) -> Iterator[tuple[Element, list[Element]]]:
        """The elements at this level (1 or 2) below the root, in batches, each with its parent."""
        builder = TreeBuilder()
        # The builder hands over the root only at the end, but a parent of ours sees it at once.
        document = builder.start("document", {})
        parser = XMLParser(target=builder, encoding="utf-8")
        position, step = 0, _CHUNK
        while position < len(self.data):
            try:
                parser.feed(self.data[position : position + step])
                position += step
                if finished := position >= len(self.data):
                    parser.close()
            except ParseError as error:
                raise self._malformed(error.code, error.position[0]) from error
            self._check_depth(document)
            # expat scans an unfinished token again with each chunk, so chunks grow while nothing ends.
            step *= 2
            for parent in document if level == 1 else document.iterfind("*/*"):
                if batch := parent[:] if finished else parent[:-1]:
                    del parent[: len(batch)]
                    step = _CHUNK
                    yield parent, batch

    def line_of_record(self, number: int) -> int:
        """Where the root's child of this number, from 1, starts. Elements do not keep their lines."""
        parser = expat.ParserCreate("utf-8")
        depth, lines = 0, []

        def start(*_: object) -> None:
            nonlocal depth
            depth += 1
            if depth == 2:
                lines.append(parser.CurrentLineNumber)
                if len(lines) == number:
                    raise StopIteration

        def end(_: str) -> None:
            nonlocal depth
            depth -= 1

        parser.StartElementHandler, parser.EndElementHandler = start, end
        with suppress(StopIteration):
            parser.Parse(self.data, True)
        return lines[-1]

    def _check_depth(self, element: Element) -> None:
        for _ in range(MAX_DEPTH + 1):
            if not len(element):
                return
            element = element[-1]
        raise too_deep(self.path, MAX_DEPTH)

    def _read_prolog(self) -> tuple[str, dict[str, str]]:
        parser = expat.ParserCreate("utf-8", "}")
        sizes: dict[str, int] = {}
        defaults: list[int] = []

        def refuse(problem: str) -> HiernumError:
            return HiernumError(
                f"{self.path}, line {parser.CurrentLineNumber}: {problem}. "
                "Save the file without entities, as Protégé does."
            )

        def entity(name: str, _: bool, value: str | None, *__: object) -> None:
            if value is None:
                raise refuse(f"the external entity '{name}' is refused, as it would read another file")
            sizes[name] = len(value) + sum(sizes.get(inner, 0) for inner in re.findall("&([^;&]+);", value))
            if sizes[name] > MAX_EXPANSION:
                raise refuse(f"the entity '{name}' expands past the limit of {MAX_EXPANSION >> 20} MiB")
            if len(sizes) > MAX_ENTITIES:
                raise refuse(f"there are more entities than the limit of {MAX_ENTITIES:,}")

        def attribute(_: str, name: str, __: str, default: str | None, ___: bool) -> None:
            # A default is copied into every element, so it multiplies as an entity does.
            defaults.append(len(default or ""))
            if len(defaults) > MAX_ENTITIES or sum(defaults) > 4 * _ABBREVIATION:
                raise refuse(f"the attributes' defaults, up to '{name}', expand past the limit of 1 KiB")

        def start(name: str, attributes: dict[str, str]) -> None:
            raise StopIteration(("{" + name if "}" in name else name, attributes))

        parser.EntityDeclHandler, parser.AttlistDeclHandler, parser.StartElementHandler = (
            entity,
            attribute,
            start,
        )
        try:
            parser.Parse(self.data, True)
        except expat.ExpatError as error:
            raise self._malformed(error.code, error.lineno) from error
        except StopIteration as stop:
            root = stop.value
        if long := {name.encode(): size for name, size in sizes.items() if size > _ABBREVIATION}:
            uses = Counter(re.findall(rb"&([^;&\s]+);", self.data))
            if sum(size * uses[name] for name, size in long.items()) > MAX_EXPANSION + len(self.data):
                raise refuse(
                    f"long entities expand past the limit of the file's size plus {MAX_EXPANSION >> 20} MiB"
                )
        return root

    def _malformed(self, code: int, line: int) -> HiernumError:
        decode(self.data, self.path)  # A wrong encoding has a better message than expat's "invalid token".
        problem = expat.ErrorString(code)
        if "amplification" in problem:
            return HiernumError(f"{self.path}, line {line}: entities expand past the limit. Write them out.")
        return malformed(self.path, line, "XML", problem.replace("no element found", "it ends too early"))


def _as_utf8(data: bytes, path: StrPath) -> bytes:
    """A byte-order mark outranks the declaration, which editors leave as it was when they save anew."""
    if json.detect_encoding(data) != "utf-8":
        data = decode(data, path).encode()
    elif declared := re.match(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.:-]+)", data):
        name = declared[1].decode()
        try:
            if not codecs.lookup(name).name.startswith("utf"):
                data = _recode(data, name)
        except (LookupError, UnicodeError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise HiernumError(
                f"{path}, line {line}: cannot read the declared encoding, {name}. Save the file as UTF-8."
            ) from error
    # XML forbids anything before the declaration. Moving the blank lines after it keeps the line numbers.
    if late := re.match(rb"(\s+)(<\?xml[^>]*>)", data):
        data = late[2] + late[1] + data[late.end() :]
    return data


def _recode(data: bytes, encoding: str) -> bytes:
    # Text in another encoding is next to never valid UTF-8, so such a file was saved anew as UTF-8.
    with suppress(UnicodeDecodeError):
        if not data.isascii():
            data.decode()
            return data
    return data.decode(encoding).encode()
