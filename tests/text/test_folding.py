import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.languages import LANGUAGES, language_of
from bridge.text.folding import fold, simplify

ANY_TEXT = st.text(st.characters(), max_size=40)


def test_script_width_case_and_accents_fold_together():
    assert fold("兒童電影 ＩＰｈｏｎｅ１５ Café") == "儿童电影 iphone15 cafe"


def test_simplifying_keeps_case_and_names():
    assert simplify("乾隆的ＤＶＤ很乾淨") == "乾隆的DVD很干净"


@given(ANY_TEXT)
def test_folding_keeps_every_offset_and_is_idempotent(text):
    assert len(fold(text)) == len(simplify(text)) == len(text)
    assert fold(fold(text)) == fold(text)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("儿童电影", "zh"),
        ("iphone 15 pro 截图", "zh"),
        ("ｃａｒ", "en"),
        ("what does the word 好 mean", "en"),
        ("α-synuclein", "en"),
        ("東京の天気", None),
        ("детские фильмы", None),
        ("어린이 영화", None),
        ("2024 !", None),
        ("", None),
    ],
)
def test_language_is_told_by_script(text, language):
    assert language_of(text) is LANGUAGES.get(language)
