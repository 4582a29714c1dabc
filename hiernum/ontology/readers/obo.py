"""The OBO flat file format, 1.0 to 1.4. Only the tags that we use are parsed, so faults in others do no harm."""

import re

from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.ontology.draft import Draft, Entry

_RELATIONS = {
    "part_of": ("wholes", False),
    "BFO:0000050": ("wholes", False),
    "has_part": ("wholes", True),
    "BFO:0000051": ("wholes", True),
}
_STANZA = re.compile(r"\n[ \t]*\[(\w+)\]")
_CLAUSE = re.compile(
    r"\n[ \t]*(synonym|is_a|id|name|def|alt_id|relationship|intersection_of|is_obsolete|replaced_by"
    r"|equivalent_to|instance_of|(?:exact|related|broad|narrow)_synonym|import)[ \t]*:[ \t]*(.*)"
)
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"[ \t]*(\w*)')


def read_obo(text: str, path: StrPath) -> Draft:
    draft = Draft()
    header, *stanzas = _STANZA.split("\n" + text.replace("\r\n", "\n"))
    draft.imports = [value.strip() for tag, value in _CLAUSE.findall(header) if tag == "import"]
    for kind, body in zip(stanzas[::2], stanzas[1::2], strict=True):
        if kind != "Term":
            continue
        clauses = _CLAUSE.findall(body)
        if not clauses or clauses[0][0] != "id":
            raise HiernumError(f"{path}: a stanza has no id.")
        entry: Entry = draft.entries[clauses[0][1].split()[0]]
        for tag, value in clauses:
            if tag == "is_a":
                entry.parents.append(value.split()[0])
            elif tag == "name":
                entry.labels.append((value, ""))
            elif tag == "alt_id":
                entry.alternative_ids.append(value.split()[0])
            elif tag == "replaced_by":
                entry.replaced_by.append(value.split()[0])
            elif tag == "is_obsolete":
                entry.obsolete = value.startswith("true")
            elif tag in ("def", "synonym") and (quoted := _QUOTED.match(value)):
                names = entry.synonyms if quoted[2] == "EXACT" else entry.loose_synonyms
                (entry.definitions if tag == "def" else names).append((quoted[1].replace("\\", ""), ""))
    return draft
