"""Finding an import among the user's files. Nothing is ever fetched."""

import gzip
import re
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from hiernum.files import read_bytes
from hiernum.ontology.readers.formats import ENDINGS
from hiernum.ontology.readers.graph import is_file, relative
from hiernum.ontology.readers.xmlfile import XML, XmlFile

_HEAD = 1 << 16
# How each syntax gives the ontology's own IRI, or that of its version.
_OWN_IRI = re.compile(
    rb"""(?:Ontology\s+rdf:about|versionIRI\s+rdf:resource|ontologyIRI|versionIRI|xml:base)\s*=\s*["']([^"']+)"""
    rb"|(?:Ontology\s*[(:]|owl:versionIRI)\s*<([^<>]+)>(?:\s*<([^<>]+)>)?"
    rb"|<([^<>]+)>\s+(?:a|rdf:type|<[^<>]*#type>)\s+(?:owl:Ontology|<[^<>]*owl#Ontology>)"
)


def bare(iri: str) -> str:
    """Authors are loose about the scheme and the last character of an ontology's IRI."""
    return re.sub("^https:", "http:", iri).rstrip("#/")


class Folder:
    """The place of an importing file."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def find(self, iri: str, importer: Path) -> Path | None:
        """By the catalog, then by a file that has this IRI, then by the IRI's last segments as a path."""
        for target in self._catalog.get(bare(iri), ()):
            if file := _file(self.path / target):
                return file
        for start, target in self._rewrites:
            if iri.startswith(start) and (file := _file(self.path / target / iri.removeprefix(start))):
                return file
        segments = [
            part for part in re.split(r"[/\\]", unquote(re.split("[?#]", iri)[0])) if part.strip(".")
        ][-8:]
        tails = [self.path.joinpath(*segments[start:]) for start in range(len(segments))]
        candidates = [self._declared.get(bare(iri)), *map(_file, tails)]
        candidates += (_file(Path(f"{tail}.{ending}")) for tail in tails[-1:] for ending in ENDINGS)
        return next((file for file in candidates if file and not file.samefile(importer)), None)

    @cached_property
    def _entries(self) -> list[dict[str, str]]:
        """The entries of Protégé's catalog, each with the folder that its group's xml:base gives."""
        file = _file(self.path / "catalog-v001.xml") or _file(self.path / "catalog.xml")
        if not file:
            return []
        groups = [group for _, batch in XmlFile(read_bytes(file), file).records() for group in batch]
        return [
            {"in": group.get(XML + "base", ""), **entry.attrib} for group in groups for entry in group.iter()
        ]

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
        return [
            (entry[key], local_path(entry["in"]) / local_path(entry[value]))
            for entry in self._entries
            if key in entry and value in entry
        ]

    @cached_property
    def _declared(self) -> dict[str, Path]:
        """The files here, by the IRIs that they give themselves near their start."""
        found: dict[str, Path] = {}
        for file in sorted(self.path.glob("*.*")):
            if file.name.lower().removesuffix(".gz").rpartition(".")[2] in ENDINGS and is_file(file):
                opener = gzip.open if file.suffix == ".gz" else open
                with suppress(OSError, EOFError, zlib.error), opener(file, "rb") as stream:
                    for iris in _OWN_IRI.findall(stream.read(_HEAD)):
                        for iri in filter(None, iris):
                            found.setdefault(bare(iri.decode(errors="replace")), file)
        return found


def local_path(reference: str) -> Path:
    return Path(unquote(re.sub(r"^file:(//(localhost)?(?=/))?(/(?=[A-Za-z]:))?", "", reference)))


def find_relative(iri: str, folder: Path) -> Path | None:
    """An import that names a path: one that was relative to the opened file's `folder`, or a file: IRI."""
    reference = relative(iri)
    if reference.startswith("file:") or ":" not in reference:
        return _file(folder / local_path(reference.partition("#")[0]))
    return None


def _file(path: Path) -> Path | None:
    return next((Path(name) for name in (path, f"{path}.gz") if is_file(name)), None)
