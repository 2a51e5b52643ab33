"""A real proxy process in front of a real cluster."""

import gzip
import json
import zlib

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.catalogue import ODD_TITLES, temporary_index
from tests.support.fakes import SEARCH, proxy_thread
from tests.support.promise import check_promise
from tests.support.searches import Generated, generate
from tests.support.wire import connect, exchange, ids, mark, msearch, read_response

BROAD = {"query": {"multi_match": {"query": "red apple pie", "fields": ["title", "text"]}}}
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def promise(cluster_url, proxy_url, index):
    def check(body=(), *params):
        header = check_promise(
            cluster_url, proxy_url, index, Generated(list(params), BROAD | dict(body))
        )
        return header.removeprefix("skipped; reason=")

    return check


@pytest.fixture
def both(cluster_url, proxy_url):
    """The same request's answer direct and through the proxy."""

    def send(path, method="POST", **options):
        return [requests.request(method, url + path, **options) for url in (cluster_url, proxy_url)]

    return send


@settings(max_examples=100)
@given(rng=st.randoms(use_true_random=True))
def test_generated_searches_differ_only_in_order_and_scores(cluster_url, proxy_url, index, rng):
    check_promise(cluster_url, proxy_url, index, generate(rng))


def test_the_order_changes_and_mode_off_restores_it(both, index):
    direct, proxied = both(f"/{index}/_search", json=BROAD | {"size": 50})
    assert mark(proxied) == "rescored"
    assert ids(proxied) != ids(direct)

    direct, proxied = both(f"/{index}/_search", json=BROAD, headers={"X-Sensebridge-Mode": "off"})
    assert (mark(proxied), proxied.json()["hits"]) == ("off", direct.json()["hits"])


def test_pages_of_seven_join_up_to_one_large_page(proxy_url, index):
    def hits(start, size):
        body = BROAD | {"from": start, "size": size}
        return requests.post(f"{proxy_url}/{index}/_search", json=body).json()["hits"]["hits"]

    joined = [hit for start in range(0, 231, 7) for hit in hits(start, 7)]
    scores = [hit["_score"] for hit in joined]
    assert joined == hits(0, 231)
    assert len({hit["_id"] for hit in joined}) == 231
    assert scores == sorted(scores, reverse=True)


def test_equal_scores_keep_the_engines_order(cluster_url, both):
    rows = [(str(number), {"title": "red apple"}) for number in range(30)]
    with temporary_index(cluster_url, rows) as name:
        direct, proxied = both(f"/{name}/_search", json=SEARCH | {"size": 30})
    assert mark(proxied) == "rescored"
    assert proxied.json()["hits"] == direct.json()["hits"]


@pytest.mark.parametrize(
    ("body", "params"),
    [
        ({"_source": False}, []),
        ({"_source": ["sku"]}, []),
        ({"_source": "s*"}, []),
        ({"_source": {"excludes": ["title"]}}, []),
        ({}, [("_source", "false")]),
        ({"_source": ["title"]}, [("_source_excludes", "t*")]),
        ({"_source": False}, [("_source", "true")]),
        ({"_source": False, "fields": ["title", "sku"]}, []),
        ({"_source": False, "fields": [{"field": "t*"}]}, []),
        ({"stored_fields": ["title", "summary"]}, []),
        ({"script_fields": {"title": {"script": "7"}}}, []),
    ],
)
def test_hiding_the_title_changes_neither_the_order_nor_the_fields(promise, body, params):
    assert promise(body, *params) == "rescored"


@pytest.mark.parametrize(
    ("body", "params"),
    [
        ({"size": "5", "from": "2"}, []),
        ({"size": 5.0}, []),
        ({"size": 3, "from": 50}, [("size", 20), ("from", 1), ("size", 4)]),
        ({"size": 0}, [("size", 4)]),
        ({}, [("q", "green tea")]),
    ],
)
def test_the_engines_precedence_and_leniency_hold(promise, body, params):
    assert promise(body, *params) == "rescored"


def test_an_empty_q_replaces_the_query(promise):
    assert promise({}, ("q", "")) == "no_text_query"


INNER_HITS = {"nested": {"path": "reviews", "query": {"match_all": {}}, "inner_hits": {}}}


