"""The rules that turn any reader's `Draft` into `Contents`. No result depends on the draft's order."""

import logging
from collections.abc import Iterable
from operator import attrgetter

import numpy as np
from numpy import ndarray

from hiernum.common.arrays import pairs_array
from hiernum.errors import HiernumError
from hiernum.ontology import cycles
from hiernum.ontology.contents import CAUSE_EFFECT, IS_A, PART_OF, RELATIONS, Contents
from hiernum.ontology.draft import Draft, Entry
from hiernum.ontology.names import Naming, unwrap_id

logger = logging.getLogger(__name__)

MAX_CONCEPTS = 5_000_000
_FIELDS = {IS_A: "parents", PART_OF: "wholes", CAUSE_EFFECT: "causes"}
# Above or below every class, so a link to them says nothing.
TRIVIAL = frozenset(
    prefix + name for prefix in ("owl:", "http://www.w3.org/2002/07/owl#") for name in ("Thing", "Nothing")
)
_NO_STATEMENTS = Entry()


def chosen_relations(relations: str | Iterable[str]) -> tuple[str, ...]:
    """Check the names of the relations, and return them in their standard order."""
    asked = [relations] if isinstance(relations, str) else list(relations)
    if not asked or any(relation not in RELATIONS for relation in asked):
        raise HiernumError(f"Cannot number over {asked}. Choose one or more of {', '.join(RELATIONS)}.")
    return tuple(relation for relation in RELATIONS if relation in asked)


def build_contents(
    draft: Draft, name: str, language: str | None, relations: tuple[str, ...], individuals: bool
) -> Contents:
    """Choose the concepts, resolve their links, merge equivalents, cut cycles and choose names."""
    live, old_ids = _concepts(draft, name, relations, individuals)
    stated_ids = sorted(live, key=unwrap_id)
    ids, entries = tuple(map(unwrap_id, stated_ids)), [live[identifier] for identifier in stated_ids]
    rows = dict(zip(stated_ids, range(len(ids)), strict=True))
    old_rows = {old: rows[new] for old, new in sorted(old_ids.items()) if new in rows}
    rows |= old_rows

    def stated(field: str) -> ndarray:
        """Return the links in one field of `Entry` as (row, target's row), of shape (links, 2)."""
        own = enumerate(map(attrgetter(field), entries))
        ends = [end for row, targets in own for t in targets if t in rows for end in (row, rows[t])]
        return np.array(ends, np.int64).reshape(-1, 2)

    links = {relation: stated(_FIELDS[relation]) for relation in {IS_A, *relations}}
    if draft.cut_cycles:
        links[IS_A] = _cut_is_a_cycles(links[IS_A], ids, name)
    same = np.concatenate([stated("equivalents"), _sharing_an_outside_equivalent(entries, rows)])
    first = _first_equivalents(links[IS_A], same, len(ids))
    links = {relation: _between_nodes(links[relation], first) for relation in relations}
    if len(ids) > 1 and (absent := [relation for relation in relations if not len(links[relation])]):
        logger.warning("%s has no %s links to number its concepts by.", name, " or ".join(absent))
    if relations != (IS_A,):
        links = _without_cycles(links, ids, name)
    others = np.flatnonzero(first != np.arange(len(ids)))
    opposites = stated("opposites")
    naming = Naming(language, entries, name)
    return Contents(
        name,
        naming.language,
        ids,
        list(map(naming.names, ids, entries)),
        list(map(naming.definition, entries)),
        links,
        np.stack([others, first[others]], axis=1),
        _between_nodes(np.concatenate([opposites, opposites[:, ::-1]]), first),
        old_rows,
        left_out=frozenset(map(unwrap_id, draft.entries.keys() - live.keys())),
    )


def _concepts(
    draft: Draft, name: str, relations: tuple[str, ...], individuals: bool
) -> tuple[dict[str, Entry], dict[str, str]]:
    """Return the entries that become concepts, by id, and the result of `_old_ids`."""
    declared = draft.entries
    live = {i: e for i, e in declared.items() if not e.obsolete and (individuals or not e.individual)}
    for trivial in TRIVIAL:
        live.pop(trivial, None)
    if not live:
        raise HiernumError(f"{name} has no concepts. {_why_empty(declared.values())}")
    _check_count(len(live), name)
    old_ids = _old_ids(declared)
    # Whatever is named as a parent is a concept too: often its statements are in an absent import.
    fresh, undeclared = list(live.values()), []
    while fresh:
        named = {t for r in relations for targets in map(attrgetter(_FIELDS[r]), fresh) for t in targets}
        fresh = []
        for identifier in {old_ids.get(target, target) for target in named if target not in live}:
            entry = declared.get(identifier, _NO_STATEMENTS)
            if identifier not in live and identifier not in TRIVIAL and not entry.obsolete:
                live[identifier] = entry
                fresh.append(entry)
                undeclared += [identifier] * (entry is _NO_STATEMENTS)
    _check_count(len(live), name)
    if undeclared:
        logger.info(
            "%s names parents that it does not describe (%d, such as %r). They are concepts too.",
            *(name, len(undeclared), min(undeclared)),
        )
    return live, old_ids


