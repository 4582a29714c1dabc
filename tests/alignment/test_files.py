import gzip
import json
import shutil

import pytest
import rdflib
from rdflib.namespace import OWL, SKOS

from hiernum import HiernumError, align
from hiernum.alignment.graphs import Entity, make_graph
from hiernum.alignment.io.graph_reader import read_graph

TERMS = "1 heart", "2 liver", "3 lung"
OBO = "http://purl.obolibrary.org/obo/"
CELL = (
    '<map><Cell><entity1 rdf:resource="{}"/><entity2 rdf:resource="{}"/><relation>{}</relation></Cell></map>'
)
# Each says that A:1 is B:1 and that A:2 is B:3.
REFERENCES = {
    "links": "A:1\tB:1\nA:2\tB:3\n",
    "turned.tsv": "B:1\tA:1\r\nB:3\tA:2\r\n\r\n",
    "header.csv": "\ufeffMy links\n\nnote;Right;Left\nx;B:1;A:1\n; B:3 ;A:2\n",
    "other-header.csv": "mouse,human\nA:1,B:1\nA:2,B:3\n",
    "predicates.csv": f"subject,predicate,object\nA:1,owl:sameAs,B:1\nA:2,<{SKOS.exactMatch}>,B:3\n"
    "A:3,skos:broadMatch,B:3\n",
    "relations.tsv": "SrcEntity\tTgtEntity\tRelation\nA:1\tB:1\t=\nA:2\tB:3\texact\nA:3\tB:3\tnarrower\n",
    "signs.tsv": "A:1\tB:1\t=\t1.0\nA:2\tB:3\t=\t0.9\nA:3\tB:3\t<\t1.0\n",
    "numbered.csv": ",mouse,human\n0,A:1,B:1\n1,A:2,B:3\n",
    "gap.csv": "A:1,B:1,checked\nA:3,,no partner\nA:2,B:3,\n",
    "spaces.txt": f"<{OBO}A_1> <{OBO}B_1>\nA:2 B:3\n",
    "links.json": '[{"left": "A:1", "right": "B:1"}, {"left": "A:2", "right": "B:3"}]',
    "links.sssom.tsv": f'#curie_map:\n#  x: "{OBO}A_"\n'
    "subject_id\tpredicate_id\tpredicate_modifier\tobject_id\n"
    "x:1\tskos:exactMatch\t\tB:1\nx:2\towl:equivalentClass\t\tB:3\n"
    "x:3\tskos:broadMatch\t\tB:3\nx:2\tskos:exactMatch\tNot\tB:2\nx:3\tskos:exactMatch\t\tsssom:NoTermFound\n",
    "reference.rdf": '<?xml version="1.0"?><rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/'
    'alignment" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Alignment>'
    + "".join(CELL.format(f"{OBO}A_{a}", f"{OBO}B_{b}", r) for a, b, r in ("11=", "23=", "33>"))
    + "</Alignment></rdf:RDF>",
    "links.ttl": f"<{OBO}A_1> <{OWL.sameAs}> <{OBO}B_1> . <{OBO}A_2> <{SKOS.exactMatch}> <{OBO}B_3> .",
}


@pytest.fixture
def organs(obo):
    return align(obo("A", *TERMS), obo("B", *TERMS))


@pytest.mark.parametrize("name", REFERENCES)
def test_every_form_of_reference_gives_the_same_figures(name, organs, tmp_path):
    (tmp_path / name).write_bytes(REFERENCES[name].encode())
    scores = organs.evaluate(tmp_path / name)
    assert scores.links == 2
    assert [scores.matching[0][key] for key in ("matches", "precision", "recall", "f1")] == [
        3,
        1 / 3,
        0.5,
        0.4,
    ]
    assert scores.ranking[0]["hits@1"] == 0.5


def test_a_link_to_an_unknown_entity_is_a_miss(organs, caplog):
    scores = organs.evaluate([("A:1", "B:1"), ("A:2", "B:9")])
    assert scores.ranking[0]["hits@50"] == scores.matching[0]["recall"] == 0.5
    assert "B:9" in caplog.text


