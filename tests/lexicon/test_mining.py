import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.lexicon import read_synonyms
from bridge.lexicon.aliases import find_aliases
from bridge.lexicon.mining import mine_synonyms, review_file


def pairs(text):
    return [(found.name, found.alias) for found in find_aliases(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("马铃薯又称土豆、洋芋等，是茄科植物。", [("马铃薯", "土豆"), ("马铃薯", "洋芋")]),
        ("北京大学（简称“北大”）位于海淀。", [("北京大学", "北大")]),
        ("番茄，别名：西红柿，俗称洋柿子。", [("番茄", "西红柿"), ("番茄", "洋柿子")]),
        ("腳踏車（英語：Bicycle），又稱為單車或鐵馬。", [("腳踏車", "單車"), ("腳踏車", "鐵馬")]),
        ("他读过《红楼梦》，又名《石头记》。", [("红楼梦", "石头记")]),
        ("Treated with vitamin C (also known as ascorbic acid).", [("vitamin C", "ascorbic acid")]),
        (
            "The cougar, also called the puma or catamount, hunts.",
            [("cougar", "puma"), ("cougar", "catamount")],
        ),
        ("We used magnetic resonance imaging (MRI).", [("magnetic resonance imaging", "MRI")]),
        ("A low multiplicity of infection (MOI).", [("multiplicity of infection", "MOI")]),
    ],
)
def test_a_pattern_yields_the_name_and_its_aliases(text, expected):
    assert pairs(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "记者又称，此事仍在调查。",
        "我们也叫他们来了。",
        "上海的简称是什么？",
        "It is also known for its cheese.",
        "The trial ran in two countries (UK).",
    ],
)
def test_other_uses_of_the_same_words_yield_nothing(text):
    assert pairs(text) == []


@given(st.lists(st.sampled_from([*"又称，。（）“”、甲乙 \n", "also known as ", " (AB)", "a b"])))
def test_a_pair_is_always_two_different_names(parts):
    assert all(name and alias and name != alias for name, alias in pairs("".join(parts)))


def test_pairs_are_counted_by_document_and_read_back(tmp_path):
    documents = [
        {"title": "番茄又名西红柿"},
        {"title": "土豆又称洋芋", "text": "土豆又称洋芋。\n好吃。"},
        {"title": None, "text": ["洋芋，又叫土豆。"]},
    ]
    mined = mine_synonyms(documents)
    assert [(pair.first_seen.name, pair.documents) for pair in mined] == [("土豆", 2), ("番茄", 1)]
    assert mine_synonyms(documents, min_documents=2) == mined[:1]

    path = tmp_path / "mined.txt"
    path.write_text(review_file(mined), encoding="utf-8")
    assert set(read_synonyms(path)) == {"土豆", "洋芋", "番茄", "西红柿"}
