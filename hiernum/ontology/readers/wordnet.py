"""Wordnets: Princeton's database files and WN-LMF. A synset is a concept, and its first word the label."""

import re
from collections import defaultdict
from pathlib import Path

from hiernum.common.files import StrPath, decode, read_bytes
from hiernum.errors import HiernumError
from hiernum.ontology.draft import Draft
from hiernum.ontology.readers.shared import malformed
from hiernum.ontology.readers.xmlfile import XmlFile

_FILES = ("data.noun", "data.verb", "data.adj", "data.adv")
_POINTERS = {
    "@": "hypernym",
    "@i": "instance_hypernym",
    "#p": "holo_part",
    "#m": "holo_member",
    "#s": "holo_substance",
    ">": "causes",
    "!": "antonym",
    "&": "similar",
}
# A relation -> the field of Entry that takes it, and whether it goes to the target's entry.
_RELATIONS = {
    "hypernym": ("parents", False),
    "instance_hypernym": ("parents", False),
    "hyponym": ("parents", True),
    "instance_hyponym": ("parents", True),
    "holonym": ("wholes", False),
    "meronym": ("wholes", True),
    "is_caused_by": ("causes", False),
    "causes": ("causes", True),
    "antonym": ("opposites", False),
}
for _kind in "part", "member", "substance", "portion", "location":
    _RELATIONS |= {f"holo_{_kind}": ("wholes", False), f"mero_{_kind}": ("wholes", True)}

_Link = tuple[str, str, str]


def database_files(folder: Path) -> list[Path]:
    """Return the data files in this folder or in its `dict`, where Princeton ships them."""
    names = [name + ending for name in _FILES for ending in ("", ".gz")]
    return [file for place in (folder, folder / "dict") for name in names if (file := place / name).is_file()]


def read_database(files: list[Path]) -> Draft:
    """Read Princeton's data files, such as `data.noun`, into a draft."""
    draft, satellites = Draft(), set()
    links: list[_Link] = []
    for file in files:
        lines = decode(read_bytes(file), file).split("\n")
        for number, line in enumerate(lines, 1):
            if line[:1].isspace() or not line:  # the licence
                continue
            try:
                head, gloss = line.split("|", 1)
                offset, _, kind, size, *fields = head.split()
                end = 2 * int(size, 16)
                pointers = fields[end + 1 : end + 1 + 4 * int(fields[end])]
                synset = _synset(offset, kind)
                for symbol, target, target_kind in zip(
                    pointers[::4], pointers[1::4], pointers[2::4], strict=True
                ):
                    if symbol in _POINTERS:
                        links.append((synset, _POINTERS[symbol], _synset(target, target_kind)))
            except (ValueError, IndexError) as error:
                raise malformed(file, number, "WordNet data", "expected a synset with its gloss") from error
            words = [re.sub(r"\(\w+\)$", "", word) if word[-1] == ")" else word for word in fields[:end:2]]
            _name(draft, synset, [(word.replace("_", " "), "en") for word in words])
            # Examples follow the definition, in quotes.
            draft.entries[synset].definitions.append((re.split(r'[;:]\s*"', gloss)[0].strip(" ;\r"), "en"))
            if kind == "s":
                satellites.add(synset)
        kind = _synset("", file.name.split(".")[1].replace("adv", "r")[0])
        if lost := next((to for _, _, to in links if to.endswith(kind) and to not in draft.entries), None):
            raise malformed(file, len(lines), "WordNet data", f"it ends without the synset {lost}")
    _link(draft, links, satellites)
    return draft


def read_lmf(file: XmlFile) -> Draft:
    """Read a WN-LMF file into a draft."""
    draft, satellites = Draft(), set()
    links: list[_Link] = []
    sense_links: list[_Link] = []
    synset_of: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    words: defaultdict[str, list[tuple[tuple[str, str], tuple[str, str]]]] = defaultdict(list)
    for lexicon, batch in file.records(level=2):
        language = lexicon.get("language", "").lower()
        for element in batch:
            id_ = element.get("id", "")
            if element.tag == "LexicalEntry" and (lemma := element.find("Lemma")) is not None:
                for sense in element.iterfind("Sense"):
                    sense_id = sense.get("id", "")
                    synset_of[sense_id] = synset = sense.get("synset", "")
                    words[synset].append(((id_, sense_id), (lemma.get("writtenForm", ""), language)))
                    sense_links += ((sense_id, to.get("relType", ""), to.get("target", "")) for to in sense)
            elif element.tag == "Synset":
                _require(id_, file.path)
                members[id_] = element.get("members", "").split()
                draft.entries[id_].definitions += (
                    (text.text or "", text.get("language", language))
                    for text in element.iterfind("Definition")
                )
                links += ((id_, to.get("relType", ""), to.get("target", "")) for to in element)
                if element.get("partOfSpeech") == "s":
                    satellites.add(id_)
    for synset, order in members.items():
        # `members` lists entries or senses, in the order of the synset's words.
        rank = {member: place for place, member in enumerate(order)}
        ranked = sorted(words[synset], key=lambda word: min(rank.get(key, len(rank)) for key in word[0]))
        _name(draft, synset, [name for _, name in ranked])
    links += (
        (synset_of[a], "antonym", synset_of.get(b, "")) for a, kind, b in sense_links if kind == "antonym"
    )
    _link(draft, links, satellites)
    return draft


def _require(id_: str, path: StrPath) -> None:
    if not id_:
        raise HiernumError(f"{path} is not valid WN-LMF: a Synset has no id. Give each one.")


def _synset(offset: str, kind: str) -> str:
    return f"{offset}-{'a' if kind == 's' else kind}"


def _name(draft: Draft, synset: str, words: list[tuple[str, str]]) -> None:
    entry = draft.entries[synset]
    entry.labels, entry.synonyms = words[:1], words[1:]


def _link(draft: Draft, links: list[_Link], satellites: set[str]) -> None:
    """Add each (synset, relation, target) to the entry that it belongs to."""
    entries = draft.entries
    for synset, relation, target in links:
        # Adjectives have no hypernyms, but a satellite such as "torrid" stands under its head, "hot".
        if relation == "similar" and synset in satellites and target not in satellites:
            relation = "hypernym"
        # A synset of another file has no word here, so it can be no concept.
        if relation in _RELATIONS and target in entries:
            field, reverse = _RELATIONS[relation]
            owner, other = (target, synset) if reverse else (synset, target)
            getattr(entries[owner], field).append(other)