@pytest.mark.parametrize(
    "body",
    [
        {"aggs": {"years": {"terms": {"field": "year"}, "aggs": {"top": {"top_hits": {}}}}}},
        {"post_filter": {"range": {"year": {"gt": 2010}}}},
        {"highlight": {"fields": {"title": {}, "text": {}}}},
        {"query": {"bool": {"must": BROAD["query"], "filter": INNER_HITS}}},
        {"collapse": {"field": "year"}},
        {"suggest": {"spelling": {"text": "aple", "term": {"field": "title"}}}},
        {"explain": True},
        {"min_score": 1.5, "size": 100},
    ],
    ids=lambda body: next(iter(body)),
)
def test_everything_else_stays_with_its_hit(promise, body):
    assert promise(body) == "rescored"


@pytest.mark.parametrize(
    ("param", "expected"),
    [
        (("pretty", ""), "rescored"),
        (("rest_total_hits_as_int", "true"), "rescored"),
        (("filter_path", "hits.hits"), "rescored"),
        (("filter_path", "hits.total.relation,**._id,**._score,**._source"), "rescored"),
        (("filter_path", "-took,-hits.max_score"), "rescored"),
        (("filter_path", "hits.hits._id"), "filter_path"),
    ],
)
def test_options_that_shape_the_response_are_honoured(promise, param, expected):
    assert promise({}, param) == expected


@pytest.mark.parametrize("source", ["true", "false"])
def test_pretty_stays_indented(both, index, source):
    direct, proxied = both(f"/{index}/_search?pretty&_source={source}", json=BROAD | {"size": 1})
    assert proxied.text.splitlines()[-3:] == direct.text.splitlines()[-3:]
    assert '\n        "_id"' in proxied.text


@pytest.mark.parametrize(
    "options", [{"params": {"format": "yaml"}}, {"headers": {"Accept": "application/yaml"}}]
)
def test_other_formats_are_relayed(both, index, options):
    direct, proxied = both(f"/{index}/_search", json=BROAD, **options)
    assert mark(proxied) == "unsupported_format"
    assert proxied.text.partition("timed_out")[2] == direct.text.partition("timed_out")[2] != ""


@pytest.mark.parametrize("source", [True, False])
def test_odd_titles_lose_no_hit(cluster_url, both, source):
    titles = ODD_TITLES | {"huge": "apple " * 180_000, "half": "apple \ud800"}
    rows = [(name, {"title": title, "text": "red apple"}) for name, title in titles.items()]
    mappings = {"properties": {"title": {"type": "text"}, "text": {"type": "text"}}}
    with temporary_index(cluster_url, [*rows, ("none", {"text": "apple"})], mappings) as name:
        direct, proxied = both(f"/{name}/_search", json=BROAD | {"_source": source})
    assert mark(proxied) == "rescored"
    sources = [
        {h["_id"]: h.get("_source") for h in r.json()["hits"]["hits"]} for r in (direct, proxied)
    ]
    assert sources[0] == sources[1]
    assert len(sources[1]) == len(titles) + 1


def test_no_hits_is_no_error(promise):
    assert promise({"query": {"match": {"title": "zzzz"}}}) == "no_hits"


def test_an_index_without_readable_text_keeps_its_order(cluster_url, both):
    rows = [(str(n), {"message": "disk full " * n}) for n in range(1, 20)]
    with temporary_index(cluster_url, rows, {}) as name:
        direct, proxied = both(f"/{name}/_search?q=disk&from=3", "GET")
    assert (mark(proxied), proxied.json()["hits"]) == ("no_readable_text", direct.json()["hits"])


def test_numbers_in_the_source_keep_their_bytes(proxy_url, index):
    body = {"query": {"match": {"title": "green"}}, "explain": True}
    response = requests.post(f"{proxy_url}/{index}/_search", json=body)
    assert mark(response) == "rescored"
    assert response.text.count('"price":1.10,"serial":123456789012345678901234567890}') == 10


