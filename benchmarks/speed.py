"""Latency, CPU and memory of the proxy, against the same searches sent direct.

python -m benchmarks.speed DATA --url http://127.0.0.1:9200 --web-index web [--beside CHECKOUT]

The web index is scale/web-500k.jsonl.xz, loaded by `sensebridge ingest --similarity bm25`. Every
table starts a new proxy, so it has seen none of the queries. Linux only.
"""

import contextlib
import dataclasses
import itertools
import json
import random
import time
from pathlib import Path

import click
import urllib3

import ingest
from benchmarks.markdown import print_table
from benchmarks.timing import Client, interleave, memory
from bridge import Hit, Rescorer
from bridge.evaluation.collection_files import read_collection
from bridge.evaluation.testbed import open_testbed
from bridge.ranking import supports
from tests.support.serve import Serve

SAMPLE = 200
ENGINE_WARM_UP = 1500
HIGHLIGHT = {"highlight": {"fields": {"title": {}, "text": {}}}}


@dataclasses.dataclass
class Corpus:
    name: str
    url: str
    index: str
    queries: list

    def search(self, client, size, **extra):
        return lambda query: client.post(f"/{self.index}/_search", body(query, size) | extra)

    def msearch(self, client, size):
        return lambda queries: client.post(
            f"/{self.index}/_msearch", *(part for q in queries for part in ({}, body(q, size)))
        )

    def hits(self, query):
        found = json.loads(self.search(Client(self.url), 100)(query))["hits"]["hits"]
        return [
            Hit(h["_source"]["title"], h["_source"].get("text", ""), h["_score"]) for h in found
        ]


def body(query, size):
    return {"size": size, "query": {"multi_match": {"query": query, "fields": ["title", "text"]}}}


def phrase_rescore(corpus, client):
    def search(query):
        phrase = {"rescore_query": {"match_phrase": {"title": {"query": query, "slop": 2}}}}
        return corpus.search(client, 10, rescore={"window_size": 100, "query": phrase})(query)

    return search


@contextlib.contextmanager
def new_proxy(url):
    with Serve("--upstream", url) as proxy:
        Client(proxy.url).post("/_count", {})
        yield proxy.url, proxy.workers()[0]


def latency(corpus, beside):
    direct = Client(corpus.url)
    with contextlib.ExitStack() as stack:
        url, worker = stack.enter_context(new_proxy(corpus.url))
        workers, rescored = [worker], Client(url, expect="rescored")
        ways = {
            "Direct, top 10": corpus.search(direct, 10),
            "Direct, top 100 (the floor)": corpus.search(direct, 100),
            "The engine's `rescore`": phrase_rescore(corpus, direct),
            "Relayed, top 10": corpus.search(Client(url, {"X-Sensebridge-Mode": "off"}), 10),
            "Rescored, top 10": corpus.search(rescored, 10),
        }
        if beside:
            with contextlib.chdir(beside):
                url, worker = stack.enter_context(new_proxy(corpus.url))
            workers.append(worker)
            ways[f"Rescored by {beside.name}"] = corpus.search(Client(url), 10)
        times = interleave(ways, corpus.queries, workers)
    share = 1 - rescored.unexpected / len(corpus.queries)
    _, (floor, _, _), *_ = times.values()
    rows = [[name, *(f"{ms:.1f}" for ms in t), f"{t[0] / floor:.2f}"] for name, t in times.items()]
    title = f"{corpus.name}: {len(corpus.queries):,} queries, {share:.1%} rescored"
    print_table(title, ["ms", "p50", "p99", "Proxy CPU", "p50 over the floor"], rows)


def against_floor(corpus, name, make, queries, floor_size=100, headers=None):
    with new_proxy(corpus.url) as (url, worker):
        ways = {0: make(Client(corpus.url), floor_size), 1: make(Client(url, headers), 10)}
        (floor, _, _), (proxy, _, cpu) = interleave(ways, queries, [worker]).values()
    return [name, f"{floor:.1f}", f"{proxy:.1f}", f"{proxy / floor:.2f}", f"{cpu:.1f}"]


def shapes(corpus):
    queries = corpus.queries[:SAMPLE]
    for window in (10, 100, 1000):
        headers = {"X-Sensebridge-Window": str(window)}
        yield against_floor(corpus, f"Window {window:,}", corpus.search, queries, window, headers)
    paper = {"X-Sensebridge-Mode": "paper"}
    yield against_floor(corpus, "Mode `paper`", corpus.search, queries, headers=paper)
    yield against_floor(corpus, "Highlights", lambda *to: corpus.search(*to, **HIGHLIGHT), queries)

    def ruled(client, size):
        def search(query):
            halved = {"filter": {"exists": {"field": "text"}}, "weight": 0.5}
            scored = {
                "function_score": {"query": body(query, size)["query"], "functions": [halved]}
            }
            return corpus.search(client, size, query=scored)(query)

        return search

    yield against_floor(corpus, "With a `function_score`", ruled, queries)
    tens = [queries[start : start + 10] for start in range(0, len(queries), 10)]
    yield against_floor(corpus, "`_msearch` of 10", corpus.msearch, tens)

    def console(client, size):
        call = {"index": corpus.index, "size": size}
        if size == 100:
            return corpus.search(client, size)
        return lambda query: client.post("/_sensebridge/api/search", call | {"query": query})

    headers = {"X-Sensebridge-Console": "1"}
    yield against_floor(corpus, "Console search", console, queries, headers=headers)


