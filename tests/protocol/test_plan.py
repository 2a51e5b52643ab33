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
    assert plan(query).question.text == "red apple"


def test_model_codes_and_question_marks_can_be_plain_words():
    assert plan(url="q=ab100-n2+c%2B%2B").question.text == "ab100-n2 c++"
    assert plan({"simple_query_string": {"query": "why?"}}).question.text == "why?"


@pytest.mark.parametrize(
    "query",
    [
        {"match_all": {}},
        {"match": {"sku": "ab100"}},
        {"match": {"message": "disk full"}},
        {"match": {"title": 1984}},
        {"multi_match": {"query": "smith", "fields": ["author*", "subtitle"]}},
        {"bool": {"filter": TEXT}},
        {"bool": {"must_not": TEXT}},
        {"constant_score": {"filter": TEXT}},
        {"nested": {"path": "reviews", "query": TEXT}},
        *({"query_string": {"query": q}} for q in ("a AND b", "title:a", "a -b", "a*", '"a b"')),
        {"simple_query_string": {"query": "a | b"}},
    ],
)
def test_other_queries_hold_no_question(query):
    assert reason(query) == "no_text_query"


@pytest.mark.parametrize(
    ("fields", "title", "body"),
    [
        (["title"], ("title",), ()),
        (["title^3", "title.english", "text", "text.english"], ("title",), ("text",)),
        (["title.en", "notes.a"], ("title", "title.en"), ("notes.a",)),
        (["*"], ("title",), ("text", "body", "content")),
    ],
)
def test_the_body_is_the_other_fields_searched(fields, title, body):
    question = plan({"multi_match": {"query": "a", "fields": fields}}).question
    assert (question.title, question.body) == (title, body)


def test_a_profile_names_the_fields_and_the_window():
    profile = {"title": "meta.name", "body": ("about",), "window": 30}
    planned = plan({"match": {"about": "apple"}}, profile=profile, _source=False)
    assert full_window(planned).body["fields"] == ["meta.name", "about"]
    assert full_window(planned).body["size"] == 30


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sort": ["_score", "year"]}, "sort"),
        ({"sort": {"_score": "asc"}}, "sort"),
        ({"sort": "_score", "url": "sort=year"}, "sort"),
        ({"search_after": [1]}, "search_after"),
        ({"url": "scroll=1m"}, "scroll"),
        ({"pit": {"id": "x"}}, "point_in_time"),
        ({"size": 5, "url": "size=1;size=0"}, "size_zero"),
        ({"url": "stored_fields=_none_"}, "stored_fields_none"),
        ({"collapse": {"field": "a", "inner_hits": {"name": "b"}}}, "collapse_inner_hits"),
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
        ("function_score", {"query": {"function_score": {"query": TEXT}}}),
        ("function_score", beside({"nested": {"query": {"function_score": {}}}})),
        ("script_score", {"query": {"script_score": {"query": TEXT}}}),
        ("boosting", {"query": {"boosting": {"positive": TEXT}}}),
        ("pinned", {"query": {"pinned": {"organic": TEXT}}}),
        ("rank_feature", beside({"rank_feature": {"field": "a"}})),
        ("distance_feature", beside({"distance_feature": {"field": "a"}})),
        ("neural", beside({"neural": {"v": {}}})),
        ("indices_boost", {"indices_boost": [{"a": 2}]}),
        ("boosted_should", beside({"term": {"new": {"value": True, "boost": 3}}})),
        ("boosted_should", beside({"terms": {"tag": ["a"], "boost": 3}})),
        ("boosted_should", beside({"match": {"brand": {"query": "acme", "boost": 3}}})),
        ("boosted_should", beside({"bool": {"must": {"exists": {"field": "a"}}, "boost": 3}})),
        ("search_pipeline", {"url": "search_pipeline=mine"}),
        ("wrapper", beside({"wrapper": {"query": "e30="}})),
    ],
)
def test_a_ranking_of_the_clients_own_needs_the_profiles_consent(rule, options):
    assert reason(**options) == "custom_ranking"
    assert plan(**options, profile={"allow": frozenset([rule])}).question.text == "red apple"


@pytest.mark.parametrize(("start", "size", "fetched"), [(0, 10, 100), (90, 10, 100), (95, 10, 105)])
def test_the_fetch_runs_from_zero_to_the_window_or_the_pages_end(start, size, fetched):
    search = full_window(plan(url=f"from={start}&routing=a", size=size, _source=["sku"]))
    assert search.body == {"query": TEXT, "_source": ["sku"], "fields": ["title"], "size": fetched}
    assert search.params.keys() == {"routing", "preference"}