def test_numbers_in_the_request_keep_their_spelling(cluster_url, both):
    body = '{"query":{"bool":{"must":{"match":{"title":"apple"}},"filter":{"term":{"sku":1.10}}}}}'
    rows = [(sku, {"title": "apple", "sku": sku}) for sku in ("1.1", "1.10")]
    with temporary_index(cluster_url, rows) as name:
        direct, proxied = both(f"/{name}/_search", data=body, headers=JSON)
    assert (mark(proxied), ids(proxied)) == ("rescored", ids(direct))


def test_a_refused_rewrite_gives_the_original_answer(cluster_url, both):
    rows = [(str(n), {"title": "apple " * n}) for n in range(1, 30)]
    with temporary_index(cluster_url, rows, max_result_window=20) as name:
        direct, proxied = both(f"/{name}/_search", json=SEARCH)
    assert (mark(proxied), proxied.json()["hits"]) == ("rewrite_refused", direct.json()["hits"])


def test_an_off_page_hit_that_breaks_highlighting_fails_nothing(cluster_url, both):
    rows = [(str(n), {"title": "red apple"}) for n in range(40)]
    rows.append(("long", {"title": "apple " + "filler " * 100}))
    options = {"highlight.max_analyzed_offset": 100, "number_of_shards": 2}
    with temporary_index(cluster_url, rows, **options) as name:
        direct, proxied = both(
            f"/{name}/_search", json=SEARCH | {"highlight": {"fields": {"title": {}}}}
        )
    assert mark(proxied) == "partial_results"
    assert proxied.json() | {"took": 0} == direct.json() | {"took": 0}


@pytest.mark.parametrize(
    "content",
    [
        b'{"query": {"match": {"title": "apple"}}, "size": 1, "size": 2}',
        b'{"query": {"match": {"title": "apple"}}, "size": "many"}',
        b'{"query":   {"match": {"title": "apple"}}, "colour": 1}',
        b'{"query": {"match": {"title": "apple"}}, "min_score": NaN}',
        b'{"query": {"match": {"title": "apple"}}, "from": 50, "size": 9990}',
        b'{"query": {"match": ',
        b"\xff\xfe\xfd",
        b"[]",
    ],
)
def test_the_clusters_refusal_comes_back_as_it_is(both, index, content):
    direct, proxied = both(f"/{index}/_search?size=9990", data=content, headers=JSON)
    assert direct.status_code >= 400
    assert proxied.status_code == direct.status_code
    assert proxied.json()["error"]["root_cause"][0] == direct.json()["error"]["root_cause"][0]


def test_a_missing_index_is_the_clusters_404(both):
    direct, proxied = both("/test-absent/_search", json=SEARCH)
    assert (proxied.status_code, proxied.text) == (404, direct.text)
    assert mark(proxied) == "upstream_refused"


def test_msearch_keeps_order_and_errors(cluster_url, proxy_url, index):
    lines = [{}, BROAD, {"index": "test-absent"}, BROAD, "", BROAD | {"from": 5}]
    lines += [{"index": [index]}, BROAD | {"sort": "sku"}, {}, BROAD | {"from": 120}]
    direct, proxied = (msearch(f"{url}/{index}", *lines) for url in (cluster_url, proxy_url))
    expected, actual = direct.json()["responses"], proxied.json()["responses"]
    alone = ids(requests.post(f"{proxy_url}/{index}/_search", json=BROAD | {"size": 15}))

    assert mark(proxied) == "rescored"
    assert (ids(actual[0]), ids(actual[2])) == (alone[:10], alone[5:])
    assert actual[1] == expected[1]
    assert [item["hits"] for item in actual[3:]] == [item["hits"] for item in expected[3:]]


def test_msearch_sends_an_item_again_if_only_its_rewrite_fails(cluster_url, proxy_url, index):
    with temporary_index(cluster_url, [("1", {"title": "apple"})], max_result_window=20) as small:
        response = msearch(proxy_url, {"index": index}, BROAD, {"index": small}, BROAD)
    assert [len(ids(item)) for item in response.json()["responses"]] == [10, 1]


