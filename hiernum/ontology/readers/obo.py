"""The OBO flat file format, 1.0 to 1.4. Only the tags in use are parsed, so faults in others do no harm."""

import re
from collections import defaultdict
from functools import cache

from hiernum.common.files import StrPath
from hiernum.ontology.draft import Draft, Entry
from hiernum.ontology.readers.rdf.properties import (
    INVERSES,
    LINK_FIELDS,
    Role,
    curie,
    property_roles,
    role_of,
)
from hiernum.ontology.readers.shared import malformed, unix_lines

Clause = tuple[str, str]

_ID_TAGS = {
    "is_a": "parents",
    "instance_of": "parents",
    "alt_id": "alternative_ids",
    "replaced_by": "replaced_by",
    "equivalent_to": "equivalents",
}
_TEXT_FIELDS = {
    Role.PREFERRED_LABEL: "synonyms",
    Role.NAME: "synonyms",
    Role.SYNONYM: "synonyms",
    Role.LOOSE_SYNONYM: "loose_synonyms",
    Role.DEFINITION: "definitions",
}
_SCOPES = "EXACT|RELATED|BROAD|NARROW"

_STANZA = re.compile(r"\n[ \t]*+\[(\w++)\](?=[ \t]*+(?:[!\n]|\Z))")
_CLAUSE = re.compile(
    r"\n[ \t]*+(synonym|is_a|id|name|def|property_value|alt_id|relationship|intersection_of|is_obsolete"
    r"|replaced_by|equivalent_to|union_of|instance_of|(?:exact|related|broad|narrow)_synonym)"
    r"[ \t]*+:[ \t]*+(.*)"
)
# As people type them: `Name:`, `ID:`, `is-a:`, and `is_a` without its colon.
_MISTYPED = re.compile(
    r"\n[ \t]*+(?!is_a:|[a-hj-z]|id:)"
    r"(?i:(is[_ -]?a(?=[ \t]*+:)|is_a(?=[ \t]))[ \t]*+:?|(id|name|def|synonym|alt_id|is_obsolete)[ \t]*+:)"
)
_ANY_CLAUSE = re.compile(r"\n[ \t]*+([\w-]++)[ \t]*+:[ \t]*+(.*)")
# Released files leave inner quotes unescaped, so a quote closes only before something that may follow one.
_AFTER_QUOTE = rf"[ \t]*+(?:$|[\[{{!]|(?i:{_SCOPES})\b|[^\s\"]++[ \t]*+(?:\[[^\"]*+)?$)"
_QUOTED = re.compile(rf'"([^"\\]*+(?:(?:\\.|"(?!{_AFTER_QUOTE}))[^"\\]*+)*+)"[ \t]*+([\w:-]*+)')
_BEFORE_COMMENT = re.compile(r"(?:\\.|[^!]|(?<=\S)!)*+")
_MODIFIER = re.compile(r"(?<!\S)\{\s*+[^\s={}]++\s*+=")
_LAST_MODIFIERS = re.compile(r'(?:[^"{}]++|"(?:\\.|[^"\\])*+")*+\}\s*+(?:!|$)')
_WORD = re.compile(r"(?:[^\s!{\\]++|\\.)++")
# The link holds only in some context, or says that there is no such thing.
_CONDITIONAL = re.compile(r'[{,]\s*(?:gci_|all_only\s*=\s*"?true|(?:(?:min|max)C|c)ardinality\s*=\s*"?0)')
_ESCAPE, _ESCAPED = re.compile(r"\\(.)"), {"n": "\n", "t": "\t", "W": " "}
_CONTINUATION = re.compile(r"\\(?<!\\\\)\n(?![ \t]*+(?:[\w-]++:|\[\w++\]|\n))")


class _OboSyntaxError(Exception):
    """A fault of syntax. Its arguments are the problem, and the text of the clause to blame or ""."""


