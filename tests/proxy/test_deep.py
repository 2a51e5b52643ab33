"""Mode `deep` through real proxies, with the models in the process or behind the rerank API."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import cohere
import pytest
import urllib3
from langchain_cohere import CohereRerank
from langchain_core.documents import Document

from bridge.config import Profile, Service
from tests.support.fakes import SEARCH, FakeCluster, proxied, window
from tests.support.serve import Serve

FALLBACK = "X-Sensebridge-Fallback"
QUERY = "how do I stop a tap from dripping"
TEXTS = ["Tap dancing lessons", "The Treaty of Utrecht", "Fix a leaking faucet: change the washer"]


@pytest.fixture(scope="module")
def deep(cluster_url):
    with Serve("--upstream", cluster_url, "--mode", "deep", "--workers", 2) as proxy:
        yield proxy.url


def search(url, index, text="red apple river film", headers=None, **body):
    body = {"query": {"match": {"title": text}}} | body
    return urllib3.PoolManager().request(
        "POST", f"{url}/{index}/_search", json=body, headers=headers
    )


def scored(answer):
    return [(hit["_id"], hit["_score"]) for hit in answer.json()["hits"]["hits"]]


@pytest.mark.parametrize("text", ["red apple river film", "儿童电影"])
def test_pages_join_up_across_workers_with_other_searches_in_flight(deep, proxy_url, index, text):
    def page(start):
        search(deep, index, f"green tea {start}")
        return search(deep, index, text, size=7, **{"from": start})

    with ThreadPoolExecutor(3) as pool:
        pages = list(pool.map(page, range(0, 42, 7)))
    assert {(page.headers["X-Sensebridge"], page.headers.get(FALLBACK)) for page in pages} == {
        ("rescored", None)
    }
    whole = scored(search(deep, index, text, size=42))
    assert [hit for page in pages for hit in scored(page)] == whole
    blend = scored(search(deep, index, text, {"X-Sensebridge-Mode": "blend"}, size=42))
    assert whole != blend == scored(search(proxy_url, index, text, size=42))


def test_a_pinned_hit_stays_first(deep, cluster_url, index):
    last = scored(search(cluster_url, index, size=60))[-1][0]
    pin = {"constant_score": {"filter": {"ids": {"values": [last]}}, "boost": 10_000}}
    query = {"bool": {"must": {"match": {"title": "red apple river film"}}, "should": pin}}
    answer = search(deep, index, query=query)
    assert (answer.headers["X-Sensebridge"], scored(answer)[0][0]) == ("rescored", last)


def test_a_request_cannot_start_a_model(proxy_url, index):
    answer = search(proxy_url, index, headers={"X-Sensebridge-Mode": "deep"})
    assert answer.headers[FALLBACK] == "blend; reason=no_model"
    assert scored(answer) == scored(search(proxy_url, index))
    refusal = rerank(proxy_url, model="deep")
    assert (refusal.status, "--mode deep" in refusal.json()["message"]) == (400, True)


def test_without_the_extra_there_is_one_clear_line():
    code = "import sys; sys.modules['onnxruntime'] = None; from bridge.cli import main; main()"
    command = [sys.executable, "-c", code, "serve", "--mode", "deep", "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == 1
    assert done.stderr == 'Error: Mode `deep` needs its extra. Run: pip install ".[deep]"\n'


def test_overload_falls_back_to_the_blend_and_health_still_answers(rescorer, monkeypatch):
    monkeypatch.setattr("bridge.ranking.Models.score", lambda *_: time.sleep(0.4) or ([], []))
    monkeypatch.setattr("bridge.search.rerankers.fuse", lambda shortlist, _: shortlist.blend)
    with proxied(rescorer=rescorer, mode="deep") as (_, url), ThreadPoolExecutor(12) as pool:
        answers = [pool.submit(search, url, "films") for _ in range(12)]
        assert urllib3.request("GET", f"{url}/_sensebridge/health").status == 200
        assert not all(answer.done() for answer in answers)
        marks = {(a.result().status, a.result().headers.get(FALLBACK)) for a in answers}
    assert marks == {(200, None), (200, "blend; reason=overloaded")}


def rerank(url, version=2, **body):
    body = {"query": QUERY, "documents": TEXTS} | body
    return urllib3.request("POST", f"{url}/_sensebridge/v{version}/rerank", json=body)


@pytest.mark.parametrize("mode", ["blend", "deep", "paper"])
def test_coheres_clients_work(deep, mode):
    options = {"api_key": "unused", "base_url": f"{deep}/_sensebridge"}
    asked = {"model": mode, "query": "leaking faucet", "top_n": 2}
    new = cohere.ClientV2(**options).rerank(documents=TEXTS, **asked).results
    objects = [{"text": text, "shop": "a"} for text in TEXTS]
    old = cohere.Client(**options).rerank(documents=objects, return_documents=True, **asked).results
    assert [(r.index, r.relevance_score) for r in new] == [
        (r.index, r.relevance_score) for r in old
    ]
    assert (len(old), old[0].index, old[0].document.text) == (2, 2, TEXTS[2])
    assert 1 >= new[0].relevance_score > new[1].relevance_score >= 0


def test_langchains_reranker_works(deep):
    reranker = CohereRerank(
        model="deep", cohere_api_key="unused", base_url=f"{deep}/_sensebridge", top_n=1
    )
    [best] = reranker.compress_documents([Document(text) for text in TEXTS], QUERY)
    assert best.page_content == TEXTS[2]


def test_deeps_score_tells_whether_anything_answers(deep):
    def best(texts):
        return rerank(deep, documents=texts).json()["results"][0]["relevance_score"]

    assert best(["Change the washer to stop a tap dripping.", *TEXTS]) > 0.9 > 0.1 > best(TEXTS[:2])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"query": ""}, "$.query"),
        ({"query": "a" * 5000}, "<= 4096"),
        ({"documents": ["a"] * 1001}, "<= 1000"),
        ({"documents": [7]}, "$.documents[0]"),
        ({"documents": [{"image": "a"}]}, "documents[0] has no `text`"),
        ({"top_n": 0}, "$.top_n"),
        ({"model": "rerank-v3.5"}, "this proxy has blend, deep, paper"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(deep, body, cause):
    answer = rerank(deep, **body)
    assert (answer.status, cause in answer.json()["message"]) == (400, True), answer.data


@pytest.mark.parametrize(
    ("body", "order"),
    [
        ({"documents": []}, []),
        ({"query": "蛇口の水漏れを直すには"}, [0, 1, 2]),
        ({"documents": ["", "faucet", ""], "query": "faucet"}, [1, 0, 2]),
        ({"documents": [{"a": "x", "b": "tap"}, {"a": "tap"}], "rank_fields": ["a"]}, [1, 0]),
    ],
)
def test_odd_requests_are_answered(deep, body, order):
    assert [result["index"] for result in rerank(deep, 1, **body).json()["results"]] == order


@pytest.mark.parametrize(("api", "version"), [("cohere", 2), ("jina", 1)])
def test_one_sensebridge_is_anothers_service(deep, rescorer, api, version):
    service = Service(api, f"{deep}/_sensebridge/v{version}/rerank", "deep", timeout=30)
    with proxied(lambda call: call.reply(titled()), **outside(rescorer, service)) as (_, url):
        answer = search(url, "films", QUERY)
        blend = search(url, "films", QUERY, {"X-Sensebridge-Mode": "blend"})
    assert FALLBACK not in answer.headers
    assert (scored(blend)[0][0], scored(answer)[0][0]) == ("0", "2")


def titled():
    answer = window(3)
    for hit, title in zip(answer["hits"]["hits"], TEXTS, strict=True):
        hit["_source"]["title"] = title
    return answer


def outside(rescorer, service, **profile):
    profiles = (Profile("*", "deep", reranker=service, **profile),)
    return {"rescorer": rescorer, "profiles": profiles}


def test_tei_is_asked_in_batches_with_its_own_key_and_only_once(rescorer, monkeypatch):
    def tei(call):
        texts = json.loads(call.seen.body)["texts"]
        ranks = [
            {"index": n, "score": 0.9 if t == "apple 35" else 0.1} for n, t in enumerate(texts)
        ]
        call.reply(ranks[::-1])

    monkeypatch.setenv("RERANK_KEY", "secret\n")
    with FakeCluster(tei) as remote:
        service = Service("tei", f"{remote.url}/rerank", key_variable="RERANK_KEY")
        weights = {"en": {"cross_encoder": 100}}
        with proxied(**outside(rescorer, service, deep_tokens=8000, weights=weights)) as (_, url):
            pages = [search(url, "films", headers={"Authorization": "Basic mine"}) for _ in "ab"]
    assert [scored(page)[0][0] for page in pages] == ["35", "35"]
    assert [len(json.loads(seen.body)["texts"]) for seen in remote.seen] == [32, 32, 32, 4]
    assert {seen.headers["Authorization"] for seen in remote.seen} == {"Bearer secret"}


def results(*indices, score=0.5):
    return {"results": [{"index": index, "relevance_score": score} for index in indices]}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (lambda call: call.reply({"message": "slow down"}, 429), "service_failed"),
        (lambda call: call.reply(b"", 307, [("Location", "/other")]), "service_failed"),
        (lambda call: call.hang_up(), "service_failed"),
        (lambda call: time.sleep(1), "service_timeout"),
        (lambda call: call.reply(b"<html>"), "service_malformed"),
        (lambda call: call.reply(results(*range(19))), "service_malformed"),
        (lambda call: call.reply(results(0, *range(19))), "service_malformed"),
        (lambda call: call.reply(results(*range(20), score=float("nan"))), "service_malformed"),
    ],
)
def test_a_failing_service_gives_the_blends_order_marked_and_counted(rescorer, script, reason):
    with FakeCluster(script) as remote:
        service = Service("cohere", remote.url, "m", timeout=0.3)
        with proxied(**outside(rescorer, service)) as (_, url):
            answer = search(url, "films", **SEARCH)
            blend = search(url, "films", headers={"X-Sensebridge-Mode": "blend"}, **SEARCH)
            metrics = urllib3.request("GET", f"{url}/_sensebridge/metrics").data.decode()
    assert (answer.headers[FALLBACK], scored(answer)) == (f"blend; reason={reason}", scored(blend))
    assert f'sensebridge_fallbacks_total{{profile="*",reason="{reason}"}} 1.0' in metrics
    assert len(remote.seen) == 1


def test_a_service_that_keeps_failing_is_left_alone_and_never_serves_the_rerank_api(rescorer):
    with FakeCluster(lambda call: call.reply({}, 500)) as remote:
        with proxied(**outside(rescorer, Service("jina", remote.url))) as (_, url):
            assert rerank(url).json()["model"] == "blend"
            assert not remote.seen
            assert all(FALLBACK in search(url, "films").headers for _ in range(9))
        assert len(remote.seen) == 5