@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)]
)
def test_compressed_and_chunked_bodies_are_rescored(proxy_url, index, encoding, pack):
    url = f"{proxy_url}/{index}/_search"
    packed = pack(json.dumps(BROAD).encode())
    headers = JSON | {"Content-Encoding": encoding, "Accept-Encoding": "gzip"}
    with requests.post(
        url, data=iter([packed[:9], packed[9:]]), headers=headers, stream=True
    ) as got:
        raw = got.raw.read()
    assert (mark(got), got.headers["Content-Encoding"]) == ("rescored", "gzip")
    assert int(got.headers["Content-Length"]) == len(raw)

    plain = requests.post(url, json=BROAD, headers={"Accept-Encoding": "gzip;q=0"})
    assert "Content-Encoding" not in plain.headers
    assert json.loads(gzip.decompress(raw))["hits"] == plain.json()["hits"]


def test_a_window_fetched_with_gzip_is_rescored(cluster_url, index):
    with proxy_thread(cluster_url, upstream_gzip=True) as url:
        response = requests.post(f"{url}/{index}/_search", json=BROAD)
    assert (mark(response), len(ids(response))) == ("rescored", 10)


def test_expect_100_continue_is_answered(proxy_url, index):
    body = json.dumps(BROAD).encode()
    head = (
        f"POST /{index}/_search HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with connect(proxy_url) as connection:
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        connection.sendall(body)
        assert mark(read_response(connection)) == "rescored"


@pytest.mark.parametrize("path", ["/", "/{index}", "/{index}/_doc/1", "/test-absent", "/_search"])
def test_head_has_the_clusters_status_and_length(both, index, path):
    direct, proxied = both(
        path.format(index=index), "HEAD", headers={"Accept-Encoding": "identity"}
    )
    assert (proxied.status_code, proxied.content) == (direct.status_code, b"")
    assert proxied.headers.get("Content-Length") == direct.headers.get("Content-Length")


@pytest.mark.parametrize("key", ["..", "a/b", "a b+c%", "_search", "中文", "new\nline"])
def test_an_escaped_id_names_its_own_document(cluster_url, proxy_url, key):
    escaped = "".join(f"%{byte:02X}" for byte in key.encode())
    with temporary_index(cluster_url, [(key, {"title": "a"}), ("other", {"title": "b"})]) as name:
        deleted = exchange(proxy_url, f"DELETE /{name}/_doc/{escaped}?refresh".encode())
        assert json.loads(deleted.body)["_id"] == key
        assert ids(requests.get(f"{cluster_url}/{name}/_search")) == ["other"]


def test_a_document_named_search_is_written_not_searched(cluster_url, proxy_url):
    with temporary_index(cluster_url, []) as name:
        written = requests.post(f"{proxy_url}/{name}/_doc/_search", json=SEARCH)
        assert "X-Sensebridge" not in written.headers
        assert requests.get(f"{cluster_url}/{name}/_source/_search").json() == SEARCH


def test_date_math_names_are_rescored(proxy_url, index):
    response = requests.post(f"{proxy_url}/%3C{index}%3E/_search", json=BROAD)
    assert mark(response) == "rescored"


@pytest.mark.parametrize(
    "tail", ["_search?q=电影", "_doc/电影", '_search?q="a"|{b}^[c]', "_doc/1#x"]
)
def test_unescaped_urls_get_the_clusters_answer(cluster_url, proxy_url, index, tail):
    line = f"GET /{index}/{tail}".encode()
    direct, proxied = (exchange(url, line) for url in (cluster_url, proxy_url))
    assert proxied.status == direct.status
    if direct.status != 400:
        assert json.loads(proxied.body) | {"took": 0} == json.loads(direct.body) | {"took": 0}


def test_a_default_pipeline_that_cuts_hits_gives_the_original_answer(cluster_url, both):
    rows = [(str(n), {"title": "apple " * n}) for n in range(1, 30)]
    with temporary_index(cluster_url, rows) as name:
        pipeline = f"{cluster_url}/_search/pipeline/{name}"
        cut = {"response_processors": [{"truncate_hits": {"target_size": 12}}]}
        if not requests.put(pipeline, json=cut).ok:
            pytest.skip("this engine has no search pipelines")
        requests.put(f"{cluster_url}/{name}/_settings", json={"search.default_pipeline": name})
        direct, proxied = both(f"/{name}/_search", json=SEARCH | {"from": 10})
        requests.delete(pipeline)
    assert (mark(proxied), len(ids(proxied))) == ("partial_results", 10)
    assert ids(proxied) == ids(direct)
