import gzip

import pytest

from hiernum import HiernumError, Ontology

LICENCE = "  1 This software and database is being provided to you\n"
NOUNS = """00000001 06 n 01 vessel 0 001 ~ 00000002 n 0000 | a craft
00000002 06 n 02 ship 0 big_boat 1 001 @ 00000001 n 0000 | a large vessel; "the ship sailed"
00000003 06 n 01 hull 0 001 #p 00000002 n 0000 | a body
"""
ADJECTIVES = """00000001 00 a 01 hot 0 002 ! 00000002 a 0101 & 00000003 a 0000 | of high temperature
00000002 00 a 01 cold(p) 0 000 | of low temperature
00000003 00 s 01 torrid 0 001 & 00000001 a 0000 | very hot
"""


@pytest.mark.parametrize("inner", ["", "dict/"])
def test_the_database_and_lmf_give_the_same(files, inner):
    files.write((LICENCE + NOUNS).replace("\n", "  \r\n"), inner + "data.noun")
    files.write(gzip.compress((LICENCE + ADJECTIVES).encode()), inner + "data.adj.gz")
    options = {"relations": ["is-a", "part-of"]}
    wordnet = Ontology.load(files.folder, **options)
    assert files.facts(wordnet) == files.facts(Ontology.load(files.samples / "wordnet.xml", **options))
    assert files.parents_in(wordnet) == {
        **{"vessel": [], "ship": ["vessel"], "hull": ["ship"]},
        **{"hot": [], "cold": [], "torrid": ["hot"]},
    }
    ship = wordnet["00000002-n"]
    assert (ship.synonyms, ship.definition) == (("big boat",), "a large vessel")
    assert wordnet["00000002-a"].opposites == ("00000001-a",)


def test_verbs_have_frames_and_causes(files):
    files.write(
        "00000001 35 v 01 kill 0 001 > 00000002 v 0000 01 + 08 00 | cause to die\n"
        "00000002 30 v 01 die 0 000 01 + 02 00 | stop living\n",
        "data.verb",
    )
    assert files.parents_in(Ontology.load(files.folder, relations="cause-effect"))["die"] == ["kill"]


@pytest.mark.parametrize("rest", [NOUNS[:-30], NOUNS.partition("\n")[2]])
def test_a_damaged_database_is_refused(files, rest):
    files.write(LICENCE + rest, "data.noun")
    with pytest.raises(HiernumError, match=r"data.noun, line 4"):
        Ontology.load(files.folder)


def test_one_file_of_the_database_points_to_its_folder(files):
    assert "Give the folder" in files.refusal(LICENCE + NOUNS, "data.noun")
