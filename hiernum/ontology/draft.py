"""What a reader found in a file, before any rule is applied. Every format is read into a `Draft`."""

from collections import defaultdict
from dataclasses import dataclass, field

# A text and its language tag, which is "" where the file gives none.
Literal = tuple[str, str]


@dataclass(slots=True)
class Entry:
    """The statements about one id, in any order and with repeats. Links may name ids that have no entry."""

    labels: list[Literal] = field(default_factory=list)
    synonyms: list[Literal] = field(default_factory=list)
    loose_synonyms: list[Literal] = field(default_factory=list)  # related, broad or narrow
    definitions: list[Literal] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    wholes: list[str] = field(default_factory=list)  # what this is a part of
    causes: list[str] = field(default_factory=list)  # what leads to this
    equivalents: list[str] = field(default_factory=list)
    opposites: list[str] = field(default_factory=list)
    alternative_ids: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    obsolete: bool = False
    individual: bool = False


@dataclass(slots=True)
class Draft:
    """Entries by id (a CURIE for OBO terms, otherwise the file's IRI or id), and the files they import."""

    entries: defaultdict[str, Entry] = field(default_factory=lambda: defaultdict(Entry))
    imports: list[str] = field(default_factory=list)
    # In OWL, the members of an is-a cycle are equivalent. In a table, a cycle is a slip.
    cut_cycles: bool = False
