import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.wsd import Target, disambiguate

RIVER = "fishing from the river banks erosion along the thames flooded meadows"
LOANS = "banks raise loan rates how to get a mortgage small business lending"
WORDS = ["bank", "banks", "river", "loan", "the", "plant", "病毒", "电脑", "运动", "qzx"]
CONTEXTS = st.dictionaries(st.sampled_from(WORDS), st.floats(0.01, 100))


@pytest.mark.parametrize(
    ("word", "context", "sense"),
    [
        ("bank", RIVER, "bank.n.01"),
        ("bank", LOANS, "depository_financial_institution.n.01"),
        ("mouse", "wireless keyboard usb cursor", "mouse.n.04"),
        ("mouse", "rats traps cheese rodents", "mouse.n.01"),
        ("plants", "watering seeds leaves garden", "plant.n.02"),
        ("plants", "workers steel factory closure", "plant.n.01"),
        ("病毒", "电脑 软件 程序 黑客 网络", "virus.n.03"),
        ("病毒", "感染 疫苗 患者 细胞 医院", "virus.n.01"),
        ("分子", "化学 原子 结构 化合物", "molecule.n.01"),
        ("分子", "分母 分数 数学 除法", "numerator.n.01"),
        ("仪表", "仪器 测量 压力 电流", "meter.n.02"),
        ("仪表", "礼仪 穿着 举止 外貌", "appearance.n.01"),
        ("程序", "电脑 代码 软件 编译", "program.n.07"),
        ("程序", "法律 法院 诉讼 审批", "procedure.n.04"),
    ],
)
def test_context_decides_the_sense(best, word, context, sense):
    assert best(disambiguate, word, context) == sense


def test_evidence_raises_confidence(lexicon):
    (thin,), (rich,) = (
        disambiguate(lexicon, [Target("bank")], dict.fromkeys(words.split(), 1))
        for words in ("", LOANS)
    )
    assert thin[0].chosen
    assert thin[0].score < 0.5 < rich[0].score


def test_a_word_is_no_evidence_about_itself(lexicon):
    alone = disambiguate(lexicon, [Target("bank")], {})
    assert disambiguate(lexicon, [Target("bank")], {"bank": 9, "banks": 3}) == alone


@given(st.lists(st.sampled_from(WORDS), max_size=4), CONTEXTS)
def test_neither_other_targets_nor_the_context_order_change_a_score(lexicon, words, context):
    together = disambiguate(lexicon, [Target(word) for word in words], context)
    for word, ranking in zip(words, together, strict=True):
        (alone,) = disambiguate(lexicon, [Target(word)], dict(reversed(context.items())))
        expected = {sense.synset: sense.score for sense in alone}
        assert {s.synset: s.score for s in ranking} == pytest.approx(expected, abs=1e-5)