def test_a_partial_reference_judges_only_its_own_entities(organs):
    rows = [row for row in organs.evaluate({"A:1": "B:1"}).matching if row["method"] == "seu"]
    assert [row["precision"] for row in rows] == [1 / 3, 1]


def test_the_reference_only_scores(cli, folder, tmp_path):
    assert cli("align", folder, "--out", tmp_path / "a.tsv")[0] == 0
    code, out, _ = cli(
        "align", folder, "--out", tmp_path / "b.tsv", "--reference", folder / "ref_ent_ids", "--json"
    )
    assert code == 0 and (tmp_path / "a.tsv").read_bytes() == (tmp_path / "b.tsv").read_bytes()
    ranking = json.loads(out)["ranking"]
    assert [(row["candidates"], row["method"]) for row in ranking] == [
        (candidates, method)
        for candidates in ("every entity", "the reference's entities")
        for method in ("seu", "names only")
    ]
    assert ranking[0]["hits@1"] > 0.98 > 0.9 > ranking[1]["hits@1"]


def test_gzipped_folders_and_the_openea_layout(world, folder, tmp_path):
    for file in folder.iterdir():
        (tmp_path / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes().replace(b"\n", b"\r\n")))
    expected = [(match.left, match.right, match.score) for match in align(folder)]
    assert [(match.left, match.right, match.score) for match in align(tmp_path)] == expected
    (openea := tmp_path / "openea").mkdir()
    for side in 0, 1:
        links = (f"{world.iri(side, h)}\tr{r}\t{world.iri(side, t)}\n" for h, r, t in world.triples[side])
        names = (
            f'{world.iri(side, i)}\t{rdflib.FOAF.name}\t"{name}"@xx\n'
            for i, name in world.names[side].items()
        )
        (openea / f"rel_triples_{side + 1}").write_text("".join(links), "utf-8")
        (openea / f"attr_triples_{side + 1}").write_text("".join(names), "utf-8")
    assert {(match.left, match.right, match.score) for match in align(openea)} == set(expected)


def test_an_openea_entity_may_have_only_a_name(tmp_path):
    for side in "12":
        (tmp_path / f"rel_triples_{side}").write_text(f"E{side}1\tin\tE{side}2\n")
        (tmp_path / f"names_{side}").write_text(f"E{side}1\tParis\nE{side}2\tFrance\nE{side}3\tAtlantis\n")
    assert {(match.left, match.right) for match in align(tmp_path)} == {(f"E1{n}", f"E2{n}") for n in "123"}


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("triples_1", "1\t2", r"triples_1, line \d+: expected 3 cells"),
        ("ent_ids_1", "9999\ta\tchecked", r"ent_ids_1, line \d+: expected 2 cells"),
        ("triples_2", "x\t1\ty", "'x' is not in ent_ids_2"),
        ("ent_ids_1", "7\ta\n7\tb", "the id 7 is given twice"),
        ("ent_ids_2", None, "lacks the file ent_ids_2"),
        ("ent_ids_1", None, "is not a folder with ent_ids_1"),
    ],
)
def test_faults_in_a_folder(name, line, message, folder, tmp_path):
    file = shutil.copytree(folder, tmp_path / "copy") / name
    if line:
        file.write_text(file.read_text("utf-8") + line, "utf-8")
    else:
        file.unlink()
    with pytest.raises(HiernumError, match=message):
        align(file.parent)


def test_rdf_is_a_graph_if_it_describes_things(tmp_path, zoo_file):
    (tmp_path / "g.ttl").write_text(
        f"""@prefix : <http://e.org/> . :City a <{OWL.Class}> .
        :Paris a :City; <{SKOS.altLabel}> "Lutetia"; :place [ :lat 48.9 ]; <{OWL.sameAs}> :Q90 .
        :NewYork a :City; :twin :Paris; <{rdflib.SDO.sameAs}> :Q60 ."""
    )
    graph = read_graph(tmp_path / "g.ttl")
    assert sorted(list(entity.names) for entity in graph.entities) == [
        ["city"],
        ["new york"],
        ["paris", "Lutetia"],
    ]
    assert (len(graph.triples), graph.values, graph.ancestors) == (3, ["48.9"], None)
    assert len(read_graph(rdflib.Graph().parse(tmp_path / "g.ttl"))) == 3
    assert len(read_graph(tmp_path / "g.ttl", "ontology")) == 1
    assert read_graph(zoo_file).ancestors is not None and read_graph(zoo_file, "graph").ancestors is None


