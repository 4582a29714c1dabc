"""What a property means for a concept, known by its standard IRI or by what its author called it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto

from hiernum.ontology.readers.rdf.triples import SKOS


class Role(Enum):
    """What the object of a statement is to its subject."""

    PREFERRED_LABEL = auto()
    LABEL = auto()
    NAME = auto()  # the label if there is no other, else a synonym
    SYNONYM = auto()
    LOOSE_SYNONYM = auto()
    DEFINITION = auto()
    COMMENT = auto()  # the definition if there is no other
    PARENT = auto()
    CHILD = auto()
    ANCESTOR = auto()  # a parent if there is no other
    WHOLE = auto()
    PART = auto()
    CAUSE = auto()
    EFFECT = auto()
    OPPOSITE = auto()
    OBSOLETE = auto()
    REPLACEMENT = auto()
    ALTERNATIVE_ID = auto()


# IRIs, OBO ids, and the local names or labels of properties as `_key` writes them.
_NAMES = {
    Role.PREFERRED_LABEL: "preflabel preferredlabel",
    Role.LABEL: "label",
    Role.NAME: "name title preferredname preferredterm prefname IAO:0000111 название",
    Role.SYNONYM: "synonym synonyms exactsynonym altlabel alternativelabel alternatelabel hiddenlabel "
    "alternativeterm alternativename alternatename altname alias acronym abbreviation fullsyn "
    "http://purl.org/dc/terms/alternative IAO:0000118 IAO:0000589 синоним",
    Role.LOOSE_SYNONYM: "relatedsynonym broadsynonym narrowsynonym",
    Role.DEFINITION: "definition def textualdefinition naturallanguagedefinition gloss "
    "IAO:0000115 IAO:0000600 определение",
    Role.COMMENT: "comment description scopenote",
    Role.PARENT: "subclassof isa kindof broader broaderterm broadergeneric broaderinstantial hypernym",
    Role.CHILD: "narrower narrowerterm narrowergeneric narrowerinstantial hyponym",
    Role.ANCESTOR: "broadertransitive",
    Role.WHOLE: "partof directpartof partofdirectly properpartof componentof constitutionalpartof "
    "regionalpartof holonym broaderpartitive BFO:0000050 BFO:0000132 BFO:0000176 являетсячастью",
    Role.PART: "haspart hasparts hasdirectpart haspartdirectly hasproperpart hascomponent consistsof "
    "composedof meronym narrowerpartitive BFO:0000051 BFO:0000117 BFO:0000178 имеетчасть состоитиз",
    Role.CAUSE: "causedby hascause effectof consequenceof resultof resultsfrom dueto triggeredby inducedby "
    "causallydownstreamof RO:0002404 вызвано имеетпричину являетсяследствием",
    Role.EFFECT: "causes cancause maycause causeof leadsto resultsin haseffect hasconsequence triggers "
    "induces causallyupstreamof RO:0002411 RO:0003302 RO:0003303 вызывает приводитк являетсяпричиной",
    Role.OPPOSITE: "opposite oppositeof oppositeto antonym antonymof RO:0002604 противоположно антоним",
    Role.OBSOLETE: "deprecated obsolete",
    Role.REPLACEMENT: "replacedby termreplacedby IAO:0100001",
    Role.ALTERNATIVE_ID: "alternativeid altid",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}

INVERSES = {Role.WHOLE: Role.PART, Role.CAUSE: Role.EFFECT, Role.PARENT: Role.CHILD}
INVERSES |= {b: a for a, b in INVERSES.items()} | {Role.OPPOSITE: Role.OPPOSITE}
# The fields of Entry that hold links. The other links are stated on their targets, by their inverses.
LINK_FIELDS = {Role.PARENT: "parents", Role.WHOLE: "wholes", Role.CAUSE: "causes", Role.OPPOSITE: "opposites"}

_OBO_TERM = re.compile(
    r"(?:https?://purl\.obolibrary\.org/obo/|http://purl\.org/obo/owl/\w+#)"
    r"(?:([A-Za-z]\w*)_(\d++)|([A-Za-z][A-Za-z0-9]*+)_([^#/]++))"
).fullmatch


def curie(iri: str) -> str:
    """Return the CURIE of an OBO term's IRI, and any other IRI as it is.

    >>> curie("http://purl.obolibrary.org/obo/HP_0001250")
    'HP:0001250'
    """
    term = _OBO_TERM(iri)
    if not term:
        return iri
    return f"{term[1]}:{term[2]}" if term[1] else f"{term[3]}:{term[4]}"


def role_of(name: str) -> Role | None:
    """Return the role of a property with this IRI, OBO id or label, or None.

    >>> [role_of(name).name for name in ("http://example.org/o#isPartOf", "BFO:0000051", "leads to")]
    ['WHOLE', 'PART', 'EFFECT']
    """
    key = _key(name)
    return _ROLES.get(curie(name)) or _ROLES.get(key) or _ROLES.get(re.sub("^(has|is)", "", key))


def property_roles(
    names: Iterable[tuple[str, str]],
    subproperties: Iterable[tuple[str, str]],
    equivalents: Iterable[tuple[str, str]],
    inverses: Iterable[tuple[str, str]],
) -> dict[str, Role]:
    """Give each property the role of its first known name, else of its superproperty, equivalent or inverse.

    `names` are (property, name) pairs, and `subproperties` are (narrow, broad) pairs.
    """
    heirs: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
    for narrow, broad in subproperties:
        heirs[broad].append((narrow, False))
    for pairs, inverse in (equivalents, False), (inverses, True):
        for a, b in pairs:
            heirs[a].append((b, inverse))
            heirs[b].append((a, inverse))
    roles: dict[str, Role] = {}
    for own, name in names:
        if own not in roles and (role := role_of(name)):
            roles[own] = role
    queue = sorted(roles)
    for own in queue:
        role = Role.NAME if roles[own] in (Role.PREFERRED_LABEL, Role.LABEL) else roles[own]
        for heir, inverse in heirs.get(own, ()):
            passed = INVERSES.get(role) if inverse else role
            # Editors file any note under rdfs:comment, and SKOS files its mappings under skos:broader.
            if passed and passed is not Role.COMMENT and heir not in roles and not heir.startswith(SKOS):
                roles[heir] = passed
                queue.append(heir)
    return roles


def _key(name: str) -> str:
    # Converters from OBO put UNDEFINED_ or OBO_REL_ before a relation's name.
    local = re.sub("^(UNDEFINED|OBO_REL)_", "", re.split("[#/:]", name)[-1])
    return re.sub(r"[\W_]", "", local).lower()