def read_obo(text: str, path: StrPath) -> Draft:
    """Read the text of an OBO file into a draft. `path` is for messages."""
    text = unix_lines(text)
    # A continued line is joined by a mark that keeps the count of lines.
    tidy = _MISTYPED.sub(lambda tag: f"\n{(tag[2] or 'is_a').lower()}:", _CONTINUATION.sub("\r", text))
    pieces = _STANZA.split("\n" + tidy)
    reader, place = _OboReader(pieces), 0
    try:
        if any(tag == "id" for tag, _ in _CLAUSE.findall(pieces[0])):
            raise _OboSyntaxError("expected [Term] above the id", "id:")
        for place in range(2, len(pieces), 2):
            kind = pieces[place - 1].lower()
            if kind in ("term", "instance"):
                reader.stanza(pieces[place]).individual |= kind == "instance"
            elif kind not in ("typedef", "annotation"):
                raise _OboSyntaxError(
                    f"expected [Term], [Typedef] or [Instance], not [{pieces[place - 1]}]", ""
                )
    except _OboSyntaxError as fault:
        problem, clause = fault.args
        before = [*pieces[:place:2], pieces[place][: max(pieces[place].rfind(clause), 0) if clause else 0]]
        line = sum(piece.count("\n") + piece.count("\r") + 1 for piece in before) - 1
        raise malformed(path, line, "OBO", problem) from None
    _refuse_cut_off(text, path, reader.draft)
    return reader.finish()


class _OboReader:
    """Fills a draft stanza by stanza. `pieces` are the header, and then each stanza's kind and body."""

    def __init__(self, pieces: list[str]) -> None:
        header = _ANY_CLAUSE.findall(pieces[0])
        self.draft = Draft(imports=[_plain(value) for tag, value in header if tag == "import"])
        self.exact = {"EXACT"} | {
            value.split()[0].upper()
            for tag, value in header
            if tag == "synonymtypedef" and re.search(r'"\s*EXACT\b', value)
        }
        stanzas = zip(pieces[1::2], pieces[2::2], strict=True)
        roles = _roles([_ANY_CLAUSE.findall(body) for kind, body in stanzas if kind.lower() == "typedef"])
        self.role = cache(lambda relation: roles.get(relation) or role_of(relation))
        self.reversed_links: list[tuple[str, str, str]] = []

    def stanza(self, body: str) -> Entry:
        """Read the body of a [Term] or [Instance], and return its entry."""
        clauses = _CLAUSE.findall(body)
        if "\r" in body:
            clauses = [(tag, value.replace("\r", "")) for tag, value in clauses]
        own = _own_id([value for tag, value in clauses if tag == "id"])
        entry = self.draft.entries[own]
        for tag, value in clauses:
            if tag == "synonym":
                text, scope = _quoted(value)
                (entry.synonyms if scope.upper() in self.exact else entry.loose_synonyms).append((text, ""))
            elif tag in _ID_TAGS:
                if "{" not in value or not _CONDITIONAL.search(value):
                    getattr(entry, _ID_TAGS[tag]).append(_id(value, tag))
            elif tag == "name":
                entry.labels.append((_plain(value), ""))
            elif tag == "def":
                entry.definitions.append((_quoted(value, must_close=False)[0], ""))
            elif tag == "property_value":
                relation, _, rest = value.replace("\t", " ").partition(" ")
                if role := self.role(relation):
                    self.property(own, role, rest.strip())
            elif tag != "id":
                self.rare_clause(own, tag, value)
        return entry

    def rare_clause(self, own: str, tag: str, value: str) -> None:
        """Read a clause that `stanza` does not, such as `relationship`, for the term `own`."""
        entry = self.draft.entries[own]
        if tag == "is_obsolete":
            entry.obsolete |= _plain(value).strip('"').lower() == "true"
        elif tag.endswith("_synonym"):
            (entry.synonyms if tag == "exact_synonym" else entry.loose_synonyms).append(
                (_quoted(value)[0], "")
            )
        elif tag == "union_of":
            self.link(own, Role.CHILD, _id(value, tag))
        elif "{" not in value or not _CONDITIONAL.search(value):
            words = _WORD.findall(re.split("[!{]", value, maxsplit=1)[0])
            if len(words) > 1:
                self.link(own, self.role(words[0]), _id(words[1], tag))
            elif tag == "intersection_of":
                entry.parents.append(_id(value, tag))
            else:
                raise _OboSyntaxError(
                    "expected a relation and an id, such as `part_of X:1`", value or f"{tag}:"
                )

    def property(self, own: str, role: Role, value: str) -> None:
        """Read a `property_value` clause of the term `own`."""
        entry = self.draft.entries[own]
        text = _quoted(value, must_close=False)[0] if value.startswith('"') else ""
        if role in _TEXT_FIELDS and text:
            getattr(entry, _TEXT_FIELDS[role]).append((text, ""))
        elif role is Role.OBSOLETE:
            entry.obsolete |= text.lower() == "true"
        elif role is Role.REPLACEMENT and (text or value).strip('" '):
            entry.replaced_by.append(_id(text or value, "property_value"))
        elif _WORD.match(value) and not text:
            self.link(own, role, _id(value, "property_value"))

    def link(self, own: str, role: Role | None, target: str) -> None:
        if role in LINK_FIELDS:
            getattr(self.draft.entries[own], LINK_FIELDS[role]).append(target)
        elif role in INVERSES:
            self.reversed_links.append((target, LINK_FIELDS[INVERSES[role]], own))

    def finish(self) -> Draft:
        """Add the links that belong to their targets' entries, such as `has_part`, and return the draft."""
        for subject, field, target in self.reversed_links:
            if subject in self.draft.entries:
                getattr(self.draft.entries[subject], field).append(target)
        return self.draft


