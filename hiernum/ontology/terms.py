"""Looking concepts up by what a user typed on the command line."""

from difflib import get_close_matches
from heapq import nlargest

from hiernum.errors import HiernumError
from hiernum.ontology.core import Concept, Ontology
from hiernum.text.folding import fold_name


def concepts_for(ontology: Ontology, term: str) -> list[Concept]:
    """Find concepts by id, name or the end of an IRI. The error for an unknown term suggests near names."""
    if concept := ontology.get(term.strip()):
        return [concept]
    if named := ontology.find(term):
        return named
    wanted = fold_name(term)
    endings = "#" + wanted, "/" + wanted
    if ids := [i for i in ontology if (folded := i.casefold()) == wanted or folded.endswith(endings)]:
        return [ontology[i] for i in ids]
    near = ", ".join(map(repr, _near_names(ontology, wanted)))
    fix = f"The nearest names are {near}." if near else "`hiernum inspect` shows the top of its tree."
    raise HiernumError(f"{ontology.name} has no concept with the id or name {term!r}. {fix}")


def _near_names(ontology: Ontology, wanted: str) -> list[str]:
    # Speed trick: difflib is slow, so it judges only the names that share most trigrams with the term.
    runs = {wanted[start : start + 3] for start in range(min(len(wanted), 40) - 2)}
    likely = nlargest(200, ontology.rows_by_name, lambda name: (sum(run in name for run in runs), -len(name)))
    near = get_close_matches(wanted, likely, 5) + [name for name in likely if wanted and wanted in name]
    return list(dict.fromkeys(near))[:5]
