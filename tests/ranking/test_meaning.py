"""Short titles that say the question's thing in other words. The cases are model-labelled."""

import pytest

from bridge import Hit, Rescorer

# The query, the title that answers it, and those that share as many of its words or more.
CASES = [
    ("cheap flights", "Low-cost airline tickets", "Cheap furniture", "Flights of stairs"),
    ("forgot my password", "I cannot remember my passcode", "I forgot my umbrella"),
    ("card was stolen", "A thief took my card", "My card was delivered", "Card games"),
    ("dog is vomiting", "Sick puppy throwing up", "Dog beds on sale", "Dog is barking"),
    ("fix leaking tap", "Repair a dripping faucet", "Tap dance shoes", "Fix a flat tyre"),
    ("close my account", "Delete my account", "Open my account", "My account statement"),
    ("kids bicycle", "Children's bike", "Kids lunch box", "Bicycle racing results"),
    ("laptop will not start", "Notebook computer won't boot", "Race will not start"),
    ("buy a sofa", "Couches for sale", "Buy a kettle", "Buy a ticket"),
    ("salary of nurses", "What nursing pays", "Salary of pilots", "Uniforms of soldiers"),
    ("小孩发烧怎么办", "孩子发热如何处理", "小孩上学怎么办", "手机丢了怎么办"),
    ("手机价格", "电话多少钱", "猪肉价格", "手机壁纸"),
    ("怎么修改密码", "如何更改口令", "怎么修改论文", "怎么修理水管"),
    ("便宜的酒店", "廉价旅馆", "便宜的水果", "酒店的历史"),
    ("电脑坏了", "计算机出故障", "苹果坏了", "电脑桌"),
    ("播放音乐", "放一首歌", "播放新闻", "音乐老师"),
    ("今天天气", "今日气温预报", "今天股市", "今天吃什么"),
    ("给妈妈的礼物", "送母亲的礼品", "给妈妈的信", "给狗的食物"),
    ("取消订单", "撤销订购", "取消会议", "取消比赛"),
    ("学习英语", "学英文", "学习游泳", "学习开车"),
]
FLOOR = 13


def winner(rescorer, query, *titles):
    return titles[rescorer.rank(query, [Hit(title) for title in titles]).order[0]]


def test_most_paraphrases_beat_titles_that_only_share_words(rescorer):
    missed = [q for q, right, *wrong in CASES if winner(rescorer, q, *wrong, right) != right]
    assert len(CASES) - len(missed) >= FLOOR, missed


def test_vectors_do_not_choose_among_titles_that_are_all_unrelated(rescorer):
    hits = [Hit("apple 0", score=200), Hit("hamsterball", score=199)]
    assert rescorer.rank("zorb", hits).order == [0, 1]


def test_near_duplicates_do_not_bury_the_title_that_covers_the_question(rescorer):
    crowd = [
        "游戏空间",
        "打开游戏空间",
        "游戏空间在哪",
        "我的游戏空间",
        "游戏空间呢",
        "进入游戏空间",
    ]
    assert winner(rescorer, "游戏空间的密码是多少", *crowd, "游戏密码是多少") == "游戏密码是多少"


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("C++ primer", ["C primer", "C# primer", "C++ primer"]),
        ("C++ 入门", ["C 入门", "C# 入门", "C++ 入门"]),
        ("IT jobs", ["Farm jobs", "Jobs", "IT jobs"]),
        ("vitamin A", ["Vitamin", "Vitamin D", "Vitamin A"]),
        ("can lights", ["Lights", "Wall lights", "Can lights"]),
        ("drill without battery", ["Drill with battery", "Drill battery", "Drill without battery"]),
        ("porcelain tile edge trim", ["Carpet edge trim", "Carpet trim", "Porcelain tile trim"]),
    ],
)
def test_the_word_that_matters_decides(rescorer, query, titles):
    assert winner(rescorer, query, *titles) == titles[-1]


@pytest.mark.parametrize(
    ("query", "wanted", "unwanted"),
    [
        ("deck screws", "", "pack of cards,deck of cards"),
        ("shower door seal", "", "sealing wax"),
        ("4 x 10", "", "ten"),
        ("基金多久到帳", "", "帐篷"),
        ("电子钱包充值", "", "充电,负电子"),
        ("手机银行升级不了", "", "擢升"),
        ("爸爸", "父亲", "神父"),
        ("儿童", "孩子,小孩", "鱼苗,小屁孩,儿子或女儿"),
        ("官员", "", "做负责人或行使特殊使命的人"),
        ("关系", "联系", "戚谊"),
        ("fridge", "refrigerator", ""),
        ("电脑病毒", "计算机病毒", "病毒"),
        ("数码相机", "数码照相机", ""),
        ("兴奋剂", "", "激动剂"),
        ("买房子", "房屋", ""),
        ("北京的冬天", "冬季", "上海市,冬瓜"),
    ],
)
def test_synonyms_are_everyday_words_of_the_right_sense(rescorer, query, wanted, unwanted):
    given = {word for found in rescorer.rank(query, []).expansions for word in found.synonyms}
    assert given >= set(filter(None, wanted.split(",")))
    assert given.isdisjoint(unwanted.split(","))


def test_a_file_forbids_a_pair_in_both_directions_and_by_meaning_too(rescorer, tmp_path):
    (tmp_path / "own.txt").write_text("sofa != couch\n")
    strict = Rescorer([tmp_path / "own.txt"])
    for word, other in (("sofa", "couch"), ("couch", "sofa")):
        usual, forbidden = (r.rank(word, [Hit(other)]) for r in (rescorer, strict))
        assert usual.signals["wpl"][0] > 0
        assert forbidden.signals["wpl"] == [0]
        assert other not in forbidden.expansions[0].synonyms


def test_explain_shows_the_parse_and_the_very_scores_of_rank(rescorer):
    query, hits = "what causes erosion of river banks", [Hit("River erosion"), Hit("Bank loans")]
    explained = rescorer.explain(query, hits)
    assert [keyword.word for keyword in explained.keywords if keyword.head] == ["erosion"]
    assert [title.score for title in explained.titles] == rescorer.rank(query, hits).scores


def test_broadening_adds_base_forms_and_other_senses_below_the_usual_synonyms(tmp_path):
    (tmp_path / "own.txt").write_text("films != movie\n")
    rescorer = Rescorer([tmp_path / "own.txt"])
    question = rescorer.parse("cars films")
    usual = rescorer.rank(question, []).expansions
    cars, films = (found.synonyms for found in rescorer.broaden(question, usual))
    assert list(cars)[: len(usual[0].synonyms)] == list(usual[0].synonyms)
    assert 0 < cars["car"] < cars["automobile"]
    assert "movie" not in films
