"""Turning whatever a user gives into a `Source`. Each kind's libraries are imported only when it is met."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hiernum.common.checks import check_ordered
from hiernum.common.columns import split_columns
from hiernum.common.files import StrPath, ending, user_path, using_encoding, using_header
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.ontology.contents import find_snapshot
from hiernum.ontology.readers.detect import ENDINGS
from hiernum.sources.concepts import ConceptSource
from hiernum.sources.distances import as_distance
from hiernum.sources.functions import find_function, name_of
from hiernum.sources.protocol import Source, VectorSource
from hiernum.sources.restoring import load_fusion
from hiernum.sources.saving import holds_fusion
from hiernum.sources.scores import FunctionSource, TableSource, read_similarities, without_tags
from hiernum.sources.words import WordSource
from hiernum.tables import Pairs
from hiernum.vectors import Vectors, holds_vectors, read_vectors

_KINDS = ("vectors", "scores", "ontology", "glosses")
_MODEL_TYPES = {"Encoder", "SentenceTransformer", "CrossEncoder"}
_MODEL_FILES = ("config.json", "modules.json")
_HUB_ID = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")
_FILE_ENDING = re.compile(r"\.[a-z]{2,7}", re.IGNORECASE)
_EXPECTED = (
    "word vectors, a model's folder or Hugging Face id, an ontology, a table of object, object and score, "
    "a fused source's folder, or a function (module:function)"
)


class _Columns(NamedTuple):
    """The columns that the user named, for a table of scores (`pairs`) and for an ontology (`roles`)."""

    pairs: Any
    roles: Any
    with_pairs: bool

    def read_scores(self, table: Any) -> Pairs:
        if self.with_pairs and self.pairs:
            with suppress(HiernumError):
                return read_similarities(table, required=True)
        return read_similarities(table, self.pairs, required=True)

    def read_ontology(self, path: str) -> Ontology:
        return Ontology.load(path, columns=self.roles if may_be_table(path) else None)


def as_source(
    source: Any,
    *,
    distance: Any = None,
    case_sensitive: bool = False,
    columns: Any = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Source:
    """Load or wrap one source.

    Args:
        source: A path, a Hugging Face id or `module:function`; or a `Source`, an `Encoder`, a
            sentence-transformers model, an `Ontology`, word vectors (a mapping or gensim's), scored pairs in
            any form that `read_pairs` takes, or a function of two texts. A file's kind is told from its
            content, unless `vectors:`, `scores:` or `ontology:` stands before its path.
            `glosses:ONTOLOGY` and `glosses:ONTOLOGY+VECTORS` give an ontology's word vectors.
        distance: For a source with vectors: "cosine", "euclidean", "manhattan", "chebyshev", or a function
            of two vectors.
        case_sensitive: Whether word vectors and tables tell "Apple" from "apple".
        columns: A table's columns, where they cannot be told: "A,B,SCORE" for scored pairs, and
            "id=NAME,label=NAME,parent=NAME" or such a mapping for an ontology.
        header: Whether a table's first row is a header, where its names do not show that.
        encoding: The encoding of files that are not UTF-8.

    >>> source = as_source({"cat": [1, 0], "dog": [3, 4]})
    >>> source.score(["Cat", "cat"], ["dog", "yak"]).tolist()
    [0.6, nan]
    """
    with using_encoding(encoding), using_header(header):
        return as_sources([source], distance=distance, case_sensitive=case_sensitive, columns=columns)[0]


def as_sources(
    sources: Any,
    *,
    distance: Any = None,
    case_sensitive: bool = False,
    columns: Any = None,
    with_pairs: bool = False,
) -> list[Source]:
    """Load one or several sources, and give them distinct names.

    Args:
        sources: Anything that `as_source` takes, or a list of such.
        distance: As for `as_source`, or a list. A source with vectors is returned once for each distance.
        case_sensitive: Whether word vectors and tables tell "Apple" from "apple".
        columns: A table's columns, as for `as_source`.
        with_pairs: Whether A,B,SCORE in `columns` is meant for another table, such as a benchmark. A table of
            scores then uses it only if its own columns cannot be told.
    """
    choice = _Columns(*split_columns(columns), with_pairs)
    distances = [as_distance(one) for one in several([] if distance is None else distance)]
    given = several(sources)
    if not given:
        raise HiernumError(f"Give at least one source: {_EXPECTED}.")
    loaded = [
        _load(one, name, case_sensitive, choice) for one, name in zip(given, short_names(given), strict=True)
    ]
    if distances and not any(isinstance(source, VectorSource) for source in loaded):
        raise HiernumError(f"A distance applies to vectors, and {loaded[0].name} has none. Leave it out.")
    found: list[Source] = []
    for source in loaded:
        found += (
            map(source.measured_by, distances) if distances and isinstance(source, VectorSource) else [source]
        )
    names = numbered([source.name for source in found])
    return [one if one.name == name else one.named(name) for one, name in zip(found, names, strict=True)]


def several(value: Any) -> list[Any]:
    """Return a list as it is, and wrap anything else in one. A list of a table's rows counts as one item."""
    if isinstance(value, Set) and value and all(map(_is_row, value)):
        return [sorted(value, key=repr)]
    check_ordered(**{"sources, benchmarks and distances": value})
    if not isinstance(value, list | tuple):
        return [value]
    return [value] if value and all(map(_is_row, value)) else list(value)


def _is_row(value: Any) -> bool:
    cells = list(value.values()) if isinstance(value, dict) else value
    return isinstance(cells, list | tuple) and any(isinstance(cell, str) for cell in cells)


def short_names(given: Sequence[Any]) -> list[str | None]:
    """Name each path or id by as few of its last parts as tell it from the others. An object gets None."""
    paths = {str(one): _parts(str(one)) for one in given if isinstance(one, str | os.PathLike)}
    names = {}
    for path, parts in paths.items():
        others = set(paths.values()) - {parts}
        unique = (n for n in range(1, len(parts)) if all(other[-n:] != parts[-n:] for other in others))
        names[path] = Path(*parts[-next(unique, len(parts)) :]).as_posix()
    return [names[str(one)] if isinstance(one, str | os.PathLike) else None for one in given]


def _parts(address: str) -> tuple[str, ...]:
    """Split a path into its parts. A prefix such as `vectors:` moves to the file's name."""
    kind, _, rest = address.partition(":")
    if kind == "glosses" and "+" in rest:
        return (f"{kind}:" + "+".join(Path(part).name for part in rest.split("+")),)
    if kind in _KINDS:
        return *Path(rest).parent.parts, f"{kind}:{Path(rest).name}"
    return Path(address).parts or (".",)


def numbered(names: Sequence[str]) -> list[str]:
    """Make names distinct by numbering the repeats.

    >>> numbered(["a", "b", "a"])
    ['a', 'b', 'a #2']
    """
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return result


def _load(source: Any, name: str | None, case_sensitive: bool, columns: _Columns) -> Source:
    """Wrap an object in the class of source that suits it, after opening it if it is a path or an id."""
    if is_path := isinstance(source, str | os.PathLike):
        source = _open(os.fspath(source), name or os.fspath(source), columns)
    if isinstance(source, Source):
        return source
    # Speed trick: models are told by their class's name, so that other sources do not import torch.
    if _MODEL_TYPES & {kind.__name__ for kind in type(source).__mro__}:
        from hiernum.sources.models import model_source

        return model_source(source, name)
    if isinstance(source, Ontology):
        return ConceptSource(source, name or source.name)
    if isinstance(source, Mapping) or hasattr(source, "index_to_key"):
        return WordSource(Vectors.of(source), name or "vectors", case_sensitive=case_sensitive)
    if callable(source):
        return FunctionSource(source, name or name_of(source))
    if (
        isinstance(source, Pairs | list | tuple)
        or hasattr(source, "columns")
        or hasattr(source, "column_names")
    ):
        pairs = without_tags(source if isinstance(source, Pairs) and is_path else columns.read_scores(source))
        return TableSource(pairs, name or "scores", case_sensitive=case_sensitive)
    raise HiernumError(
        f"Cannot score pairs with a value of the type {type(source).__name__}. Give {_EXPECTED}."
    )


def _open(address: str, name: str, columns: _Columns) -> Any:
    """Return the vectors, ontology, pairs, function, fusion or model that an address names."""
    kind, _, rest = address.partition(":")
    if kind == "glosses" and not _exists(address):
        return _glosses(rest, columns)
    if kind in _KINDS and _exists(rest):
        return _read(kind, rest, columns)
    path = user_path(address)
    if not _exists(address):
        if function := find_function(address):
            return function
        # A mistyped file's name must not be sent to the hub.
        if not _HUB_ID.fullmatch(address) or _FILE_ENDING.fullmatch(path.suffix):
            raise HiernumError(f"There is no file or folder {address!r}. Give {_EXPECTED}.")
    elif not path.is_dir():
        return _read_any(address, columns)
    elif holds_fusion(path):
        return load_fusion(path).named(name)
    elif not any((path / file).is_file() for file in _MODEL_FILES):
        return Ontology.load(address)
    from hiernum.sources.models import load_model

    return load_model(address)


def _glosses(address: str, columns: _Columns) -> Vectors:
    """Make gloss vectors from `ONTOLOGY`, or from `ONTOLOGY+SOURCE`, whose vectors they start from."""
    from hiernum.sources.glosses import gloss_vectors

    cuts = [sign.start() for sign in re.finditer(r"\+", address) if _exists(address[: sign.start()])]
    if _exists(address) or not cuts:
        return gloss_vectors(columns.read_ontology(address))
    start = as_source(address[cuts[-1] + 1 :])
    if not isinstance(start, VectorSource):
        raise HiernumError(
            f"{start.name} has no vectors to read the glosses with. Give word vectors or a model."
        )
    return gloss_vectors(columns.read_ontology(address[: cuts[-1]]), start)


def _exists(path: str) -> bool:
    # Unlike `Path.exists`, this takes a name that is too long or has a zero byte.
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111


def may_be_table(source: Any) -> bool:
    """Tell whether this is a file that may have columns: no snapshot, and with no ending such as .obo."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(os.path.expanduser(source)):  # noqa: PTH111, PTH113
        return False
    return not _has_ontology_ending(source) and not find_snapshot(source)


def _has_ontology_ending(path: StrPath) -> bool:
    return ending(path) != ".json" and ending(path)[1:] in ENDINGS


def _read(kind: str, path: str, columns: _Columns) -> Vectors | Ontology | Pairs:
    if kind == "scores":
        return columns.read_scores(path)
    return read_vectors(path) if kind == "vectors" else columns.read_ontology(path)


def _read_any(path: str, columns: _Columns) -> Vectors | Ontology | Pairs:
    """Read a file by its content. A table is an ontology if it has a hierarchy or the named roles."""
    if ending(path) in (".vec", ".bin") or holds_vectors(path):
        return read_vectors(path)
    if _has_ontology_ending(path):
        return Ontology.load(path)
    pairs, faults = None, []
    try:
        pairs = columns.read_scores(path)
    except HiernumError as error:
        faults.append(f"As a table of scores: {error}")
    # Whole numbers may be the ids of parents, so only fractions prove that a column holds scores.
    has_fractions = pairs is not None and pairs.scores is not None and (pairs.scores % 1).any()
    if columns.roles or not has_fractions:
        try:
            ontology = columns.read_ontology(path)
            if columns.roles or any(concept.parents for concept in ontology.values()):
                return ontology
        except HiernumError as error:
            faults.append(f"As an ontology: {error}")
    if pairs is None or (columns.roles and not has_fractions):
        advice = "To say what it is, put scores:, vectors: or ontology: before its path."
        raise HiernumError("\n".join([f"Cannot read {path} as a source.", *faults, advice]))
    return pairs