def _why_empty(entries: Iterable[Entry]) -> str:
    obsolete = {entry.obsolete for entry in entries if entry.obsolete or entry.individual}
    if False in obsolete:
        return "It holds named individuals: ask for those with --individuals (individuals=True in Python)."
    return "All its terms are obsolete." if obsolete else "Expected classes, terms or SKOS concepts."


def _check_count(count: int, name: str) -> None:
    if count > MAX_CONCEPTS:
        raise HiernumError(f"{name} has {count:,} concepts, and the limit is {MAX_CONCEPTS:,}. Split it.")


def _old_ids(entries: dict[str, Entry]) -> dict[str, str]:
    """Map each obsolete or alternative id to the live id that it leads to: the nearest, then the lowest."""
    leads_here: dict[str, list[str]] = {}
    for identifier, entry in entries.items():
        for old in entry.alternative_ids:
            if old not in entries or entries[old].obsolete:
                leads_here.setdefault(identifier, []).append(old)
        if entry.obsolete:
            for new in entry.replaced_by:
                leads_here.setdefault(new, []).append(identifier)
    found: dict[str, str] = {}
    queue = [(new, new) for new in sorted(leads_here) if new in entries and not entries[new].obsolete]
    for identifier, new in queue:
        for old in leads_here.get(identifier, ()):
            if old not in found:
                found[old] = new
                queue.append((old, new))
    return found


def _sharing_an_outside_equivalent(entries: list[Entry], rows: dict[str, int]) -> ndarray:
    """Return pairs of rows, of shape (pairs, 2), that equal the same concept of another ontology."""
    seen: dict[str, int] = {}
    return pairs_array(
        (row, seen.setdefault(target, row))
        for row, entry in enumerate(entries)
        for target in entry.equivalents
        if target not in rows and target not in TRIVIAL
    )


def _first_equivalents(is_a: ndarray, same: ndarray, count: int) -> ndarray:
    """Return each row's lowest equivalent, of shape (count,). The members of an is-a cycle are equivalent."""
    same = np.concatenate([same, same[:, ::-1]])
    # Speed trick: merging each row into its lowest stated equivalent usually leaves no cycle to search for.
    merged = np.arange(count)
    np.minimum.at(merged, same[:, 0], same[:, 1])
    return cycles.components(merged[np.concatenate([is_a, same])], count)[merged]


def _between_nodes(pairs: ndarray, first: ndarray) -> ndarray:
    """Replace both ends of each link by their first equivalent, and drop self-loops and repeats."""
    pairs = first[pairs]
    return pairs_array(pairs[pairs[:, 0] != pairs[:, 1]])


def _cut_is_a_cycles(pairs: ndarray, ids: tuple[str, ...], name: str) -> ndarray:
    """Return the (child, parent) pairs without the links that close cycles, and warn of those.

    A cycle is cut above its likeliest top: a member with a parent outside it, else the one with most
    children.
    """
    pairs = pairs_array(pairs[pairs[:, 0] != pairs[:, 1]])
    component = cycles.components(pairs, len(ids))
    inside = component[pairs[:, 0]] == component[pairs[:, 1]]
    if not inside.any():
        return pairs
    has_outside_parent = np.bincount(pairs[~inside, 0], minlength=len(ids)) > 0
    order = np.lexsort((-np.bincount(pairs[:, 1], minlength=len(ids)), ~has_outside_parent))
    edges = set(map(tuple, order.argsort()[pairs[inside]].tolist()))
    removed = cycles.cut(set(), edges, component[order].tolist())
    named = sorted(f"{ids[order[child]]!r} under {ids[order[parent]]!r}" for child, parent in removed)
    logger.warning(
        "%s has a cycle of parents. Links left out to cut it (%d): %s.",
        name,
        len(named),
        ", ".join(named[:10]),
    )
    return np.concatenate([pairs[~inside], order[pairs_array(edges - removed)]])


def _without_cycles(links: dict[str, ndarray], ids: tuple[str, ...], name: str) -> dict[str, ndarray]:
    """Cut the cycles that run through part-of or cause-effect, with a warning. Is-a links all stay."""
    component = cycles.components(np.concatenate(list(links.values())), len(ids))
    if (component == np.arange(len(ids))).all():
        return links
    edges = {relation: set(map(tuple, pairs.tolist())) for relation, pairs in links.items()}
    fixed = edges.get(IS_A, set())
    removed = cycles.cut(fixed, set().union(*edges.values()) - fixed, component.tolist())
    child, parent = min(removed)
    logger.warning(
        "%s has cycles over %s. Links left out to cut them: %d, such as the one that puts %r under %r.",
        *(name, " and ".join(links), len(removed), ids[child], ids[parent]),
    )
    return {relation: pairs_array(own - removed) for relation, own in edges.items()}
