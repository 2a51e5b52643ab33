import pytest

from bridge.config import Profile
from bridge.protocol.messages import Search, Skip
from bridge.protocol.plan import plan_search
from bridge.protocol.rewrite import full_window
from bridge.protocol.route import parameters

TEXT = {"match": {"title": "red apple"}}


def plan(query=TEXT, url="", profile=(), **body):
    search = Search(("films",), parameters(url), {"query": query, **body})
    return plan_search(search, Profile(index="*", **dict(profile)))


def reason(*arguments, **options):
    with pytest.raises(Skip) as skip:
        plan(*arguments, **options)
    return skip.value.reason


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"text.english": {"query": "red apple", "fuzziness": 1}}},
        {"match_phrase": {"content": "red apple"}},
        {"multi_match": {"query": "red apple"}},
        {"multi_match": {"query": "red apple", "fields": ["ti*^2"]}},
        {"combined_fields": {"query": "red apple", "fields": ["body", "sku"]}},
        {"query_string": {"query": "red apple", "default_field": "title"}},
        {"simple_query_string": {"query": "red apple"}},
        {"bool": {"must": {"dis_max": {"queries": [{"bool": {"should": [TEXT]}}]}}}},
        {"bool": {"must": [TEXT, {"match": {"author": "smith"}}]}},
        {"bool": {"must": TEXT, "filter": {"match": {"title": "pie"}}}},
        {"bool": {"must": TEXT, "must_not": {"function_score": {}}}},
        {"bool": {"must": TEXT, "should": {"term": {"new": {"value": True, "boost": 1.0}}}}},
        {
            "bool": {
                "should": [TEXT, {"match_phrase": {"name": {"query": "red apple", "boost": 9}}}]
            }
        },
        {"bool": {"should": [{"bool": {"must": TEXT, "boost": 2}}]}},
    ],
)
def test_the_question_is_the_text_that_scores_the_title_or_body(query):
    assert plan(query).text_query.text == "red apple"


def test_model_codes_and_question_marks_can_be_plain_words():
    assert plan(url="q=ab100-n2+c%2B%2B").text_query.text == "ab100-n2 c++"
    assert plan({"simple_query_string": {"query": "why?"}}).text_query.text == "why"


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        ("(paypal)", "paypal"),
        ("paypal 怎麼提領?", "paypal 怎麼提領"),
        ("red AND apple", "red apple"),
        ("title:apple", "apple"),
        ("apple -pie", "apple"),
        ("apple NOT (pie OR tart)", "apple"),
        ('"red apple"~2', "red apple"),
        ("(red apple) AND year:>2004", "red apple"),
    ],
)
def test_the_words_among_query_syntax_are_the_question(syntax, text):
    assert plan({"query_string": {"query": syntax}}).text_query.text == text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"match_all": {}}, "no_text_query"),
        ({"match": {"title": 1984}}, "no_text_query"),
        ({"bool": {"filter": TEXT}}, "no_text_query"),
        ({"bool": {"must_not": TEXT}}, "no_text_query"),
        ({"constant_score": {"filter": TEXT}}, "no_text_query"),
        ({"has_child": {"type": "review", "query": TEXT}}, "no_text_query"),
        ({"match": {"sku": "ab100"}}, "no_prose"),
        ({"match": {"message": "disk full"}}, "no_prose"),
        ({"multi_match": {"query": "smith", "fields": ["author*", "email"]}}, "no_prose"),
        ({"query_string": {"query": "red^9 apple"}}, "query_syntax"),
    ],
)
def test_other_queries_hold_no_question(query, expected):
    assert reason(query) == expected


def test_a_profile_names_the_fields_and_the_window():
    profile = {"title": "meta.name", "body": ("about",), "window": 30}
    planned = plan({"match": {"about": "apple"}}, profile=profile, _source=False)
    assert full_window(planned).body["fields"] == ["meta.name", "about"]
    assert full_window(planned).body["size"] == 30


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sort": ["year", "_score"]}, "sort"),
        ({"sort": {"_score": "asc"}}, "sort"),
        ({"sort": "year", "url": "sort=_score"}, "sort"),
        ({"search_after": [1]}, "search_after"),
        ({"url": "scroll=1m"}, "scroll"),
        ({"size": 5, "url": "size=1;size=0"}, "size_zero"),
        ({"url": "stored_fields=_none_"}, "stored_fields_none"),
        ({"url": "filter_path=hits.hits._source"}, "filter_path"),
        ({"url": "filter_path=-**.title"}, "filter_path"),
        ({"url": "filter_path=-timed_out"}, "filter_path"),
        ({"size": True}, "unreadable_request"),
        ({"url": "from=-1"}, "unreadable_request"),
    ],
)
def test_a_search_that_cannot_be_reordered_says_why(options, expected):
    assert reason(**options) == expected