def own_hits(corpus):
    rescorer = Rescorer()
    rescorer.warm()
    windows = [(query, corpus.hits(query)) for query in corpus.queries[:SAMPLE] if supports(query)]
    started = time.perf_counter()
    for window in windows:
        rescorer.rank(*window)
    each = (time.perf_counter() - started) / len(windows) * 1000
    print(f"\n`Rescorer.rank`, parsing included: {each:.1f} ms a query.")

    def rerank(window):
        documents = [f"{hit.title}\n{hit.body}" for hit in window[1]]
        client.post("/_sensebridge/v2/rerank", {"query": window[0], "documents": documents})

    with new_proxy(corpus.url) as (url, worker):
        client = Client(url)
        [(median, _, cpu)] = interleave({0: rerank}, windows, [worker]).values()
    print(f"The rerank API: {median:.1f} ms, and {cpu:.1f} ms of CPU.")


def footprint(corpora):
    started = time.perf_counter()
    with Serve("--upstream", corpora[0].url, "--workers", 2) as proxy:
        Client(proxy.url).post("/_count", {})
        print(f"\nReady in {time.perf_counter() - started:.1f} s.")
        for corpus in corpora:
            for query in corpus.queries[:2000]:
                corpus.search(Client(proxy.url), 10)(query)
        for resident, private in map(memory, proxy.workers()):
            print(f"A worker holds {resident:.0f} MB, {private:.0f} MB of it its own.")


def bulky(scifact, data):
    """Indices of the same abstracts, with 100 KB bodies and with 1,024 numbers beside them."""
    documents = list(ingest.read(data / "ranking" / "scifact" / "corpus.jsonl"))
    draw = random.Random(0)

    def long(document):
        return {"text": " ".join(d["text"] for d in [document, *draw.sample(documents, 70)])}

    def vector(_):
        return {"vector": [draw.random() for _ in range(1024)]}

    for name, change in (("100 KB bodies", long), ("Large vectors", vector)):
        index = f"{scifact.index}-bulky"
        fields = dict.fromkeys(("title", "text"), {"type": "text"})  # noqa: RUF024
        mappings = {"mappings": {"dynamic": False, "properties": fields}}
        try:
            ingest.load(
                (d | change(d) for d in documents[:1000]), scifact.url, index, body=mappings
            )
            corpus = dataclasses.replace(scifact, index=index)
            yield against_floor(corpus, name, corpus.search, corpus.queries[:100])
        finally:
            urllib3.request("DELETE", f"{scifact.url}/{index}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
@click.option("--web-index", required=True)
@click.option("--tfidf-index", help="The same documents under `ingest`'s default similarity.")
@click.option("--beside", type=click.Path(exists=True, path_type=Path), help="Another checkout.")
@click.option("--questions", type=int, help="Use only so many of the 6,263 questions.")
@click.option("--only", type=click.Choice(["latency", "shapes", "footprint"]), multiple=True)
def main(data, url, web_index, tfidf_index, beside, questions, only):
    asked = [row["text"] for row in ingest.read(data / "scale" / "questions.jsonl")]
    random.Random(0).shuffle(asked)
    claims = read_collection(data / "ranking" / "scifact")
    with open_testbed(claims, url) as testbed:
        web = Corpus("web-500k", url, web_index, asked[:questions])
        scifact = Corpus("scifact", url, testbed.index, list(claims.queries.values()))
        for corpus in (web, scifact):
            # A server that has not compiled its hot code yet would flatter the proxy.
            search = corpus.search(Client(url), 100)
            for query in random.Random(1).choices(corpus.queries, k=ENGINE_WARM_UP):
                search(query)
        header = ["Median ms", "The floor", "Proxy", "Ratio", "Proxy CPU"]
        for corpus in (web, scifact):
            if not only or "latency" in only:
                latency(corpus, beside)
            if not only or "shapes" in only:
                extra = bulky(scifact, data) if corpus is scifact else ()
                print_table(corpus.name, header, itertools.chain(shapes(corpus), extra))
                own_hits(corpus)
        if tfidf_index:
            latency(Corpus("web-500k, tf-idf", url, tfidf_index, web.queries[:500]), beside)
        if not only or "footprint" in only:
            footprint([web, scifact])


if __name__ == "__main__":
    main()
