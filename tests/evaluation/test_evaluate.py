import json

import numpy as np
import pytest
from scipy import stats

from hiernum import HiernumError, evaluate
from hiernum.evaluation import bootstrap
from hiernum.sources import as_source
from hiernum.tables import write_table

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.normal(size=120).round(1)
GOOD, POOR = (TRUTH + RANDOM.normal(0, noise, len(TRUTH)) for noise in (0.3, 2))


def table(scores):
    return [(f"a{n}", f"b{n}", score) for n, score in enumerate(scores.tolist())]


def source(name, scores, rows=slice(None)):
    return as_source(table(scores)[rows]).named(name)


def test_figures_agree_with_scipy_on_the_covered_pairs():
    result = evaluate(source("s", GOOD, slice(90)), table(TRUTH))
    assert (result.covered, result.size, result.coverage) == (90, 120, 0.75)
    expected = [
        f(GOOD[:90], TRUTH[:90]).statistic for f in (stats.spearmanr, stats.pearsonr, stats.kendalltau)
    ]
    assert [result.spearman, result.pearson, result.kendall] == pytest.approx(expected)


def test_resamples_by_counts_equal_resamples_by_sorting(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 40)
    monkeypatch.setattr(bootstrap, "_CELLS_AT_ONCE", 1000)
    draws = [
        np.repeat(np.arange(120), row.astype(int)) for block in bootstrap._counts(120, 3) for row in block
    ]
    sides = [GOOD, POOR.round()]
    expected = [[stats.spearmanr(side[rows], TRUTH[rows]).statistic for rows in draws] for side in sides]
    assert bootstrap.resampled_spearman(TRUTH, sides, 3) == pytest.approx(np.array(expected))
    assert bootstrap.resampled_mean([GOOD], 3)[0] == pytest.approx([GOOD[rows].mean() for rows in draws])


def test_intervals_and_tests_are_calibrated(monkeypatch):
    """Two equally good sources whose errors are alike, as those of a base and its fine-tuned model are."""
    monkeypatch.setattr(bootstrap, "RESAMPLES", 300)
    random, held, alarms = np.random.default_rng(1), 0, 0
    true_spearman = 6 / np.pi * np.arcsin(1 / np.sqrt(2.09) / 2)
    for _ in range(200):
        truth, shared, *own = random.normal(size=(4, 80))
        found = evaluate([table(truth + shared + 0.3 * noise) for noise in own], table(truth))
        low, high = found.results[0].interval
        held += low <= true_spearman <= high
        alarms += found.differences[0].better is not None
    assert 180 <= held <= 198
    assert 1 <= alarms <= 18


def test_a_paired_test_sees_what_overlapping_intervals_hide():
    found = evaluate([source("old", POOR), source("new", 0.9 * POOR + 0.1 * TRUTH)], table(TRUTH))
    old, new = found.results
    (difference,) = found.differences
    assert old.interval[1] > new.spearman
    assert difference.difference == pytest.approx(new.spearman - old.spearman)
    assert (difference.better, difference.interval[0] > 0) == ("new", True)


def test_a_source_does_not_differ_from_itself():
    (difference,) = evaluate([table(GOOD), table(GOOD)], table(TRUTH)).differences
    assert (difference.difference, difference.p, difference.better) == (0, 1, None)


def test_sources_are_also_compared_where_all_cover():
    sources = [source("a", GOOD, slice(80)), source("b", POOR, slice(30, None)), lambda a, b: None]
    found = evaluate(sources, table(TRUTH))
    for name, scores in (("a", GOOD), ("b", POOR)):
        assert found[name, "pairs"].shared_size == 50
        assert found[name, "pairs"].shared_spearman == pytest.approx(
            stats.spearmanr(scores[30:80], TRUTH[30:80])[0]
        )
    assert [difference.size for difference in found.differences] == [50]
    with pytest.raises(HiernumError, match="3 results"):
        _ = found.spearman


def test_the_order_of_rows_changes_nothing():
    sources = [table(GOOD), table(POOR)]
    forth, back = (evaluate(sources, rows).as_dict() for rows in (table(TRUTH), table(TRUTH)[::-1]))
    assert forth == back


def test_breakdown():
    rows = [
        {"word1": a, "word2": b, "score": s, "POS": "NV"[n % 2]} for n, (a, b, s) in enumerate(table(TRUTH))
    ]
    found = evaluate(table(GOOD), [rows, table(TRUTH)], by="pos")
    assert [(result.benchmark, result.group) for result in found.groups] == [("pairs", "N"), ("pairs", "V")]
    assert found.groups[1].spearman == pytest.approx(stats.spearmanr(GOOD[1::2], TRUTH[1::2]).statistic)
    with pytest.raises(HiernumError, match=r"'genre'.*'POS'"):
        evaluate(table(GOOD), rows, by="genre")


