import pytest

from bridge import Hit
from bridge.languages import LANGUAGES, language_of
from bridge.ranking import DEFAULT_WEIGHTS


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
@pytest.mark.parametrize("mode", ["blend", "paper"])
def test_each_language_is_recognised_has_weights_and_ranks(rescorer, language, mode):
    assert language_of(language.example) is language
    assert language.code in DEFAULT_WEIGHTS
    ranking = rescorer.rank(language.example, [Hit("0"), Hit(language.example)], mode=mode)
    assert (ranking.language, ranking.order) == (language.code, [1, 0])
