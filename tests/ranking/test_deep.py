import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge import Hit, Models, Rescorer
from bridge.ranking import DEEP_SIGNALS, documents
from bridge.ranking.blend import weights_for
from bridge.ranking.deep import LEAST_TOKENS, ModelScores, fuse
from tests.ranking.test_meaning import CASES

FILLER = "Nothing of note was said in this part of the report. " * 15
WORDS = st.lists(st.sampled_from(["red", "apple", "pie", "car", "电影", "\ud800", "."]), max_size=6)
HITS = st.lists(st.tuples(*[WORDS.map(" ".join)] * 2).map(lambda texts: Hit(*texts)), max_size=30)


def test_deep_finds_more_paraphrases_than_the_blend(rescorer):
    def wins(mode):
        windows = ((query, [*map(Hit, wrong), Hit(right)]) for query, right, *wrong in CASES)
        return sum(
            rescorer.rank(q, hits, mode=mode).order[0] == len(hits) - 1 for q, hits in windows
        )

    assert wins("deep") >= wins("blend") + 3


def test_the_model_reads_the_title_and_the_passage_that_answers(rescorer):
    hit = Hit("Annual report", f"{FILLER}The bridge was opened in 1932. {FILLER}")
    [text] = rescorer.rank("when was the bridge opened", [hit], mode="deep").read.values()
    assert text.startswith("Annual report ")
    assert "The bridge was opened in 1932." in text
    assert len(text) < 650


@pytest.mark.parametrize(("body", "read"), [("", 5), (FILLER, 3)])
def test_the_budget_is_in_tokens(body, read):
    hits = [Hit(f"red car {n}", body) for n in range(30)]
    ranking = Rescorer(models=Models(tokens=5 * LEAST_TOKENS)).rank("red car", hits, mode="deep")
    assert len(ranking.read) == read


def test_a_language_with_no_model_or_no_weight_gets_the_blend(rescorer):
    hits = [Hit("cheap furniture"), Hit("low-cost airline tickets")]
    blend = rescorer.rank("cheap flights", hits).scores
    without = Rescorer(models=Models({"en": ""})).rank("cheap flights", hits, mode="deep")
    weights = {"en": dict.fromkeys(DEEP_SIGNALS, 0)}
    assert without.scores == blend != rescorer.rank("cheap flights", hits, mode="deep").scores
    assert rescorer.rank("cheap flights", hits, mode="deep", weights=weights).scores == blend


@settings(max_examples=25)
@given(HITS)
def test_the_scores_are_the_weighted_signals_and_explain_has_the_same(rescorer, hits):
    ranking = rescorer.rank("red apple pie", hits, mode="deep")
    explained = rescorer.explain("red apple pie", hits, mode="deep")
    assert [title.score for title in explained.titles] == ranking.scores
    for title in explained.titles:
        assert all(0 <= value <= 1 + 1e-9 for value in title.signals.values())
        total = sum(explained.weights[name] * value for name, value in title.signals.items())
        assert total == pytest.approx(title.score, abs=1e-5)


@given(HITS.filter(bool), st.lists(st.floats(-30, 30), max_size=20))
def test_chances_follow_the_order_from_0_to_1(rescorer, hits, logits):
    question = rescorer.parse("red apple pie", "deep")
    blend, shortlist = rescorer.shortlist(question, hits, None, 1600)
    model = ModelScores(logits[: len(hits)])
    for ranking, scores in ((blend, None), (fuse(shortlist, model), model)):
        chances = documents.chances(ranking, weights_for("en", None, "deep"), scores)
        in_order = [1, *(chances[at] for at in ranking.order), 0]
        assert in_order == sorted(in_order, reverse=True)


@pytest.mark.parametrize(
    ("document", "title"),
    [
        ("Short. All of it.", "Short. All of it."),
        (f"Version 3.5 notes\n{FILLER}", "Version 3.5 notes"),
        (f"First one. {FILLER}", "First one."),
        ("第一句。" + "后面" * 100, "第一句。"),
        ("word " * 100, "word " * 24),
        ("字" * 200, "字" * 40),
    ],
)
def test_a_plain_text_gets_a_title(document, title):
    hit = documents.as_hit(document)
    assert hit.title == title
    assert "".join((hit.title + hit.body).split()) == "".join(document.split())
