"""XML as a stream of small trees, within limits on entities and depth."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from hiernum.common.files import StrPath, decode
from hiernum.errors import HiernumError
from hiernum.ontology.readers.shared import MAX_NESTING, checked_iri, malformed, too_deep

XML = "{http://www.w3.org/XML/1998/namespace}"
# An RDF list can be written with two levels an item, so XML needs more room than MAX_NESTING.
MAX_DEPTH = 10_000
MAX_ENTITIES = 1_000
# What entities and attributes' defaults may add to a file: this many bytes, and this many times its size.
MAX_EXPANSION, MAX_EXPANSION_RATIO = 1 << 20, 10
_CHUNK = 1 << 16
_REFERENCE = re.compile(rb"&([^;&\s]++);")


class XmlFile:
    """An XML file that is parsed in batches. `root` is its root element's name, as "{namespace}name"."""

    def __init__(self, data: bytes, path: StrPath) -> None:
        self.path = path
        self.data = _as_utf8(data, path)
        self.root, self.root_attributes = self._read_prolog()

    def records(self, level: int = 1) -> Iterator[tuple[Element, list[Element]]]:
        """Yield (parent, children) in batches, for the elements `level` (1 or 2) below the root."""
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
            # Speed trick: expat rescans an unfinished token with each chunk, so chunks grow until one ends.
            step *= 2
            for parent in document if level == 1 else document.iterfind("*/*"):
                if batch := parent[:] if finished else parent[:-1]:
                    del parent[: len(batch)]
                    step = _CHUNK
                    yield parent, batch

    def line_of_record(self, number: int) -> int:
        """Find the line of the root's nth child, from 1, by parsing again. Elements keep no line."""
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
        """Check the DOCTYPE against the limits, and return the root's name and attributes."""
        parser = expat.ParserCreate("utf-8", "}")
        entities: dict[bytes, bytes] = {}
        defaults: Counter[str] = Counter()

        def refuse(problem: str) -> HiernumError:
            return HiernumError(
                f"{self.path}, line {parser.CurrentLineNumber}: {problem}. Save the file without its DOCTYPE."
            )

        def entity(name: str, _: bool, value: str | None, *__: object) -> None:
            if value is None:
                raise refuse(f"the external entity '{name}' is refused, as it would read another file")
            entities[name.encode()] = value.encode()
            if len(entities) > MAX_ENTITIES:
                raise refuse(f"there are more entities than the limit of {MAX_ENTITIES:,}")

        def attribute(element: str, name: str, _: str, default: str | None, __: bool) -> None:
            # A default is copied into every such element, so it multiplies as an entity does.
            defaults[element] += len(name) + len(default or "")
            if len(defaults) > MAX_NESTING:
                raise refuse(f"more elements than the limit of {MAX_NESTING} declare attributes")

        def check_expansion() -> None:
            limit = MAX_EXPANSION + MAX_EXPANSION_RATIO * len(self.data)
            added = _expansion(entities, self.data, limit) if entities else 0
            added += sum(size * self.data.count(f"<{name}".encode()) for name, size in defaults.items())
            if added > limit:
                raise refuse(f"its entities expand past the limit of {MAX_EXPANSION_RATIO} times its size")

        def start(name: str, attributes: dict[str, str]) -> None:
            raise StopIteration(("{" + name if "}" in name else name, attributes))

        parser.EntityDeclHandler, parser.AttlistDeclHandler = entity, attribute
        parser.EndDoctypeDeclHandler, parser.StartElementHandler = check_expansion, start
        parser.StartNamespaceDeclHandler = lambda _, iri: checked_iri(iri or "", self.path)
        try:
            parser.Parse(self.data, True)
        except expat.ExpatError as error:
            raise self._malformed(error.code, error.lineno) from error
        except StopIteration as stop:
            root = stop.value
        return root

    def _malformed(self, code: int, line: int) -> HiernumError:
        problem = expat.ErrorString(code)
        if "amplification" in problem:
            return HiernumError(f"{self.path}, line {line}: entities expand past the limit. Write them out.")
        return malformed(self.path, line, "XML", problem.replace("no element found", "it ends too early"))


def _expansion(entities: dict[bytes, bytes], data: bytes, limit: int) -> int:
    """Return the size of all entity references written out, or a number past `limit`.

    Entities may be declared in any order.
    """
    inner = {name: Counter(_REFERENCE.findall(value)) for name, value in entities.items()}
    size, uses = 0, Counter(_REFERENCE.findall(data))
    for _ in range(MAX_NESTING):
        level, uses = uses, Counter()
        for name in level.keys() & entities.keys():
            size += level[name] * len(entities[name])
            uses.update({other: level[name] * count for other, count in inner[name].items()})
        if size > limit or not uses:
            return size
    return limit + 1


def _as_utf8(data: bytes, path: StrPath) -> bytes:
    """Convert XML to UTF-8.

    A byte-order mark outranks the declared encoding, which editors leave as it was when they save anew.
    """
    if json.detect_encoding(data) != "utf-8":
        data = decode(data, path).encode()
    elif declared := re.match(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.:-]+)", data):
        name = declared[1].decode()
        try:
            name = "UTF-8" if codecs.lookup(name).name.startswith("utf") else name
            data = _recode(data, name)
        except (LookupError, UnicodeError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise HiernumError(
                f"{path}, line {line}: the text is not {name}, which it declares. Save the file as UTF-8."
            ) from error
    elif not data.isascii():
        data = decode(data, path).encode()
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