@pytest.mark.parametrize(
    ("scorer", "benchmark", "message"),
    [
        (lambda a, b: 0.5, TRUTH, "every pair the same score, 0.5"),
        ({f"{c}{n}": [n + 1, 3 * n + 3] for c in "ab" for n in range(120)}, TRUTH, "the same score, 1,"),
        ({"yak": [1, 2]}, TRUTH, "covers none of the pairs"),
        (table(GOOD)[:2], TRUTH, "covers 2 of the pairs"),
        (table(GOOD), np.ones(20), "the benchmark gives every covered pair the same score"),
    ],
)
def test_no_figure_is_a_message(scorer, benchmark, message):
    with pytest.raises(HiernumError, match=message):
        evaluate(scorer, table(benchmark))
    beside = evaluate([scorer, table(POOR)], [table(benchmark), table(TRUTH)])
    assert beside.results[0].spearman is None
    assert message in str(beside)
    assert "nan" not in str(beside) + json.dumps(beside.as_dict()).lower()


def test_distances_given_as_scores_are_pointed_out():
    assert "in reverse" in evaluate(table(-GOOD), table(TRUTH)).note


def test_retrieval_ties_and_gaps_earn_nothing():
    scores = {"q1": [3, 2, 1, 0], "q2": [1, 1, 0, 0], "q3": [2, 2, 2, 2], "q4": [None] * 4}
    pairs = [(f"q{n}", f"d{n}") for n in (1, 2, 3, 4)]
    result = evaluate(lambda query, document: scores[query][int(document[1]) - 1], pairs)
    assert result.mrr == (1 + 1 / 2) / 4
    assert result.hits == {1: 0.25, 5: 0.5, 10: 0.5}
    assert result.covered == 3
    with pytest.raises(HiernumError, match="every document the same score"):
        evaluate(lambda a, b: 1, pairs)


def test_right_answers_do_not_compete():
    pairs = [("cat", "cats"), ("cat", "cattle"), ("dog", "dogs")]
    assert evaluate(lambda a, b: b.startswith(a), pairs).mrr == 1


def test_retrieval_from_a_folder(tmp_path):
    (tmp_path / "corpus.tsv").write_text("id\ttext\nD1\tcats\nD2\tdogs\nD3\tdogma\n")
    (tmp_path / "queries.csv").write_text("id,text\nD2,dog\nD1,cat\n")
    assert evaluate(lambda a, b: b.startswith(a), tmp_path).mrr == 0.75
    (tmp_path / "queries.csv").write_text("id,text\nD9,dog\n")
    with pytest.raises(HiernumError, match="the id 'D9'"):
        evaluate(lambda a, b: 1, tmp_path)


def test_a_table_with_broken_scores_is_not_taken_for_retrieval(tmp_path):
    (tmp_path / "a.csv").write_text("word1,word2,verdict\ncat,dog,high\ncar,bus,low\n")
    with pytest.raises(HiernumError, match="no column of scores"):
        evaluate(lambda a, b: 1, tmp_path / "a.csv")


def test_parts_of_speech_on_words_become_a_column(tmp_path):
    (tmp_path / "men").write_text("berry-n seed-n 37\nrun-v walk-v 30\nred-j sun-n 12\n")
    found = evaluate(
        [("berry", "seed", 3), ("run", "walk", 2), ("red", "sun", 1)], tmp_path / "men", by="POS"
    )
    assert found.spearman == pytest.approx(1)
    assert [result.group for result in found.groups] == ["j-n", "n", "v"]


def test_the_command(cli, tmp_path):
    paths = [tmp_path / name for name in ("people.csv", "good.tsv", "poor.xlsx")]
    for path, scores in zip(paths, (TRUTH, GOOD, POOR), strict=True):
        write_table(path, ("first", "second", "score"), table(scores))
    people, *sources = paths
    status, out, _ = cli("evaluate", *sources, "--benchmark", people)
    assert status == 0
    assert f"good.tsv   {stats.spearmanr(GOOD, TRUTH).statistic:.3f}" in out
    printed = json.loads(cli("evaluate", *sources, "--benchmark", people, "--json")[1])
    assert printed["differences"][0]["better"] == "good.tsv"
    status, _, err = cli("evaluate", *sources, "--benchmark", "simlx")
    assert (status, "SimLex-999" in err) == (1, True)


@pytest.mark.parametrize("name", ["saved.tsv", "saved.csv", "saved.xlsx", "saved.jsonl"])
def test_saved_scores_are_a_benchmark_and_a_source(cli, tmp_path, name):
    vectors, pairs, out = tmp_path / "v.txt", tmp_path / "pairs.txt", tmp_path / name
    vectors.write_text("cat 1 0\ndog 2 1\ncar 0 1\n=bus 1 5\n")
    pairs.write_text("word1,word2,score,\ncat,dog,9.5,N\ncat,car,1.5,N\ncar,=bus,7.5,V\ncar,yak,2.5,N\n")
    assert cli("save-scores", vectors, "--pairs", pairs, "--out", out)[:2] == (
        0,
        f"Wrote 3 scored pairs to {out}\n",
    )
    found = evaluate(vectors, out, by="column 4")
    assert (found.pearson, found.coverage, len(found.groups)) == (pytest.approx(1), 1, 2)
    assert evaluate(out, pairs).pearson == pytest.approx(evaluate(vectors, pairs).pearson)
    for own in (vectors, pairs):
        assert "is the input" in cli("save-scores", f"vectors:{vectors}", "--pairs", pairs, "--out", own)[2]
