from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge import Hit
from bridge.ranking import SIGNALS
from bridge.ranking.blend import strength
from tests.ranking.twins import Twin

WORD = st.sampled_from(["zorblat", "quimp", "vexnor", "drubik", "flonk", "mirzap", "zorvex"])
HIT = st.tuples(st.lists(WORD, max_size=5), st.lists(WORD, max_size=40), st.integers(1, 9))


@settings(max_examples=60)
@given(st.lists(WORD, min_size=1, max_size=4), st.lists(HIT, min_size=1, max_size=6))
def test_each_signal_equals_its_plain_twin(rescorer, asked, hits):
    given = [Hit(" ".join(title), " ".join(body), score) for title, body, score in hits]
    ranking = rescorer.rank(" ".join(asked), given, weights={"en": dict.fromkeys(SIGNALS, 1)})
    twin = Twin(asked, *map(list, zip(*hits, strict=True)))
    for name in SIGNALS:
        expected = [
            value * strength("en", name, ranking.brevity) for value in getattr(twin, name)()
        ]
        assert ranking.signals[name] == pytest.approx(expected, abs=2e-3), name


def test_a_signal_at_weight_0_is_not_worked_out(rescorer):
    weights = {"en": dict.fromkeys(SIGNALS, 0) | {"engine": 1, "pairs": 1}}
    with mock.patch("bridge.ranking.evidence.Meaning", side_effect=AssertionError):
        ranking = rescorer.rank("red car", [Hit("a red car")], weights=weights)
    assert list(ranking.signals) == ["engine", "pairs"]
