"""Finding an import among the user's files.

Nothing is fetched, and an ontology cannot reach a file outside its own folder. Only a catalog can.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from hiernum.common.files import ending, peek_bytes, read_bytes
from hiernum.ontology.readers.detect import ENDINGS, OWN_ENDINGS
from hiernum.ontology.readers.shared import is_file
from hiernum.ontology.readers.xmlfile import XML, XmlFile

_HEAD = 1 << 16
# How each syntax gives the ontology's own IRI, or that of its version.
_OWN_IRI = re.compile(
    rb"""(?:Ontology\s+rdf:about|versionIRI\s+rdf:resource|ontologyIRI|versionIRI|xml:base)\s*=\s*["']([^"']+)"""
    rb"|(?:Ontology\s*[(:]|owl:versionIRI|@base)\s*<([^<>]+)>(?:\s*<([^<>]+)>)?"
    rb"|<([^<>]+)>\s+(?:a|rdf:type|<[^<>]*#type>)\s+(?:owl:Ontology|<[^<>]*owl#Ontology>)"
)


def bare(iri: str) -> str:
    """Normalise an ontology's IRI, as authors are loose about https and a final `#` or `/`."""
    return re.sub("^https:", "http:", iri).rstrip("#/")


class Folder:
    """A folder in which imports are looked for, with its catalog if it has one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def find(self, reference: str, importer: Path) -> Path | None:
        """Return the file, other than `importer`, that an IRI or a path from this folder names."""
        files = (Path(name) for path in self._places(reference, importer) for name in (path, f"{path}.gz"))
        return next((file for file in files if is_file(file) and not file.samefile(importer)), None)

    def _places(self, reference: str, importer: Path) -> Iterator[Path]:
        """Yield paths to try: by catalog, as a path, by the files' own IRIs, by last segments, by stem."""
        for target in self._catalog.get(bare(reference), ()):
            # The second serves a catalog with absolute paths that was made on another machine.
            yield from (self.path / target, self.path / target.name)
        for start, target in self._rewrites:
            if reference.startswith(start):
                yield from _within(self.path / target, reference.removeprefix(start))
        yield from _within(self.path, reference.partition("#")[0])
        yield from self._declared.get(bare(reference), ())
        segments = re.split(r"[/\\]", re.split("[?#]", reference)[0].rstrip("/"))[-8:]
        for first in range(len(segments)):
            yield from _within(self.path, "/".join(segments[first:]))
        stem = _stem(segments[-1])
        # A file with the importer's name is the importer in another syntax.
        for other in OWN_ENDINGS if stem != _stem(importer.name) else ():
            yield from _within(self.path, f"{stem}.{other}")

    @cached_property
    def _catalog(self) -> dict[str, list[Path]]:
        targets: dict[str, list[Path]] = {}
        for name, target in self._pairs("name", "uri"):
            # Protégé marks the files that share one IRI.
            targets.setdefault(bare(name.removeprefix("duplicate:")), []).append(target)
        return targets

    @cached_property
    def _rewrites(self) -> list[tuple[str, Path]]:
        return self._pairs("uriStartString", "rewritePrefix")

    def _pairs(self, key: str, value: str) -> list[tuple[str, Path]]:
        """Return (IRI, path) for each entry of Protégé's catalog that has these two attributes."""
        file = next(filter(is_file, (self.path / "catalog-v001.xml", self.path / "catalog.xml")), None)
        batches = XmlFile(read_bytes(file), file).records() if file else ()
        return [
            (entry.attrib[key], _path(group.get(XML + "base", "")) / _path(entry.attrib[value]))
            for _, batch in batches
            for group in batch
            for entry in group.iter()
            if key in entry.attrib and value in entry.attrib
        ]

    @cached_property
    def _declared(self) -> dict[str, list[Path]]:
        """The files here, by the IRIs that they give themselves near their start."""
        found: dict[str, list[Path]] = {}
        for file in sorted(self.path.glob("*.*")):
            if ending(file)[1:] in ENDINGS and is_file(file):
                for iris in _OWN_IRI.findall(peek_bytes(file, _HEAD) or b""):
                    for iri in filter(None, iris):
                        found.setdefault(bare(iri.decode(errors="replace")), []).append(file)
        return found


def _path(reference: str) -> Path:
    text = unquote(re.sub(r"^file:(//localhost(?=/))?", "", reference)).replace("\\", "/")
    # To Windows, two slashes would begin the name of another machine.
    return Path(re.sub(r"^/+(?=[A-Za-z]:|/)", "", text))


def _within(folder: Path, reference: str) -> Iterator[Path]:
    """Yield the path that a reference names, unless it leads out of the folder."""
    path = Path(os.path.normpath(folder.absolute() / _path(reference)))
    with suppress(ValueError):
        if (inner := path.relative_to(os.path.normpath(folder.absolute()))).parts:
            yield folder / inner


def _stem(name: str) -> str:
    name = name.removesuffix(".gz")
    return name.rpartition(".")[0] if ending(name)[1:] in ENDINGS else name
