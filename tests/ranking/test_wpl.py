import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bridge import Hit, Rescorer
from bridge.ranking import supports

QUESTION = "儿童电影有哪些"
PIECES = "儿童 電影 有 的 哪些 大约 推荐 乾隆 films film the don't U.S. c++ AB100-N2 ５ ， - ? é 😀"
QUESTIONS = st.lists(
    st.sampled_from([*PIECES.split(), " "]) | st.text(max_size=2), min_size=1, max_size=12
).map("".join)
MODES = pytest.mark.parametrize("mode", ["paper", "blend"])


def similarities(rescorer, question, titles, mode="paper"):
    explained = rescorer.explain(question, [Hit(title) for title in titles], mode=mode)
    return [title.similarity for title in explained.titles]


@MODES
def test_the_papers_examples(rescorer, mode):
    titles = ["儿童电影", "经典儿童电影", "好看的影片", "小孩的玩具", "塑料薄膜", "今日股市行情"]
    plain, qualified, movie, child, membrane, unrelated = similarities(
        rescorer, QUESTION, titles, mode
    )
    assert plain > qualified > movie > child > 0
    assert membrane == unrelated == 0


@MODES
@pytest.mark.parametrize("title", ["影片", "小孩", "好看的影片推荐", "小孩喜欢看什么"])
def test_the_papers_synonyms_hold_with_one_title_for_context(rescorer, mode, title):
    assert similarities(rescorer, QUESTION, [title], mode)[0] > 0


def test_the_reconstructed_formula(rescorer):
    # Weights 0.4, 0.5 and 0.1 give qw = 1.5; the title matches two of its three words.
    assert similarities(rescorer, QUESTION, ["经典儿童电影"]) == pytest.approx([0.9 * 2 / 3 / 1.5])


@given(QUESTIONS.filter(supports))
@example("推荐几本大约两小时能读完的小说")
@example("films, film and filming")
def test_a_title_equal_to_its_question_scores_one(rescorer, question):
    assert similarities(rescorer, question, [question, "别的 other"])[0] == pytest.approx(1)


@given(QUESTIONS.filter(supports), st.lists(QUESTIONS, min_size=1, max_size=4))
def test_similarity_lies_between_zero_and_one(rescorer, question, titles):
    assert all(0 <= value <= 1 + 1e-9 for value in similarities(rescorer, question, titles))


@MODES
def test_a_users_synonyms_count_in_full_in_any_script_or_case(tmp_path, mode):
    path = tmp_path / "synonyms.txt"
    path.write_text("華仔, 刘德华, Andy Lau\n", encoding="utf-8")
    titles = ["刘德华", "ANDY LAU", "张学友"]
    assert similarities(Rescorer([path]), "华仔", titles, mode) == [1, 1, 0]


@pytest.mark.parametrize("question", ["cheap set-top boxes", "cheap Set Top Box"])
def test_a_users_entry_of_several_words_is_one_keyword(tmp_path, question):
    path = tmp_path / "synonyms.txt"
    path.write_text("set top box, STB\n", encoding="utf-8")
    assert similarities(Rescorer([path]), question, ["cheap STB"]) == [1]


def test_a_one_character_synonym_must_be_a_whole_word(tmp_path):
    path = tmp_path / "synonyms.txt"
    path.write_text("喵星人, 猫\n", encoding="utf-8")
    cat, panda = similarities(Rescorer([path]), "喵星人", ["我的猫", "大熊猫"])
    assert cat > panda == 0