def _roles(typedefs: list[list[Clause]]) -> dict[str, Role]:
    """Work out the role of each relation from the [Typedef] stanzas."""
    stated: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for clauses in typedefs:
        words = [(tag, found[0]) for tag, value in clauses if (found := _WORD.match(value))]
        own = next((word for tag, word in words if tag == "id"), "")
        for tag, word in words:
            stated[tag].append((own, word))
        stated["label"] += ((own, _plain(value)) for tag, value in clauses if tag == "name")
    relations = stated["is_a"], stated["equivalent_to"], stated["inverse_of"]
    others = [(other, other) for pairs in relations for _, other in pairs]
    return property_roles(stated["id"] + stated["xref"] + stated["label"] + others, *relations)


def _own_id(values: list[str]) -> str:
    if not values:
        raise _OboSyntaxError("the stanza has no line `id: ...`", "")
    if len(values) > 1:
        raise _OboSyntaxError("the stanza has a second id; expected [Term] above it", values[-1])
    # Taking only the first word would merge `cargo ship` with `cargo plane`.
    if " " in values[0] and len(_WORD.findall(_uncommented(values[0]))) > 1:
        raise _OboSyntaxError(f"the id {values[0].strip()!r} has a space in it", values[0])
    return _id(values[0], "id")


def _id(value: str, tag: str) -> str:
    word = _WORD.match(value)
    if not word or word[0].endswith(":"):
        raise _OboSyntaxError(f"expected an id such as X:1 after `{tag}:`", value or f"{tag}:")
    identifier = _unescaped(word[0])
    return curie(identifier) if identifier.startswith("http") else identifier


def _quoted(value: str, *, must_close: bool = True) -> tuple[str, str]:
    """Return a quoted text and the word after it, such as a synonym's scope."""
    if quoted := _QUOTED.match(value):
        return _unescaped(quoted[1]), quoted[2]
    if not value.startswith('"'):
        bare = re.split(rf"(?<=\s)(?:({_SCOPES})\b|\[)", _plain(value), maxsplit=1)
        return bare[0].strip(" \t“”«»"), "".join(filter(None, bare[1:2]))
    if '"' in value[1:].replace('\\"', ""):
        return _unescaped(value[1 : value.rindex('"')]), ""
    if must_close:
        raise _OboSyntaxError("the quoted text has no closing quote", value)
    return _unescaped(value[1:]), ""


def _plain(value: str) -> str:
    """Return an unquoted value without its comment, modifiers and escapes."""
    return _unescaped(_uncommented(value)).strip()


def _uncommented(value: str) -> str:
    if "{" in value and (first := _MODIFIER.search(value)) and _LAST_MODIFIERS.match(value, first.end()):
        value = value[: first.start()]
    return _BEFORE_COMMENT.match(value)[0] if "!" in value else value  # type: ignore[index]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text) if "\\" in text else text


def _refuse_cut_off(text: str, path: StrPath, draft: Draft) -> None:
    """Refuse a file whose last line is unfinished. A missing final line break alone is no fault."""
    last = text[text.rfind("\n") + 1 :].strip()
    if not last or last.startswith("!") or not draft.entries:
        return
    tag, _, value = (part.strip() for part in last.partition(":"))
    _, closed, after = value[1:].replace('\\"', "").partition('"')
    open_quote = value.startswith('"') and (not closed or after.rfind("[") > after.rfind("]"))
    half_an_id = (
        tag == "is_a" and value not in draft.entries and any(i.startswith(value) for i in draft.entries)
    )
    if not value or open_quote or half_an_id:
        raise malformed(path, text.count("\n") + 1, "OBO", f"the file ends in the middle of {last[:60]!r}")
