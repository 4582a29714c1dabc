"""The tagger's public interface: a text goes in, and mentions of concepts come out."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

from hiernum.common.checks import check_keywords
from hiernum.common.hashing import digest
from hiernum.common.runtime import gc_paused
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.tagging.abbreviations import resolve_abbreviations
from hiernum.tagging.brackets import bracket_names
from hiernum.tagging.catalogues import Name, listed_items
from hiernum.tagging.coordination import coordinated, stacked
from hiernum.tagging.descriptions import described
from hiernum.tagging.everyday import EverydayWords
from hiernum.tagging.headings import headed
from hiernum.tagging.interruption import interrupted
from hiernum.tagging.lexicon import Lexicon
from hiernum.tagging.lexicon_cache import read, write
from hiernum.tagging.look_alikes import drop_look_alikes
from hiernum.tagging.mention import Mention
from hiernum.tagging.negation import assertions
from hiernum.tagging.scan import Passage, Span, drop_contested, outermost
from hiernum.tagging.senses import SenseChooser
from hiernum.text.folding import fold_name

_OPTIONS = "nested", "ignore", "vectors", "threshold", "neighbours"
_PLAINLY_AFFIRMED = False, False, False, False


class Tagger:
    """Finds an ontology's concepts in text. It can be pickled, and shared between threads.

    Args:
        onto: An `Ontology`, or whatever `Ontology.load` takes, such as a file's path.
        nested: Whether to return the mentions inside longer ones too.
        ignore: Names to leave out, in any letter case.
        vectors: Word vectors, as a mapping from word to vector or gensim's KeyedVectors. A word in which
            nothing is found takes the concept of the nearest name.
        threshold: The least cosine for that. By default 0.75, or more for vectors that lie close together.
        neighbours: Such words with their concepts' ids, as `settings` returns them.
        prepared: The result of `prepare`, and the key that it was given. The tagger then starts far sooner.
            If the key, the settings or the package's code has changed since, it is ignored.
    """

    def __init__(
        self,
        onto: Any,
        *,
        nested: bool = False,
        ignore: Iterable[str] = (),
        vectors: Any = None,
        threshold: float | None = None,
        neighbours: Mapping[str, str] | None = None,
        prepared: tuple[bytes, str] | None = None,
        **unknown: Any,
    ) -> None:
        check_keywords("Tagger", unknown, _OPTIONS)
        ignore = list(ignore) if isinstance(ignore, Iterable) and not isinstance(ignore, str) else [ignore]
        _check_options(nested, ignore, threshold, neighbours)
        self.ontology = onto = Ontology.load(onto)
        self._ids, self._nested = onto.ids, bool(nested)
        self._ignore, self._neighbours = sorted(set(ignore)), dict(neighbours or {})
        with gc_paused():
            self._lexicon = (prepared and read(prepared[0], self._key(prepared[1]))) or self._build()
        self._senses, self._everyday = SenseChooser(onto, self._lexicon), EverydayWords(onto)
        if vectors is not None:
            from hiernum.tagging.neighbours import widen

            self._neighbours |= widen(
                onto, self._without_ignored(self._names()), vectors, threshold, self.tag
            )
            self._lexicon = self._build()
            self._senses = SenseChooser(onto, self._lexicon)

    @property
    def settings(self) -> dict[str, Any]:
        """Return JSON-safe keywords with which `Tagger(onto, **settings)` tags the same, without vectors."""
        return {"nested": self._nested, "ignore": list(self._ignore), "neighbours": dict(self._neighbours)}

    def prepare(self, key: str) -> bytes:
        """Serialise the index of names, for `Tagger(onto, prepared=(data, key))`.

        Args:
            key: Any string that changes whenever the ontology's names do, such as a checksum of its file.
        """
        return write(self._build(), self._key(key))

    def tag(self, text: str, nested: bool | None = None) -> list[Mention]:
        """Return a text's mentions in text order, the longer first.

        Args:
            text: One text, of any length.
            nested: Whether to return the mentions inside longer ones too. None uses the tagger's setting.
                Without them, only coordinated mentions overlap, as in "short fingers and toes".
        """
        if not isinstance(text, str):
            raise HiernumError(f"Expected one text to tag, not a {type(text).__name__}. Pass a string.")
        passage, nested = Passage(text, self._lexicon), self._nested if nested is None else nested
        # Speed trick: a text that is one name, as titles and queries often are, has no other mention.
        if not nested and (whole := passage.whole_span()) and (whole := drop_look_alikes(passage, whole)):
            whole = self._senses.choose(passage, whole)
            return self._mentions(passage, whole, whole)
        # Speed trick: most short texts have no two words of one name, and so no name in pieces.
        has_phrases = passage.may_have_phrases()
        if spans := passage.spans() + (interrupted(passage) if has_phrases else []):
            spans = drop_look_alikes(passage, spans)
            spans = self._senses.choose(passage, drop_contested(spans) if len(spans) > 1 else spans)
            if "(" in passage.roles:
                spans = resolve_abbreviations(passage, spans)
        outer = outermost(spans)
        shared = (
            coordinated(passage, spans, outer) if has_phrases or "-" in text else []
        )  # "pre- and postnatal"
        if has_phrases:
            shared += described(passage, outer) + stacked(passage, outer)
        lent = headed(passage, outer + shared) if ":" in passage.classes or passage.has_lines else []
        if shared := shared + lent:
            shared = self._senses.choose(passage, shared)
        elif not spans:
            return []
        if nested:
            kept = _without_repeats(spans + shared)
        else:
            kept = _merge_coordinated(outer, shared) if shared else outer
        return self._mentions(passage, kept, outer + shared, {span[:2] for span in lent} if lent else ())

    def _mentions(
        self, passage: Passage, kept: list[Span], outer: list[Span], lent: Container[tuple[int, int]] = ()
    ) -> list[Mention]:
        """Turn the `kept` spans into mentions. `lent` has the (first, stop) of those under a heading."""
        mentions, asserted = [], assertions(passage, outer, kept) if passage.negations else {}
        for span in kept:
            first, stop, match, _ = span
            start, end = passage.characters(first, stop)
            negated, doubted, other_person, past = asserted.get((first, stop), _PLAINLY_AFFIRMED)
            is_everyday = self._everyday.covers(passage, span) and (first, stop) not in lent
            end, concept = end - match.trim, self._ids[match.row]
            mentions.append(Mention(start, end, concept, negated, doubted, other_person, past, is_everyday))
        return mentions

    def __getstate__(self) -> tuple[Ontology, dict[str, Any]]:
        # The lexicon is keyed by string hashes, which differ from process to process.
        return self.ontology, self.settings

    def __setstate__(self, state: tuple[Ontology, dict[str, Any]]) -> None:
        Tagger.__init__(self, state[0], **state[1])

    def _key(self, key: str) -> str:
        return digest(key, self.settings)

    def _names(self) -> list[Name]:
        return [(*name, row) for row, names in enumerate(self.ontology.contents.names) for name in names]

    def _without_ignored(self, names: list[Name]) -> list[Name]:
        ignored = set(map(fold_name, self._ignore))
        return [name for name in names if fold_name(name[0]) not in ignored] if ignored else names

    def _build(self) -> Lexicon:
        """Index the ontology's names, the items of a catalogue's labels, and the neighbours."""
        near = [(word, "", "neighbour", self.ontology.row(id)) for word, id in self._neighbours.items()]
        with gc_paused():
            names = self._without_ignored(self._names())
            return Lexicon(names + self._without_ignored(bracket_names(names) + listed_items(names) + near))


def _check_options(nested: Any, ignore: list[Any], threshold: Any, neighbours: Any) -> None:
    if not isinstance(nested, Hashable) or nested not in {True, False, None}:
        raise HiernumError(f"nested is True or False, not {nested!r}.")
    if wrong := [name for name in ignore if not isinstance(name, str)]:
        raise HiernumError(f"ignore takes a name or a list of names, not {wrong[0]!r}. Pass strings.")
    if threshold is not None and not isinstance(threshold, Real):
        raise HiernumError(f"The threshold is a number, such as 0.75, not {threshold!r}.")
    if neighbours is not None and not (
        isinstance(neighbours, Mapping) and all(isinstance(word, str) for word in neighbours)
    ):
        raise HiernumError("neighbours takes a dict from words to concept ids, as in `tagger.settings`.")


def _in_order(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.first, -span.stop, span.match))


def _without_repeats(spans: list[Span]) -> list[Span]:
    """Sort the spans, and drop each one that lies inside another of the same concept."""
    kept = []
    reach: dict[int, int] = {}
    for span in _in_order(spans):
        if span.stop > reach.get(span.match.row, 0):
            reach[span.match.row] = span.stop
            kept.append(span)
    return kept


def _merge_coordinated(outer: list[Span], shared: list[Span]) -> list[Span]:
    """Merge the coordinated spans `shared` with the outermost ones.

    A name that includes the conjunction beats coordination, which beats the names inside its words.
    """
    whole = {i for span in outer for i in range(span.first, span.stop)}
    shared = [span for span in shared if not whole.issuperset([span.skipped.start - 1, *span.skipped])]
    used = {i for span in shared for i in range(span.first, span.stop) if i not in span.skipped}
    rest = [span for span in outer if not used.issuperset(range(span.first, span.stop))]
    return _without_repeats(rest + shared)
