"""Writing matches as SSSOM, as Turtle or as a plain table."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from string import punctuation
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from hiernum.common.files import StrPath, ending
from hiernum.common.outputs import writing_bytes
from hiernum.common.versions import __version__
from hiernum.errors import HiernumError
from hiernum.ontology.numbered_export import check_table_or_turtle, is_turtle, node_of
from hiernum.ontology.readers.rdf.triples import OBO, OWL, SKOS, TYPE, XSD
from hiernum.tables.writing import write_table

PREDICATES = {"skos:exactMatch": SKOS + "exactMatch", "owl:sameAs": OWL + "sameAs"}
HEADER = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence"),
)
_SSSOM, _SEMAPV = "https://w3id.org/sssom/", "https://w3id.org/semapv/vocab/"
_BUILT_IN = {"owl": OWL, "skos": SKOS, "semapv": _SEMAPV, "sssom": _SSSOM}
# Not usable as prefixes: YAML reads most of these as booleans or null, and SSSOM predefines rdf and rdfs.
_RESERVED = {"yes", "no", "on", "off", "true", "false", "null", "rdf", "rdfs"}
_SIGNATURE = b"# Aligned by hiernum.\n"
_NAMESPACE = re.compile(rf"{re.escape(OBO)}[A-Za-z]\w*_(?=[A-Z]?\d+$)|.*?/resource/(?=.)|.*[#/:](?=.)")
_NO_IRI = re.compile(r'[\x00-\x20"<>\\^`{|}\[\]\x7f]|%(?![\dA-Fa-f]{2})')


@dataclass(frozen=True, slots=True)
class Correspondence:
    """One match between two entities.

    Attributes:
        left: The left entity's id.
        right: The right entity's id.
        score: The estimated probability that both stand for the same thing; 1 for a seed.
        left_label: The left entity's label, or "".
        right_label: The right entity's label, or "".
        is_seed: Whether the match was given as a seed.
    """

    left: str
    right: str
    score: float
    left_label: str
    right_label: str
    is_seed: bool


def check_target(path: StrPath, predicate: str | None) -> None:
    """Refuse what `write_matches` would refuse, so that a command can do so before its work."""
    if predicate not in (None, *PREDICATES):
        raise HiernumError(f"There is no predicate {predicate!r}. Choose {' or '.join(PREDICATES)}.")
    check_table_or_turtle(path, _SIGNATURE, "other RDF")


def write_matches(path: StrPath, matches: Sequence[Correspondence], predicate: str) -> None:
    """Write matches in the format that the path's ending names. `predicate` is a key of `PREDICATES`."""
    check_target(path, predicate)
    if is_turtle(path):
        body = serialize(
            _triples(matches, PREDICATES[predicate]), format=RdfFormat.TURTLE, prefixes=_BUILT_IN
        )
        with writing_bytes(path) as stream:
            stream.write(_SIGNATURE + (body or b""))
        return
    ids = {identifier: identifier for match in matches for identifier in (match.left, match.right)}
    comments = []
    if ending(path) == ".tsv":
        prefixes, ids = _curies(sorted(ids))
        digest = sha256(
            repr(sorted(prefixes.items()) + [(m.left, m.right) for m in matches]).encode()
        ).hexdigest()
        comments = [
            "curie_map:",
            *(
                f"  {prefix}: {json.dumps(start, ensure_ascii=False)}"
                for prefix, start in sorted(prefixes.items())
            ),
            f"mapping_set_id: {_SSSOM}mappings/{digest[:32]}",
            f"license: {_SSSOM}license/unspecified",
            "mapping_tool: hiernum",
            f'mapping_tool_version: "{__version__}"',
        ]
    rows = [
        (
            ids[m.left],
            m.left_label,
            predicate,
            ids[m.right],
            m.right_label,
            f"semapv:{_justification(m)}",
            m.score,
        )
        for m in matches
    ]
    write_table(path, HEADER, rows, comments=comments)


def _justification(match: Correspondence) -> str:
    return "UnspecifiedMatching" if match.is_seed else "CompositeMatching"


def _node(identifier: str) -> NamedNode:
    """Return an id's IRI, with forbidden characters such as quotes escaped as DBpedia escapes them."""
    return node_of(
        _NO_IRI.sub(lambda sign: quote(sign[0]), identifier) if "://" in identifier else identifier
    )


def _curies(ids: list[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the namespace of each prefix, and each id's CURIE, in ASCII as SSSOM's tools require.

    >>> list(_curies([f"http://a.org/{n}/x" for n in range(50_000)])[1].values())[-1]
    'a50000:x'
    """
    prefixes, curies = dict(_BUILT_IN), {}
    known = {start: prefix for prefix, start in prefixes.items()}
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for identifier in ids:
        iri = _node(identifier).value
        start = found[0] if (found := _NAMESPACE.match(iri)) else iri
        if start not in known:
            stem = _prefix_for(start)
            free = (name for n in numbers[stem] if (name := f"{stem}{n}" if n > 1 else stem) not in prefixes)
            prefix = next(free)
            prefixes[prefix], known[start] = start, prefix
        curies[identifier] = f"{known[start]}:{quote(iri[len(start) :], safe=punctuation)}"
    return prefixes, curies


def _prefix_for(namespace: str) -> str:
    """Make up a short prefix for a namespace.

    >>> [_prefix_for(start) for start in (OBO + "HP_", "http://ru.dbpedia.org/resource/", "http://no.org/")]
    ['HP', 'ru.dbpedia', 'ns']
    """
    if namespace.startswith(OBO) and namespace.endswith("_"):
        stem = namespace[len(OBO) : -1]
    else:
        telling = re.sub(r"^\w+:|www\.|\.(?:org|com|net|owl|rdf|ttl)\b|/resource/", " ", namespace)
        stem = ".".join(re.findall(r"[A-Za-z][A-Za-z\d]*", telling)[-2:])
    return stem if stem[:1].isalpha() and stem.lower() not in _RESERVED else "ns"


def _triples(matches: Sequence[Correspondence], predicate: str) -> Iterator[Triple]:
    """Yield each link, and an axiom about it that carries the confidence, as in SSSOM's own RDF."""
    for place, match in enumerate(matches):
        link = _node(match.left), NamedNode(predicate), _node(match.right)
        yield Triple(*link)
        annotations: dict[str, NamedNode | Literal] = {TYPE: NamedNode(OWL + "Axiom")}
        annotations.update(
            zip((OWL + "annotated" + part for part in ("Source", "Property", "Target")), link, strict=True)
        )
        annotations[_SSSOM + "mapping_justification"] = NamedNode(_SEMAPV + _justification(match))
        annotations[_SSSOM + "confidence"] = Literal(str(match.score), datatype=NamedNode(XSD + "double"))
        yield from (
            Triple(BlankNode(f"m{place}"), NamedNode(key), value) for key, value in annotations.items()
        )
