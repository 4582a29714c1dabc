"""Interpreting triples of OWL, RDFS and SKOS as concepts, names and links: a `Graph` in, a `Draft` out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from hiernum.ontology.draft import Draft, Entry, Literal
from hiernum.ontology.names import label_from
from hiernum.ontology.readers.rdf.properties import INVERSES, LINK_FIELDS, Role, curie, property_roles
from hiernum.ontology.readers.rdf.triples import (
    FIRST,
    LOCAL,
    OBO,
    OBO_IN_OWL,
    OWL,
    RDF,
    RDFS,
    REST,
    SKOS,
    TYPE,
    XSD,
    Graph,
    Term,
    relative,
)

SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
SUBCLASS, EQUIVALENT = RDFS + "subClassOf", OWL + "equivalentClass"

# The languages' own words, such as owl:Thing, are no concepts; nor are blank nodes.
_NO_CONCEPT = ("_:", OWL, RDF, RDFS, XSD, SKOS, SKOS_XL, OBO_IN_OWL)
_CLASS_TYPES = (OWL + "Class", RDFS + "Class", OWL + "DeprecatedClass", SKOS + "Concept")
_OTHER_TYPES = (
    *(OWL + name for name in ("ObjectProperty", "DatatypeProperty", "AnnotationProperty", "Ontology")),
    *(SKOS + name for name in ("ConceptScheme", "Collection", "OrderedCollection")),
    *(RDF + "Property", RDFS + "Datatype", SKOS_XL + "Label"),
)


def interpret(graph: Graph, base: str) -> Draft:
    """Turn triples into a draft. `base` is the IRI that the opened file was parsed with."""
    return _Interpreter(graph, base).draft


class _Interpreter:
    """Fills `draft` on construction: it finds the concepts, and then their names, links and old ids."""

    def __init__(self, graph: Graph, base: str) -> None:
        self.graph, self.base = graph, base
        self.draft = Draft()
        self.relative_iris: dict[str, str] = {}
        self._values: dict[str, dict[str, Term]] = {}
        self.members: defaultdict[str, list[str]] = defaultdict(list)
        for subject, kind in graph[TYPE]:
            self.members[kind].append(subject)
        self.roles = self.read_roles()
        self.statements: defaultdict[Role, list[tuple[str, Term]]] = defaultdict(list)
        for predicate, role in sorted(self.roles.items()):
            if predicate != SUBCLASS:
                self.statements[role] += graph.get(predicate, ())

        # Properties, datatypes and schemes, unless they are declared as classes too.
        self.others = self.typed(_OTHER_TYPES) - self.typed(_CLASS_TYPES)
        classes = self.classes()
        individuals = self.individuals(classes)
        self.ids = {iri: self.short(iri) for iri in (*classes, *individuals)}
        for iri, stated in graph[OBO_IN_OWL + "id"]:
            # Ontologies such as EFO keep OBO ids under IRIs of their own.
            if self.ids.get(iri) == iri and isinstance(stated, tuple) and _ends_in_id(iri, stated[0]):
                self.ids[iri] = stated[0]
        self.entries: dict[str, Entry] = {iri: self.draft.entries[id_] for iri, id_ in self.ids.items()}

        self.read_names()
        self.read_class_axioms()
        self.read_direct_links()
        self.read_individuals(individuals)
        self.read_history()
        if self.relative_iris:
            self.name_relative_ids()

    def read_roles(self) -> dict[str, Role]:
        """Map each property in use to its role, where it has one."""
        graph = self.graph
        relations = [
            [pair for pair in graph[predicate] if isinstance(pair[1], str)]
            for predicate in (RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "inverseOf")
        ]
        used = {*graph, *self.values(OWL + "onProperty").values()}
        used.update(end for pairs in relations for pair in pairs for end in pair)
        names = [(iri, iri) for iri in used if isinstance(iri, str)]
        for predicate in RDFS + "label", SKOS + "prefLabel":
            names += sorted((iri, label[0]) for iri, label in graph[predicate] if iri in used and label)
        return property_roles(names, *relations)

    # Which things are concepts

    def classes(self) -> dict[str, None]:
        """Return the IRIs that are declared or used as classes or SKOS concepts, as an ordered set."""
        graph = self.graph
        found = [iri for kind in self.class_types() for iri in self.members.get(kind, ())]
        found += (subject for subject, _ in graph[SUBCLASS])
        for predicate in "intersectionOf", "unionOf", "disjointUnionOf", "complementOf":
            found += (subject for subject, _ in graph[OWL + predicate])
        for predicate in SKOS + "broader", SKOS + "narrower":
            found += (end for pair in graph[predicate] for end in pair)
        found += (subject for subject, _ in graph[SKOS + "topConceptOf"])
        found += (top for _, top in graph[SKOS + "hasTopConcept"])
        if in_schemes := dict(graph[SKOS + "inScheme"]):
            typed = self.typed(self.members)
            found += (subject for subject in in_schemes if subject not in typed)
        classes = dict.fromkeys(found)
        # An undeclared class belongs to another ontology, unless this one names or defines it.
        mentioned = [parent for _, parent in graph[SUBCLASS] if parent not in classes]
        for predicate in "intersectionOf", "unionOf", "disjointUnionOf":
            mentioned += (item for _, head in graph[OWL + predicate] for item in self.items(head))
        for a, b in graph[EQUIVALENT]:
            for one, other in (a, b), (b, a):
                mentioned.append(one)
                if _is_blank(other) or _share_namespace(one, other):
                    classes[one] = None
        if undeclared := {iri for iri in mentioned if iri not in classes and _is_named(iri)}:
            labels = self.statements[Role.PREFERRED_LABEL] + self.statements[Role.LABEL]
            classes |= {iri: None for iri, _ in labels if iri in undeclared}
        return {iri: None for iri in classes if _is_named(iri) and iri not in self.others}

    def class_types(self) -> list[str]:
        """Return owl:Class, skos:Concept and the like, with the file's own subclasses of them."""
        kinds = list(_CLASS_TYPES)
        if not any(parent in _CLASS_TYPES for _, parent in self.graph[SUBCLASS]):
            return kinds
        children = defaultdict(list)
        for child, parent in self.graph[SUBCLASS]:
            children[parent].append(child)
        for kind in kinds:
            kinds += children.pop(kind, ())
        return kinds

    def typed(self, kinds: Iterable[str]) -> set[str]:
        return set().union(*(self.members.get(kind, ()) for kind in kinds))

    def individuals(self, classes: dict[str, None]) -> dict[str, None]:
        return {
            iri: None
            for kind, members in self.members.items()
            if kind in classes or kind in (OWL + "NamedIndividual", OWL + "Thing") or _is_blank(kind)
            for iri in members
            if _is_named(iri) and iri not in classes and iri not in self.others
        }

    def short(self, iri: str) -> str:
        """Shorten an IRI to an id: a CURIE for an OBO term, or the relative reference that the file gave."""
        if not iri.startswith(LOCAL):
            return curie(iri)
        identifier = iri.removeprefix(self.base) if iri.startswith(self.base + "#") else relative(iri)
        self.relative_iris[identifier] = iri
        return identifier

    def id(self, iri: str) -> str:
        return self.ids.get(iri) or self.short(iri)

    # Names

    def read_names(self) -> None:
        self.add_texts(Role.PREFERRED_LABEL, "labels")
        for role in filter(self.statements.get, (Role.LABEL, Role.NAME)):
            # Only a label of a better kind, in its language, makes a name a synonym.
            taken = {iri: {tag for _, tag in e.labels} for iri, e in self.entries.items() if e.labels}
            for iri, entry, text in self.texts(role):
                outranked = iri in taken and (not text[1] or text[1] in taken[iri])
                (entry.synonyms if outranked else entry.labels).append(text)
        self.add_texts(Role.SYNONYM, "synonyms")
        self.add_texts(Role.LOOSE_SYNONYM, "loose_synonyms")
        self.add_texts(Role.DEFINITION, "definitions")
        # An OBO term's comment is an editor's note, whatever the syntax.
        for iri, entry, text in [found for found in self.texts(Role.COMMENT) if not found[1].definitions]:
            if not iri.startswith(OBO):
                entry.definitions.append(text)

    def name_relative_ids(self) -> None:
        """Make missing labels from relative IRIs now. Later, an id such as `CargoShip` looks like no IRI."""
        entries = self.draft.entries
        parents = {parent for entry in entries.values() for parent in entry.parents}
        for identifier, iri in self.relative_iris.items():
            if (identifier in entries or identifier in parents) and not entries[identifier].labels:
                entries[identifier].labels += [(label, "")] if (label := label_from(iri)) else []

    def add_texts(self, role: Role, field: str) -> None:
        for _, entry, text in self.texts(role):
            getattr(entry, field).append(text)

    def texts(self, role: Role) -> Iterator[tuple[str, Entry, Literal]]:
        """Yield (IRI, entry, text) for each statement that gives a concept a text in this role."""
        entries = self.entries
        for subject, value in self.statements[role]:
            if entry := entries.get(subject):
                if value.__class__ is tuple:
                    yield subject, entry, value[:2]
                elif role is Role.SYNONYM or value not in entries:  # `hasTitle :Doctor` names nobody
                    yield from ((subject, entry, text) for text in self.node_texts.get(value, ()))

    @cached_property
    def node_texts(self) -> dict[str, list[Literal]]:
        """The texts of each node. SKOS-XL and early conversions from OBO give a name as such a node."""
        texts = defaultdict(list)
        for predicate in SKOS_XL + "literalForm", RDFS + "label", RDF + "value":
            for node, text in self.graph[predicate]:
                if isinstance(text, tuple):
                    texts[node].append(text[:2])
        return texts

    # Links

    def read_class_axioms(self) -> None:
        graph, entries, ids = self.graph, self.entries, self.ids
        for child, parent in graph[SUBCLASS]:
            if entry := entries.get(child):
                if parent in ids:
                    entry.parents.append(ids[parent])
                else:
                    self.place_under(child, parent)
        for a, b in graph[EQUIVALENT]:
            for one, other in (a, b), (b, a):
                if one in entries and _is_named(other):
                    entries[one].equivalents.append(self.id(other))
                elif one in entries and _is_blank(other):
                    self.define(one, other)
        # OWL 1 puts the expression on the named class itself.
        for predicate in "intersectionOf", "unionOf", "complementOf", "onProperty":
            for subject in self.values(OWL + predicate).keys() & entries.keys():
                self.define(subject, subject)
        for whole, head in graph[OWL + "disjointUnionOf"]:
            for member in self.items(head):
                self.link(whole, Role.CHILD, member)

    def define(self, iri: str, expression: str) -> None:
        """Add the links that follow from a class being equivalent to `expression`."""
        self.place_under(iri, expression)
        for member in self.items(self.values(OWL + "unionOf").get(expression)):
            self.link(iri, Role.CHILD, member)
        # "A and not B" is B's opposite among the As. Beside a restriction, "not B" is just a condition.
        conjuncts = [expression, *self.items(self.values(OWL + "intersectionOf").get(expression))]
        complements = self.values(OWL + "complementOf")
        conditions = [node for node in conjuncts[1:] if _is_blank(node)] or conjuncts[:1]
        if len(conditions) == 1 and conditions[0] in complements:
            self.link(iri, Role.OPPOSITE, complements[conditions[0]])

    def place_under(self, iri: str, expression: Term) -> None:
        """Add the parents and other links that follow from a class being a subclass of `expression`."""
        intersections, properties = self.values(OWL + "intersectionOf"), self.values(OWL + "onProperty")
        queue, seen = [expression], {expression}
        for node in queue:
            if node == OBO_IN_OWL + "ObsoleteClass":
                self.entries[iri].obsolete = True
            elif _is_named(node) and node != iri:
                self.entries[iri].parents.append(self.id(node))
            elif node in intersections:
                queue += (item for item in self.items(intersections[node]) if item not in seen)
                seen.update(queue[len(seen) :])
            elif node in properties:
                role = self.roles.get(properties[node])
                if role in (Role.WHOLE, Role.PART, Role.CAUSE, Role.EFFECT, Role.OPPOSITE):
                    self.link(iri, role, self.filler(node), foreign=True)

    def filler(self, restriction: str) -> Term:
        """Return the class or value of which a restriction requires at least one, or None."""
        for predicate in "someValuesFrom", "hasValue":
            if found := self.values(OWL + predicate).get(restriction):
                return found
        for predicate in "minQualifiedCardinality", "qualifiedCardinality":
            number = self.values(OWL + predicate).get(restriction)
            if isinstance(number, tuple) and number[0].strip(" 0"):
                return self.values(OWL + "onClass").get(restriction)
        return None

    def link(self, subject: Term, role: Role, target: Term, *, foreign: bool = False) -> None:
        """Add a link between concepts. With `foreign`, the files need not describe the target."""
        if role not in LINK_FIELDS:
            subject, role, target = target, INVERSES[role], subject
        if subject in self.entries and (target in self.entries or (foreign and _is_named(target))):
            getattr(self.entries[subject], LINK_FIELDS[role]).append(self.id(target))

    def read_direct_links(self) -> None:
        for role in INVERSES:
            for subject, target in self.statements[role]:
                self.link(subject, role, target)
        placed = {
            iri
            for iri, _ in self.statements[Role.ANCESTOR]
            if iri in self.entries and self.entries[iri].parents
        }
        for subject, target in self.statements[Role.ANCESTOR]:
            if subject not in placed:
                self.link(subject, Role.PARENT, target)

    def read_individuals(self, individuals: Iterable[str]) -> None:
        for iri in individuals:
            self.entries[iri].individual = True
        for iri, kind in self.graph[TYPE] if individuals else ():
            if iri in individuals and (kind in self.entries or _is_blank(kind)):
                self.place_under(iri, kind)
        for a, b in self.graph[OWL + "sameAs"]:
            if a in self.entries and b in self.entries:
                self.entries[a].equivalents.append(self.ids[b])

    def read_history(self) -> None:
        """Read which concepts are obsolete, their replacements, and alternative ids."""
        entries = self.entries
        flags = ((iri, value[0]) for iri, value in self.statements[Role.OBSOLETE] if isinstance(value, tuple))
        obsolete = [iri for iri, flag in flags if flag.strip().lower() in ("true", "1", "yes")]
        for iri in obsolete + self.members.get(OWL + "DeprecatedClass", []):
            if iri in entries:
                entries[iri].obsolete = True
        for role, field in (Role.REPLACEMENT, "replaced_by"), (Role.ALTERNATIVE_ID, "alternative_ids"):
            for iri, value in self.statements[role]:
                if iri in entries:
                    other = value if isinstance(value, str) else value[0].strip()
                    getattr(entries[iri], field).append(self.id(other))

    # Walking blank nodes

    def values(self, predicate: str) -> dict[str, Term]:
        """Map each subject to its last value of this predicate."""
        if predicate not in self._values:
            self._values[predicate] = dict(self.graph.get(predicate, ()))
        return self._values[predicate]

    def items(self, cell: Term) -> list[Term]:
        """Return the distinct items of the RDF list that starts at `cell`. The list may be circular."""
        firsts, rests = self.values(FIRST), self.values(REST)
        cells = {}
        while cell in firsts and cell not in cells:
            cells[cell] = firsts[cell]
            cell = rests.get(cell)
        return list(dict.fromkeys(cells.values()))


def _is_named(term: Term) -> bool:
    return isinstance(term, str) and not term.startswith(_NO_CONCEPT)


def _share_namespace(a: Term, b: Term) -> bool:
    """Tell whether two IRIs are in one namespace, other than OBO's, which all its ontologies share."""
    if not _is_named(a) or not _is_named(b) or a.startswith(OBO):
        return False
    return a[: max(map(a.rfind, "#/:"))] == b[: max(map(b.rfind, "#/:"))]


def _ends_in_id(iri: str, identifier: str) -> bool:
    local = re.fullmatch(r"[\w.-]+:([^\s/]+)", identifier)
    return bool(local and iri.endswith(tuple(mark + local[1] for mark in "_/#")))


def _is_blank(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("_:")
