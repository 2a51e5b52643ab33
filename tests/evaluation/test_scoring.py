import math

import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bridge.evaluation.baselines import word_overlap, wordnet_similarity
from bridge.evaluation.collection import Collection
from bridge.evaluation.fitting import Example
from bridge.evaluation.measures import MEASURES
from bridge.evaluation.report import Estimate, Run, compare
from bridge.evaluation.tuning import tune
from bridge.ranking import DEFAULT_WEIGHTS, SIGNALS


def test_measures_match_a_calculation_by_hand_and_an_empty_result_counts():
    grades = {"1": {"a": 2, "b": 1}, "2": {"c": 1}}
    collection = Collection("tiny", {"1": "one", "2": "two"}, grades, None)
    runs = {"off": Run({"1": ["x", "b"], "2": []}), "blend": Run({"1": ["a", "b"], "2": []})}
    off, blend = compare(collection, runs).modes.values()
    ndcg = (1 / math.log2(3)) / (2 + 1 / math.log2(3))
    assert {name: estimate.mean for name, estimate in off.measures.items()} == pytest.approx(
        {"nDCG@10": ndcg / 2, "MAP": 0.125, "Recall": 0.25, "P@30": 1 / 60, "MRR": 0.25}
    )
    assert (blend.won, blend.lost, blend.won_most[0].query) == (1, 0, "one")
    assert blend.changes["nDCG@10"].low < 0 < blend.changes["nDCG@10"].mean
    assert (blend.measures["nDCG@10"].low, blend.measures["nDCG@10"].high) == (0, 1)


@given(st.lists(st.integers(0, 3), min_size=2, max_size=40), st.integers(1, 40))
def test_measures_are_trec_evals_on_any_scale_of_grades(grades, depth):
    judged = {"q": {str(n): grade for n, grade in enumerate(grades)}}
    run = {"q": {str(n): -float(n) for n in range(min(depth, len(grades)))}}
    theirs = list(map(ir_measures.parse_measure, ("nDCG@10", "AP", "SetR", "P@30", "RR")))
    expected = ir_measures.calc_aggregate(theirs, judged, run)
    tenths = [grade / 10 for grade in grades]
    ours = [measure(tenths[:depth], tenths) for measure in MEASURES.values()]
    assert ours == pytest.approx([expected[measure] for measure in theirs])


def test_the_papers_baselines(rescorer):
    assert word_overlap("儿童电影有哪些", "经典儿童电影") == 2 * 2 / (2 + 3)
    assert word_overlap("电影", "影片") == 0
    assert wordnet_similarity("电影", "影片") == 1
    assert 1 > wordnet_similarity("dog", "wolf") > wordnet_similarity("dog", "invoice")


def windows(count, judge):
    random = np.random.default_rng(0)
    examples = []
    for signals in random.random((count, 20, len(SIGNALS))):
        grades = np.zeros(20)
        grades[judge(signals, random)] = 1
        examples.append(Example("en", signals, list(SIGNALS), signals.sum(axis=1), grades, 1.0))
    return examples


def test_tuning_finds_the_signal_that_the_judgements_follow():
    column = list(SIGNALS).index("wpl")
    result = tune(windows(60, lambda signals, _: signals[:, column].argmax()))
    assert result.is_better
    assert result.weights.keys() == {"en"}
    assert result.weights["en"]["wpl"] > DEFAULT_WEIGHTS["en"]["wpl"]


def test_tuning_is_not_fooled_by_noise():
    assert not tune(windows(60, lambda _, random: random.integers(20))).is_better


@pytest.mark.parametrize("count", [2, 3, 10, 100, 100_000])
def test_an_interval_is_students(count):
    values = np.random.default_rng(0).uniform(0.49, 0.51, count)
    _, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert Estimate.of(values.tolist()).high == pytest.approx(high, abs=1e-7)
