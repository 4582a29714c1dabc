"""Loading a new release of a model's ontology in the same way as the old one, and checking that it is one."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from os import PathLike
from typing import Any

import numpy as np

from hiernum.errors import HiernumError
from hiernum.ontology import Concept, Ontology
from hiernum.ontology.bundled import resolve_bundled
from hiernum.ontology.contents import Choices, find_snapshot
from hiernum.ontology.terms import concepts_for
from hiernum.tagging import Tagger
from hiernum.text.folding import fold_name

logger = logging.getLogger(__name__)

# Beside the old model, a release may lack up to this share of the concepts, and never more than this many.
MAX_LOST_SHARE, MAX_LOST = 0.1, 500
# The share of the synonyms, definitions or links that it may lack, beside the old model and in its place.
MAX_THINNING, MAX_THINNING_IN_PLACE = 0.5, 0.02
# Two labels at least this alike, by difflib's ratio over their first characters, are spellings of one name.
_SAME_NAME_RATIO, _COMPARED_CHARACTERS = 0.8, 200
_FORCE = "To update all the same, give --force (in Python, force=True)."
_FORCE_IN_PLACE = "To update all the same, give another --out, which keeps the old model, or --force."
_BRANCH = "Give --branch or --whole (in Python, pass a loaded `Ontology` or its `subset`)."


@dataclass(frozen=True)
class Changes:
    """How many concepts a new release keeps, adds and drops. One whose id was replaced counts as kept."""

    kept: int
    new: int
    gone: int

    @classmethod
    def between(cls, old: Ontology, new: Ontology) -> "Changes":
        successors = [concept.id for concept in map(new.get, old) if concept]
        kept = len(set(successors))
        return cls(kept, len(new) - kept, len(old) - len(successors))


def updated_tagger(tagger: Tagger, source: Any, *, force: bool = False) -> Tagger:
    """Return a tagger with the same settings for the release in `source`, or `source` if it is a tagger."""
    if isinstance(source, Tagger):
        load_release(tagger.ontology, source.ontology, force=force)
        return source
    new, settings = load_release(tagger.ontology, source, force=force), tagger.settings
    neighbours = {word: new.get(concept) for word, concept in settings["neighbours"].items()}
    settings["neighbours"] = {word: concept.id for word, concept in neighbours.items() if concept}
    return Tagger(new, **settings)


def load_release(
    old: Ontology,
    source: Any,
    *,
    branches: Iterable[str] | None = None,
    force: bool = False,
    in_place: bool = False,
    **options: Any,
) -> Ontology:
    """Load `source` as `old` was loaded, and refuse it if it looks cut off or unrelated.

    Args:
        old: The model's present ontology.
        source: Whatever `Ontology.load` takes. An `Ontology` is only checked.
        branches: Ids or names of the branches to keep in place of the old ones; empty to keep everything.
        force: Skip the check.
        in_place: As in `check_release`.
        options: Keywords of `Ontology.load`. One that is absent or None has the value that `old` had.
    """
    if isinstance(source, Ontology):
        new, branch_ids = source, _choices(source).branches
    else:
        new = _load_like(old, source, {name: value for name, value in options.items() if value is not None})
        branch_ids = tuple(concept.id for term in branches or () for concept in concepts_for(new, term))
        if branch_ids:
            new = new.subset(branch_ids)
        elif branches is None and not _choices(new).branches:
            new = _same_branches(old, new, force)
    if not force:
        # If a narrower branch was asked for, the concepts outside it do not count as lost.
        narrower = [top for top in branch_ids if top in old]
        check_release(old.subset(narrower) if narrower else old, new, in_place=in_place)
    return new


def check_release(old: Ontology, new: Ontology, *, in_place: bool = False) -> None:
    """Refuse `new` unless it accounts for nearly all that `old` has. An obsolete concept is no loss.

    With `in_place`, the result replaces the only copy of the model, so no concept may be lost, apart
    from a single one where new concepts show that the file was edited.
    """
    pairs = [(concept, successor) for concept in old.values() if (successor := new.get(concept.id))]
    unrelated = f"so it is no release of it. For another ontology, use `hiernum train`. {_FORCE}"
    if not pairs:
        raise HiernumError(f"{new.name} has none of the ids of the model's ontology, {old.name}, {unrelated}")
    same = [(before, after) for before, after in pairs if before.id == after.id]
    renamed = [pair for pair in same if _is_renamed(*pair)] if old.language == new.language else []
    if 2 * len(renamed) >= len(pairs):
        before, after = renamed[0]
        raise HiernumError(
            f"{new.name} gives other names to {len(renamed):,} of the {len(pairs):,} ids that it shares with "
            f"the model's ontology, {old.name} ({before.id!r} was {before.label!r} and is {after.label!r}), "
            + unrelated
        )
    _check_losses(old, new, same, in_place)


def _check_losses(old: Ontology, new: Ontology, same: list[tuple[Concept, Concept]], in_place: bool) -> None:
    """Refuse `new` if it lacks concepts or what they had. `same` pairs the concepts that keep their ids."""

    def check(amount: int, limit: float, limit_in_place: float, loss: str) -> None:
        if amount > limit or (in_place and amount > limit_in_place):
            advice = _FORCE if amount > limit else _FORCE_IN_PLACE
            raise HiernumError(f"{new.name} looks cut off: {loss}. Check that the file is whole. {advice}")

    counted: dict[str, Callable[[Concept], int]] = {}
    if old.language == new.language:
        counted |= {
            "synonyms": lambda one: len(one.names) - 1,
            "definitions": lambda one: bool(one.definition),
        }
    if same_relations := set(old.relations) <= set(new.relations):
        counted["links to parents"] = lambda one: sum(up not in new.contents.left_out for up in one.parents)
    counted["opposites"] = lambda one: sum(other not in new.contents.left_out for other in one.opposites)

    if lost := [concept for concept in old.values() if _is_lost(concept, new, same_relations)]:
        loss = (
            f"{len(lost):,} of the {len(old):,} concepts of the model's ontology, such as {lost[0].label!r}, "
            "are gone without being marked obsolete, or have lost their label or parents"
        )
        limit = min(max(MAX_LOST_SHARE * len(old), 1), MAX_LOST, (len(old) - 1) // 2)
        check(len(lost), limit, min(Changes.between(old, new).new, 1), loss)
        logger.warning("%s: %s.", new.name, loss)
    for kind, count in counted.items():
        had, has = (sum(count(pair[side]) for pair in same) for side in (0, 1))
        loss = f"it has {has:,} {kind} for concepts that have {had:,} in the model's ontology"
        check(had - has, max(MAX_THINNING * had, 1), max(MAX_THINNING_IN_PLACE * had, 1), loss)


def _is_lost(before: Concept, new: Ontology, same_relations: bool) -> bool:
    """Tell whether a concept vanished. A cut-off file may mention it without its label or parents."""
    left_out = new.contents.left_out
    if (after := new.get(before.id)) is None:
        return before.id not in left_out
    if after.id != before.id:
        return False
    is_orphan = same_relations and not after.parents and not left_out.issuperset(before.parents)
    return is_orphan or (_has_label(before) and not _has_label(after))


def _load_like(old: Ontology, source: Any, options: dict[str, Any]) -> Ontology:
    """Load the whole of `source`, with the options of `old` wherever `options` has none."""
    options = {"language": old.language, "relations": old.relations} | options
    source = resolve_bundled(source)
    if isinstance(source, str | PathLike) and find_snapshot(source):
        return Ontology.load(source, **options)
    choices = _choices(old)
    remembered = {name: getattr(choices, name) for name in ("individuals", "reason", "columns", "header")}
    try:
        new = Ontology.load(source, **remembered | options)
    except HiernumError:
        if not choices.columns or "columns" in options:
            raise
        # The release may have other columns, or be no table any more.
        del remembered["columns"]
        new = Ontology.load(source, **remembered | options)
    if not old.contents.choices and "individuals" not in options and (gone := Changes.between(old, new).gone):
        # Nothing records whether the model has individuals. If it does, they are among the missing ids.
        wider = Ontology.load(source, individuals=True, **options)
        return wider if Changes.between(old, wider).gone < gone else new
    return new


def _same_branches(old: Ontology, new: Ontology, force: bool) -> Ontology:
    """Keep the branches of `new` that `old` was limited to."""
    wanted = old.contents.choices.branches if old.contents.choices else _inferred_branches(old, new, force)
    if not wanted:
        return new
    if branch_ids := [top for top in wanted if new.get(top)]:
        logger.info("Keeping the model's branch of %s: %s.", new.name, _listed(new, branch_ids))
        return new.subset(branch_ids)
    if force:
        return new
    check_release(old, new)
    raise HiernumError(f"{new.name} no longer has the model's branch, {_listed(old, wanted)}. {_BRANCH}")


def _inferred_branches(old: Ontology, new: Ontology, force: bool) -> tuple[str, ...]:
    """Return the roots of an ontology that records no branches, if `new` shows that they were branches."""
    roots = tuple(concept.id for concept in old.values() if not concept.parents and new.get(concept.id))
    if not roots:
        return ()
    hierarchy = new.hierarchy
    nodes = hierarchy.nodes[[new.row(root) for root in roots]]
    ancestors = hierarchy.shortest.ancestors[hierarchy.shortest.entries(nodes)[1]]
    outside = len(new) - len(hierarchy.concept_rows(np.union1d(ancestors, hierarchy.branches(nodes))))
    if outside and all(new[root].parents for root in roots):
        return roots
    # Either `old` was some top-level branches, or the release added roots. If it doubled in size, ask.
    if outside >= len(old) and not force:
        check_release(old, new)
        raise HiernumError(
            f"{new.name} has {outside:,} concepts outside {_listed(new, roots)}, and the model does not "
            f"record whether it was limited to that branch. {_BRANCH}"
        )
    return ()


def _choices(ontology: Ontology) -> Choices:
    return ontology.contents.choices or Choices()


def _has_label(concept: Concept) -> bool:
    return concept.label != concept.id


def _is_renamed(before: Concept, after: Concept) -> bool:
    """Tell whether both have labels, and neither share a name nor have nearly the same label."""
    if before.label == after.label or not (_has_label(before) and _has_label(after)):
        return False
    if {fold_name(name.text) for name in before.names} & {fold_name(name.text) for name in after.names}:
        return False
    first, second = (fold_name(concept.label[:_COMPARED_CHARACTERS]) for concept in (before, after))
    return SequenceMatcher(None, first, second).ratio() < _SAME_NAME_RATIO


def _listed(ontology: Ontology, ids: Sequence[str]) -> str:
    more = f" and {len(ids) - 3:,} more" * (len(ids) > 3)
    return ", ".join(repr(ontology[one].label) for one in ids[:3]) + more