def beside(clause):
    return {"query": {"bool": {"must": TEXT, "should": clause}}}


@pytest.mark.parametrize(
    ("rule", "options"),
    [
        ("rescore", {"rescore": {"query": {}}}),
        ("knn", {"knn": {"field": "v"}}),
        ("knn", beside({"knn": {"v": {}}})),
        ("hybrid", {"query": {"hybrid": {"queries": [TEXT]}}}),
        ("retriever", {"retriever": {"standard": {}}}),
        ("rank", {"rank": {"rrf": {}}}),
        ("neural", beside({"neural": {"v": {}}})),
        ("search_pipeline", {"url": "search_pipeline=mine"}),
        ("wrapper", beside({"wrapper": {"query": "e30="}})),
    ],
)
def test_a_ranking_of_the_whole_list_needs_the_profiles_consent(rule, options):
    assert reason(**options) == "custom_ranking"
    assert plan(**options, profile={"allow": frozenset([rule])}).text_query.text == "red apple"


@pytest.mark.parametrize(
    ("rule", "options"),
    [
        ("function_score", {"query": {"function_score": {"query": TEXT, "weight": 2}}}),
        ("function_score", beside({"nested": {"query": {"function_score": {"weight": 2}}}})),
        ("script_score", {"query": {"script_score": {"query": TEXT, "script": "_score * 2"}}}),
        ("boosting", {"query": {"boosting": {"positive": TEXT}}}),
        ("pinned", {"query": {"pinned": {"organic": TEXT}}}),
        ("rank_feature", beside({"rank_feature": {"field": "a"}})),
        ("distance_feature", beside({"distance_feature": {"field": "a"}})),
        ("indices_boost", {"indices_boost": [{"a": 2}]}),
        ("boosted_should", beside({"term": {"new": {"value": True, "boost": 3}}})),
        ("boosted_should", beside({"terms": {"tag": ["a"], "boost": 3}})),
        ("boosted_should", beside({"match": {"brand": {"query": "acme", "boost": 3}}})),
        ("boosted_should", beside({"bool": {"must": {"exists": {"field": "a"}}, "boost": 3}})),
    ],
)
def test_a_business_rule_is_kept_unless_the_profile_leaves_it_out(rule, options):
    assert plan(**options).levels
    assert plan(**options, profile={"allow": frozenset([rule])}).levels
    assert reason(**options, profile={"allow": frozenset()}) == "custom_ranking"


@pytest.mark.parametrize(
    "query",
    [
        {"function_score": {"query": TEXT, "weight": 2, "boost_mode": "replace"}},
        {"script_score": {"query": TEXT, "script": "doc['year'].value"}},
    ],
)
def test_a_rule_that_discards_the_texts_score_is_left_alone(query):
    assert reason(query) == "custom_ranking"


def test_rules_around_blended_terms_are_left_alone_where_shards_share_statistics():
    blended = {"multi_match": {"query": "red apple", "type": "cross_fields"}}
    query = {"dis_max": {"queries": [blended, {"function_score": {"query": TEXT, "weight": 2}}]}}
    assert plan(query).levels
    assert reason(query, "search_type=dfs_query_then_fetch") == "custom_ranking"
    item = Search(("films",), {}, {"query": query}, outer={"search_type": "dfs_query_then_fetch"})
    with pytest.raises(Skip, match="custom_ranking"):
        plan_search(item, Profile("*"))


@pytest.mark.parametrize(("start", "size", "fetched"), [(0, 10, 100), (90, 10, 100), (95, 10, 105)])
def test_the_fetch_runs_from_zero_to_the_window_or_the_pages_end(start, size, fetched):
    search = full_window(plan(url=f"from={start}&routing=a", size=size, _source=["sku"]))
    asked = {key: search.body[key] for key in search.body.keys() - {"post_filter", "sort"}}
    assert asked == {"query": TEXT, "_source": ["sku"], "fields": ["title"], "size": fetched}
    assert search.params.keys() == {"routing", "preference"}