AWKWARD = {
    'http://dbpedia.org/resource/"Weird_Al"_Yankovic': '"Weird Al" Yankovic',
    "http://dbpedia.org/resource/AC/DC": "=AC/DC+1",
    "http://ru.dbpedia.org/resource/Ригали,_Джастин": "Ригали,\tДжастин",
    "http://fr.dbpedia.org/resource/Ça_va%3F_(film)": "Ça va? (film)",
    "http://mouse.owl#MA_1": "mouse # 1",
    "HP:0001250": "seizure",
    "Animals > Pets": "pets",
}


@pytest.mark.parametrize("name", ["m.tsv", "m.sssom.tsv.gz", "m.ttl", "m.csv", "m.xlsx", "m.json"])
def test_what_is_written_reads_back(name, tmp_path):
    graph = make_graph("g", {i: Entity(text, [text]) for i, text in AWKWARD.items()})
    found = align(graph, graph)
    found.save(tmp_path / name)
    scores = found.evaluate(tmp_path / name)
    assert (scores.links, scores.matching[0]["f1"]) == (len(AWKWARD), 1)
    if name == "m.tsv":
        text = (tmp_path / name).read_text("utf-8")
        assert "dbpedia:AC/DC\t'=AC/DC+1\towl:sameAs" in text and "\nmouse:MA_1\t" in text
        assert "\nfr.dbpedia:%C3%87a_va%3F_(film)\t" in text
        assert f'#   HP: "{OBO}HP_"' in text and "\nHP:0001250\t" in text


def test_turtle_carries_confidences(organs, tmp_path):
    for predicate, iri in (None, SKOS.exactMatch), ("owl:sameAs", OWL.sameAs):
        organs.save(tmp_path / "m.ttl", predicate=predicate)
        graph = rdflib.Graph().parse(tmp_path / "m.ttl")
        assert {(str(a), str(b)) for a, b in graph[:iri]} == {(f"{OBO}A_{i}", f"{OBO}B_{i}") for i in "123"}
        confidences = graph.objects(None, rdflib.URIRef("https://w3id.org/sssom/confidence"))
        assert sorted(map(float, confidences)) == sorted(match.score for match in organs)


def test_the_command_loses_no_file(cli, obo, tmp_path, zoo_file):
    left, right, other = obo("A", *TERMS), obo("B", *TERMS), shutil.copy(zoo_file, tmp_path)
    (links := tmp_path / "links.tsv").write_text("A:1\tB:1\n")
    assert "is the input" in cli("align", left, right, "--reference", links, "--out", links)[2]
    assert "not overwritten" in cli("align", left, right, "--out", other)[2]
    assert "For Turtle" in cli("align", left, right, "--out", tmp_path / "m.doc")[2]
    assert "two files" in cli("align", left)[2]
    assert links.read_text() == "A:1\tB:1\n" and (tmp_path / "zoo.ttl").read_bytes() == zoo_file.read_bytes()
    assert cli("align", left, right)[1].splitlines()[1].split()[:4] == ["A:1", "heart", "B:1", "heart"]


def test_no_matches_make_a_header_alone(obo, tmp_path):
    align(obo("A", "1 heart"), obo("B", "1 tractor")).save(tmp_path / "m.tsv")
    assert (tmp_path / "m.tsv").read_text().splitlines()[-1].startswith("subject_id")


def test_the_plot_has_a_colour_for_each_side(cli, world_of, tmp_path):
    assert cli("align", *world_of(20, lonely=3).as_turtle(tmp_path), "--plot", tmp_path / "p.svg")[0] == 0
    picture = (tmp_path / "p.svg").read_text("utf-8")
    assert picture.count("#0072b2") > 23 < picture.count("#e69f00")
    assert "left.ttl" in picture and "right.ttl" in picture
