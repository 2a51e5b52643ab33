import doctest
import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bridge.ranking.rescorer
from bridge import Hit, SensebridgeError
from bridge.ranking import DEEP_SIGNALS, DEFAULT_WEIGHTS, SIGNALS, supports

WORDS = ["儿童", "电影", "影片", "的", "car", "auto", "repair", "the", "，", " ", " ", "\ud800"]
TEXT = st.lists(st.sampled_from(WORDS), max_size=30).map("".join)
HITS = st.lists(st.builds(Hit, TEXT, TEXT, st.floats(-5, 50)), max_size=8)


def best(rescorer, query, *hits):
    """The position of the winner among hits that the engine could not tell apart."""
    hits = [Hit(hit) if isinstance(hit, str) else hit for hit in hits]
    return rescorer.rank(query, hits).order[0]


def test_the_docstring_example_runs():
    assert doctest.testmod(bridge.ranking.rescorer) == (0, 2)


def test_every_signal_has_a_weight_and_wpl_and_synonyms_count():
    for weights in DEFAULT_WEIGHTS.values():
        assert weights.keys() == SIGNALS.keys() | DEEP_SIGNALS.keys()
        assert weights["wpl"] > 0
        assert weights["keywords"] > 0


@pytest.mark.parametrize(
    ("query", "other", "synonym"),
    [("car repair", "Roof repair", "Automobile repair"), ("电脑维修", "水管维修", "计算机维修")],
)
def test_a_synonym_beats_an_unrelated_word(rescorer, query, other, synonym):
    assert best(rescorer, query, other, synonym) == 1


def test_the_questions_word_order_wins(rescorer):
    assert best(rescorer, "北京到上海", "上海到北京", "北京到上海") == 1


def test_words_close_together_in_a_body_win(rescorer):
    filler = " ".join(f"word{number}" for number in range(60))
    apart, together = f"solar {filler} panel", f"solar panel {filler}"
    assert best(rescorer, "solar panel", Hit("", apart), Hit("", together)) == 1


@pytest.mark.parametrize(
    ("word", "titles", "gloss"),
    [
        ("bank", ["River bank erosion", "Fishing from the bank of a stream"], "sloping land"),
        ("bank", ["Bank loan interest rates", "Deposit money at the bank"], "financial"),
        ("病毒", ["电脑病毒查杀软件", "计算机程序感染病毒", "黑客用病毒攻击网络"], "software"),
        ("病毒", ["流感病毒疫苗", "病毒感染引起的疾病", "细菌和病毒的区别"], "infectious"),
    ],
)
def test_the_hits_choose_the_sense(rescorer, word, titles, gloss):
    (keyword,) = rescorer.explain(word, [Hit(title) for title in titles]).keywords
    assert gloss in keyword.senses[0].gloss


@given(TEXT.filter(supports), HITS, st.sampled_from(["blend", "paper"]))
def test_any_hits_come_back_once_in_score_order_with_bounded_signals(rescorer, query, hits, mode):
    ranking = rescorer.rank(query, hits, mode=mode)
    assert ranking.order == sorted(range(len(hits)), key=lambda n: -ranking.scores[n])
    for values in ranking.signals.values():
        assert all(0 <= value <= 1 + 1e-6 for value in values)


@given(TEXT.filter(supports), HITS.filter(bool))
def test_identical_hits_keep_the_engines_order(rescorer, query, hits):
    order = rescorer.rank(query, [*hits, hits[0]]).order
    assert order.index(0) < order.index(len(hits))


def test_the_order_does_not_depend_on_earlier_searches_or_on_threads(rescorer):
    def scores(query):
        return rescorer.rank(query, [Hit("儿童影片 car"), Hit("电影 auto repair")]).scores

    queries = ["儿童电影", "car repair"] * 20
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(scores, queries)) == [scores(query) for query in queries[:2]] * 20


def test_the_explanation_adds_up_and_marks_the_original_text(rescorer):
    explained = rescorer.explain("children's film", [Hit("Best ＦＩＬＭＳ and movies")])
    (title,) = explained.titles
    assert title.score == pytest.approx(
        sum(explained.weights[name] * value for name, value in title.signals.items()), abs=1e-5
    )
    marks = [(title.title[mark.start : mark.end], mark.synonym) for mark in title.marks]
    assert marks == [("ＦＩＬＭＳ", False), ("movies", True)]


def test_weights_can_be_overridden(rescorer):
    hits = [Hit("roof", score=2), Hit("car repair", score=1.9)]
    engine_only = {"en": dict.fromkeys(SIGNALS, 0) | {"engine": 1}}
    assert rescorer.rank("car repair", hits).order == [1, 0]
    assert rescorer.rank("car repair", hits, weights=engine_only).order == [0, 1]


@pytest.mark.parametrize(
    ("hit", "options", "cause"),
    [
        (Hit("car"), {"weights": {"fr": {}}}, "unknown language"),
        (Hit("car"), {"weights": {"en": {"wlp": 1}}}, "wlp: unknown signal"),
        (Hit("car"), {"weights": {"en": {"wpl": math.nan}}}, "not a number"),
        (Hit("car"), {"mode": "fast"}, "Unknown mode"),
        (Hit("car", score=math.inf), {}, "finite"),
    ],
)
def test_bad_input_names_its_cause(rescorer, hit, options, cause):
    with pytest.raises(SensebridgeError, match=cause):
        rescorer.rank("car", [hit], **options)


def test_a_list_of_places_is_no_synonym_of_the_first(rescorer):
    (expansion,) = rescorer.rank("亚洲", [], mode="paper").expansions
    assert "亚细亚" in expansion.synonyms
    assert "亚非拉" not in expansion.synonyms
