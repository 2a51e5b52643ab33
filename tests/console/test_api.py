import json
import socket
import subprocess
import sys

import pytest
import urllib3

PROOF = {"X-Sensebridge-Console": "1"}
QUESTION = "儿童电影有哪些"
MATCH = '{"query": {"match": {"title": "儿童电影有哪些"}}}'
CALLS = [
    "setup",
    "indices",
    "search",
    "send",
    "judgements/import",
    "judgements/export",
    "titles",
    "overview/query",
    "overview/measure",
]


def http(method, url, **given):
    return urllib3.request(method, url, timeout=60, retries=False, **given)


def call(proxy, name, headers=PROOF, **body):
    return http("POST", f"{proxy}/_sensebridge/api/{name}", json=body, headers=headers)


def typed(target, body="", method="GET"):
    return {"method": method, "target": target, "body": body}


def ids(rows):
    return [row["id"] for row in rows]


def resend(url, request, **headers):
    headers = {"Content-Type": "application/json", **headers}
    answer = http("POST", url + request["target"], body=request["body"].encode(), headers=headers)
    return [(hit["_id"], hit["_score"]) for hit in answer.json()["hits"]["hits"]]


@pytest.mark.parametrize("mode", ["blend", "paper"])
@pytest.mark.parametrize("page", ["", "?from=1&size=2", "?from=2&size=3", "?from=4"])
def test_the_sides_are_what_the_cluster_and_the_proxy_return(proxy, cluster_url, index, mode, page):
    request = typed(f"/{index}/_search{page}", MATCH.replace("电影", "电影小孩"))
    found = call(proxy, "search", request=request, options={"mode": mode, "window": 3}).json()
    headers = {"X-Sensebridge-Mode": mode, "X-Sensebridge-Window": "3"}
    engine = [(row["id"], row["engine_score"]) for row in found["engine"]]
    rescored = [(row["id"], row["score"]) for row in found["rescored"]]
    assert engine == resend(cluster_url, request)
    assert rescored == resend(proxy, request, **headers)
    places = list(range(found["start"] + 1, found["start"] + len(engine) + 1))
    assert [row["engine_rank"] for row in found["engine"]] == places != []
    assert [row["rank"] for row in found["rescored"]] == places


RULES = [
    lambda text: text,
    lambda text: {"function_score": {"query": text, "field_value_factor": {"field": "stock"}}},
    lambda text: {"bool": {"must": text, "should": {"term": {"stock": {"value": 0, "boost": 9}}}}},
    lambda text: {
        "script_score": {
            "query": text,
            "script": {"source": "_score * _score + doc['stock'].value"},
        }
    },
]


@pytest.mark.parametrize("rule", RULES)
def test_the_parts_shown_add_up_to_the_score_that_the_client_gets(proxy, shop, rule):
    text = {"multi_match": {"query": "battery drill", "fields": ["name", "description"]}}
    request = typed(f"/{shop}/_search", json.dumps({"query": rule(text)}))
    rows = call(proxy, "search", request=request).json()["rescored"]
    sent = resend(proxy, request)
    assert [sum(row["parts"].values()) for row in rows] == pytest.approx([s for _, s in sent])
    assert ["rules" in row["parts"] for row in rows] == [rule is not RULES[0]] * 4
    if rule is RULES[0]:
        assert [row["parts"]["base"] for row in rows] == pytest.approx(
            [rows[0]["parts"]["base"]] * 4, abs=1e-4
        )


def test_a_rule_is_charged_only_to_the_hits_that_it_applies_to(proxy, shop):
    text = {"multi_match": {"query": "drill for wood", "fields": ["name", "description"]}}
    halved = {"filter": {"term": {"stock": 0}}, "weight": 0.5}
    body = {"query": {"function_score": {"query": text, "functions": [halved]}}}
    request = typed(f"/{shop}/_search", json.dumps(body))
    upside_down = {"weights": {"en": {"engine": -50}}}  # the ends leave the engine's range
    rows = call(proxy, "search", request=request, options=upside_down).json()["rescored"]
    assert [row["id"] for row in rows if abs(row["parts"]["rules"]) > 1e-6] == ["bits"]


@pytest.mark.parametrize(
    "path", ["_analyze", "_explain/costs", "_validate/query", "_termvectors/costs"]
)
def test_a_read_by_post_needs_no_confirming(proxy, index, path):
    body = '{"text": "a"}' if path == "_analyze" else "{}" if "term" in path else MATCH
    found = call(proxy, "send", request=typed(f"/{index}/{path}", body, "POST")).json()
    assert (found["answer"]["status"], found["wrote"]) == (200, False)


def test_the_cards_and_the_graph_agree_where_two_keywords_share_senses(proxy, index):
    found = call(proxy, "search", index=index, query="适合孩子看的儿童电影有哪些").json()[
        "explanation"
    ]
    cards = {(k["word"], s["name"]) for k in found["keywords"] for s in k["senses"] if s["chosen"]}
    assert {(word, n["name"]) for n in found["graph"]["nodes"] for word in n["chosen_for"]} == cards
    assert {"孩子", "儿童"} <= {word for word, _ in cards}


def test_widening_is_compared_with_the_search_as_written(proxy, cluster_url, index):
    found = call(proxy, "search", index=index, query="car", options={"widen": "always"}).json()
    assert found["widened"]
    assert ids(found["engine"]) == [id for id, _ in resend(cluster_url, found["request"])]
    assert {row["id"]: row["engine_rank"] for row in found["rescored"]} == {
        "costs": 1,
        "automobile": None,
        "motorcar": None,
    }


def test_shadow_mode_is_previewed(start_proxy, index):
    found = call(start_proxy(shadow=True), "search", index=index, query=QUESTION).json()
    assert (found["shadow"], found["skipped"]) == (True, None)


