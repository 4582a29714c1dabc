import random
from dataclasses import dataclass

import pytest

CYRILLIC = str.maketrans("abdegiklmnoprstuvz", "абдегиклмнопрстувз")


@dataclass
class World:
    """Two graphs over made-up things. `names` and `triples` have an item for each side; ids are integers."""

    names: list[dict[int, str]]
    triples: list[list[tuple[int, int, int]]]
    links: list[tuple[int, int]]

    def iri(self, side, entity):
        return f"http://example.org/{('left', 'right')[side]}/Q{entity}"

    @property
    def answer(self):
        return {(self.iri(0, a), self.iri(1, b)) for a, b in self.links}

    def as_turtle(self, folder):
        folder.mkdir(exist_ok=True)
        for side, name in enumerate(("left.ttl", "right.ttl")):
            lines = [
                f'<{self.iri(side, i)}> <http://www.w3.org/2000/01/rdf-schema#label> "{text}" .'
                for i, text in self.names[side].items()
                if text
            ]
            lines += [
                f"<{self.iri(side, h)}> <http://example.org/p{side}/r{r}> <{self.iri(side, t)}> ."
                for h, r, t in self.triples[side]
            ]
            (folder / name).write_text("\n".join(lines), encoding="utf-8")
        return folder / "left.ttl", folder / "right.ttl"

    def as_dbp15k(self, folder):
        folder.mkdir(exist_ok=True)
        files = {"ref_ent_ids": self.links}
        for side in 0, 1:
            files[f"ent_ids_{side + 1}"] = [(i, self.iri(side, i)) for i in self.names[side]]
            files[f"names_{side + 1}"] = self.names[side].items()
            files[f"triples_{side + 1}"] = self.triples[side]
        for name, rows in files.items():
            (folder / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
        return folder


def make_world(size=300, *, lonely=40, garbled=0.15, seed=0, numbering=0):
    """Each side lacks a tenth of the triples and has `lonely` things of its own. The right side's names
    are in Cyrillic, and a `garbled` share are unrelated. `numbering` changes only ids and the rows' order."""
    draw, shuffler = random.Random(seed), random.Random(numbering)

    def word():
        return "".join(draw.choice("bdgklmnprstvz") + draw.choice("aeiou") for _ in range(draw.randint(2, 4)))

    total = size + 2 * lonely
    spelt = [f"{word()} {word()}" for _ in range(total)]
    triples = [
        (h, draw.randrange(6), int(total * draw.random() ** 1.5)) for h in range(total) for _ in range(4)
    ]
    ids, kinds = shuffler.sample(range(10 * total), 2 * total), shuffler.sample(range(12), 12)
    names, kept = [], []
    for side, own in enumerate((range(size + lonely), [*range(size), *range(size + lonely, total)])):
        number = {i: ids[side * total + i] for i in own}
        texts = [spelt[i] for i in own]
        if side:
            texts = [
                (f"{word()} {word()}" if draw.random() < garbled else t).translate(CYRILLIC) for t in texts
            ]
        rows = list(zip(number.values(), texts, strict=True))
        names.append(dict(shuffler.sample(rows, len(rows))))
        edges = [
            (number[h], kinds[6 * side + r], number[t])
            for h, r, t in triples
            if h in number and t in number and draw.random() < 0.9
        ]
        kept.append(shuffler.sample(edges, len(edges)))
    return World(names, kept, [(ids[i], ids[total + i]) for i in range(size)])


@pytest.fixture(scope="session")
def world_of():
    return make_world


@pytest.fixture(scope="session")
def world():
    return make_world()


@pytest.fixture(scope="session")
def folder(world, tmp_path_factory):
    return world.as_dbp15k(tmp_path_factory.mktemp("world"))


@pytest.fixture
def obo(tmp_path):
    """`obo("A", "1 heart", "2 left ventricle|LV < 1")` writes an ontology of A:1 and A:2."""

    def write(prefix, *terms):
        text = "format-version: 1.2\n"
        for term in terms:
            said, _, parents = term.partition(" < ")
            number, names = said.split(" ", 1)
            label, *synonyms = names.split("|")
            text += f"\n[Term]\nid: {prefix}:{number}\nname: {label}\n"
            text += "".join(f'synonym: "{synonym}" EXACT []\n' for synonym in synonyms)
            text += "".join(f"is_a: {prefix}:{parent}\n" for parent in parents.split())
        (tmp_path / f"{prefix}.obo").write_text(text, encoding="utf-8")
        return tmp_path / f"{prefix}.obo"

    return write
