import pytest

from bridge.protocol import route


@pytest.mark.parametrize(
    ("method", "path", "endpoint"),
    [
        ("GET", "/_search", "_search"),
        ("POST", "/_all/_search/", "_search"),
        ("POST", "/a,b*/_msearch", "_msearch"),
        ("PUT", "/a/_search", None),
        ("POST", "/a/_doc/_search", None),
        ("POST", "/_scripts/_search", None),
        ("GET", "/a/_search_shards", None),
    ],
)
def test_only_searches_are_taken_for_searches(method, path, endpoint):
    assert route.endpoint(method, path) == endpoint
    assert method == "GET" or route.is_repeatable(method, path) == bool(endpoint)


def test_index_names_come_from_the_path_or_the_index_parameter():
    assert route.indices("/a%2Cb/_search", {"index": "c"}) == ("a", "b")
    assert route.indices("/_search", {"index": "c"}) == ("c",)
    assert route.indices("/_search", {}) == route.indices("/_all/_search", {}) == ("*",)


def test_untouched_parameters_keep_their_bytes():
    query = "q=a+%e7%94%b5;size=1&pretty&size=2&from=3"
    params = route.parameters(query)
    assert params == {"q": "a 电", "size": "2", "pretty": "", "from": "3"}
    del params["from"]
    assert route.with_parameters(query, params | {"size": "9"}) == "q=a+%e7%94%b5&pretty&size=9"