@pytest.mark.parametrize(
    ("params", "skipped"),
    [
        ("_source=false", None),
        ("rest_total_hits_as_int=true&pretty", None),
        ("filter_path=hits.hits._score,hits.hits._source", None),
        ("filter_path=took", "filter_path"),
        ("sort=_doc", "sort"),
        ("size=0", "size_zero"),
        ("format=yaml", "unsupported_format"),
    ],
)
def test_any_shape_of_response_can_be_shown(proxy, index, params, skipped):
    found = call(proxy, "search", request=typed(f"/{index}/_search?{params}", MATCH)).json()
    assert (found["answer"]["status"], found["skipped"]) == (200, skipped)
    assert skipped or all(row["title"] for row in found["rescored"])


def test_a_hit_with_no_title_and_half_a_surrogate_pair_is_listed(proxy, index):
    [row] = call(proxy, "search", index=index, query="oddity").json()["rescored"]
    assert (row["id"], row["title"][-1]["text"]) == ("odd", "oddity")


@pytest.mark.parametrize(
    ("method", "path"),
    [("DELETE", ""), ("POST", "/_doc"), ("PUT", "/_search"), ("POST", "%2F_doc/_search")],
)
def test_a_write_is_no_search_and_needs_confirming(front, index, method, path):
    request = typed(f"/{index}{path}", "{}", method)
    assert call(front.proxy, "search", request=request).json()["error"]["code"] == "not_a_search"
    assert call(front.proxy, "send", request=request).json()["error"]["code"] == "unconfirmed"
    assert front.seen == []


@pytest.mark.parametrize(
    "headers",
    [{}, {**PROOF, "Sec-Fetch-Site": "cross-site"}, {**PROOF, "Sec-Fetch-Site": "same-site"}],
)
def test_other_sites_cannot_call_the_api(front, headers):
    headers = {**headers, "Authorization": front.authorization}
    assert {call(front.proxy, name, headers).status for name in CALLS} == {403}
    preflight = http("OPTIONS", f"{front.proxy}/_sensebridge/api/send")
    assert "Access-Control-Allow-Origin" not in preflight.headers
    assert front.seen == []


def test_no_target_reaches_another_host(front, proxy):
    decoy = front.proxy.removeprefix("http://")
    for target in (f"http://{decoy}/", f"@{decoy}/", "/ HTTP/1.1\r\nHost: x"):
        assert call(proxy, "send", request=typed(target)).json()["error"]["code"] == "bad_call"
    assert call(proxy, "send", request=typed(f"//{decoy}/")).json()["answer"]["status"] != 401
    assert front.seen == []


def test_only_the_callers_credentials_reach_the_cluster(front, index):
    own = {**PROOF, "Authorization": "ApiKey key", "Origin": front.proxy}
    assert call(front.proxy, "search", own, index=index, query="car").json()["rescored"]
    assert {(seen["Authorization"], seen.get("Origin")) for seen in front.seen} == {
        ("ApiKey key", None)
    }
    for stranger in (
        call(front.proxy, "search", index=index, query="car"),
        call(front.proxy, "indices"),
        call(front.proxy, "send", request=typed("/")),
    ):
        assert stranger.status == 401
        assert "WWW-Authenticate" not in stranger.headers


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"query": "car"}, "`index`"),
        ({"index": "a/_doc", "query": "car"}, "'a/_doc'"),
        ({"index": "a", "query": "car", "options": {"window": 0}}, "window"),
        ({"index": "a", "query": "car", "options": {"weights": {"en": {"luck": 1}}}}, "luck"),
        ({"index": "a", "query": "car", "upstream": "elsewhere"}, "upstream"),
        ({"index": "a", "query": "car " * 300_000}, "bytes"),
    ],
)
def test_bad_input_is_named(proxy, body, named):
    answer = call(proxy, "search", **body)
    assert answer.status in (400, 413)
    assert named in answer.json()["error"]["message"]


def test_a_cluster_that_is_down_is_reported_without_its_address(start_proxy):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        answer = call(start_proxy(f"http://127.0.0.1:{closed.getsockname()[1]}"), "indices")
    assert (answer.status, answer.json()["error"]["code"]) == (502, "cluster_down")
    assert b"127.0.0.1" not in answer.data


def test_the_page_has_a_strict_policy_and_is_revalidated(proxy):
    assert http("GET", f"{proxy}/_sensebridge").headers["Location"] == "_sensebridge/"
    page = http("GET", f"{proxy}/_sensebridge/")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    again = http("GET", f"{proxy}/_sensebridge/", headers={"If-None-Match": page.headers["ETag"]})
    assert again.status == 304


def test_the_console_can_be_switched_off(start_proxy):
    proxy = start_proxy(console=False)
    assert http("GET", f"{proxy}/_sensebridge/").status == 404
    assert call(proxy, "setup").status == 404
    assert http("GET", f"{proxy}/_sensebridge/health").status == 200


def test_the_proxy_imports_neither_the_loader_nor_the_plotting_library():
    script = "import sys, bridge.proxy; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"ingest", "matplotlib"}.isdisjoint(loaded)


def test_a_large_file_is_exported_and_imported_again(proxy):
    def convert(name, body):
        url = f"{proxy}/_sensebridge/api/judgements/{name}?name=mine.csv"
        return http("POST", url, body=body.encode(), headers=PROOF).json()

    rows = [{"query": f"第{n}个", "id": str(n), "grade": n % 4} for n in range(3000)]
    text = convert("export", json.dumps(rows))["csv"]
    assert convert("import", text) == {"encoding": "utf-8-sig", "judgements": rows}
    assert "mine.csv, line 3002: the grade" in convert("import", text + "q,1,x")["error"]["message"]
