"""Relevance through a running proxy with default settings.

python -m benchmarks.relevance DATA --url http://127.0.0.1:9200 [--web-index web]

With --web-index, an index of scale/web-500k.jsonl.xz made by `sensebridge ingest`, it also repeats
the WPL paper's three runs.
"""

import json
import random
from pathlib import Path
from statistics import mean

import click
import urllib3

import ingest
from benchmarks.judged_sets import ANALYSES, SETS, judged_sets
from benchmarks.markdown import print_table
from bridge.evaluation import runs
from bridge.evaluation.collection import Collection
from bridge.evaluation.collection_files import read_collection
from bridge.evaluation.report import MAIN_MEASURE, MEASURES, Run, compare
from bridge.evaluation.testbed import open_testbed
from tests.support.serve import Serve

HTTP_MODES = ("off", "paper", "blend", "deep")
PAPER_RUNS = ("off", "widened", "widened-paper", "paper", "blend", "overlap", "wordnet-for-hownet")
KNOWN_ITEMS, DOCUMENT_QUERIES, MAX_QUERIES = 300, 100, 1000


def through_proxy(proxy, collection, testbed, modes=HTTP_MODES):
    results = {mode: Run() for mode in modes}
    for query in collection.queries:
        request = testbed.request(collection, query)
        for mode, run in results.items():
            headers = {**request.headers, "X-Sensebridge-Mode": mode}
            url = proxy.url + request.target
            answer = urllib3.request("POST", url, body=request.body, headers=headers, timeout=60)
            assert "X-Sensebridge-Fallback" not in answer.headers
            run.documents[query] = [hit["_id"] for hit in answer.json()["hits"]["hits"]]
    return compare(collection, results).modes


def every_set(data, url, proxy):
    with judged_sets(data, url, MAX_QUERIES) as opened:
        for analysis in ANALYSES:
            rows, gains = [], []
            for name in SETS:
                collection, testbed = opened[name, analysis]
                off, paper, blend, deep = through_proxy(proxy, collection, testbed).values()
                gains.append([mode.changes[MAIN_MEASURE].mean for mode in (paper, blend, deep)])
                rows.append(
                    [
                        name,
                        f"{len(collection.queries):,}",
                        f"{off.measures[MAIN_MEASURE].mean:.3f}",
                        f"{gains[-1][0]:+.3f}",
                        blend.changes[MAIN_MEASURE].as_change(),
                        f"{blend.won} / {blend.lost}",
                        f"{gains[-1][2]:+.3f}",
                    ]
                )
            paper, blend, deep = (f"{mean(gain):+.3f}" for gain in zip(*gains, strict=True))
            rows.append(["Mean", "", "", paper, blend, "", deep])
            header = [
                "Set",
                "Queries",
                "Engine",
                "`paper`",
                "`blend` (95% interval)",
                "Won / lost",
                "`deep`",
            ]
            print_table(f"nDCG@10, {analysis} index", header, rows)

        rows = []
        for name in ("dureader", "cranfield", "scifact"):
            collection, testbed = opened[name, "tuned"]
            modes = through_proxy(proxy, known_items(collection), testbed, ("off", "blend", "deep"))
            rows.append([name, *(f"{mode.measures['MRR'].mean:.3f}" for mode in modes.values())])
        print_table(
            "MRR of a document searched by its title", ["Set", "Engine", "`blend`", "`deep`"], rows
        )

        rows = []
        for name in SETS:
            collection, testbed = opened[name, "default"]
            collection = collection.sample(DOCUMENT_QUERIES)
            searched = through_proxy(proxy, collection, testbed, ("blend", "deep")).values()
            values = as_documents(proxy, url, collection, testbed)
            rows.append([name, *values, *(mode.measures[MAIN_MEASURE].mean for mode in searched)])
        rows.append(["Mean", *map(mean, list(zip(*rows, strict=True))[1:])])
        header = [
            "Set",
            "Engine",
            "`blend`",
            "`deep`",
            "`blend`, as a search",
            "`deep`, as a search",
        ]
        shown = [[name, *(f"{value:.3f}" for value in values)] for name, *values in rows]
        print_table("nDCG@10 through the rerank API", header, shown)


def as_documents(proxy, url, collection, testbed):
    """The engine's top 100 through the rerank API, shuffled, as texts with no title or score."""
    results = {mode: Run() for mode in ("off", "blend", "deep")}
    for query, text in collection.queries.items():
        request = testbed.request(collection, query)
        answer = urllib3.request("POST", url + request.target, json=json.loads(request.body))
        hits = answer.json()["hits"]["hits"]
        results["off"].documents[query] = [hit["_id"] for hit in hits]
        random.Random(0).shuffle(hits)
        texts = [" ".join(hit["_source"].get(f) or "" for f in ("title", "text")) for hit in hits]
        for mode in ("blend", "deep"):
            body = {"model": mode, "query": text, "documents": texts}
            ranked = urllib3.request("POST", f"{proxy.url}/_sensebridge/v2/rerank", json=body)
            results[mode].documents[query] = [
                hits[r["index"]]["_id"] for r in ranked.json()["results"]
            ]
    return [
        mode.measures[MAIN_MEASURE].mean for mode in compare(collection, results).modes.values()
    ]


def known_items(collection):
    """A check that fitting never saw: feedback must not bury the one document that is asked for."""
    titled = {}
    for document in ingest.read(collection.corpus):
        titled.setdefault(document["title"], {})[document["_id"]] = 1
    titles = random.Random(0).sample(sorted(filter(None, titled)), KNOWN_ITEMS)
    return Collection(collection.name, {title: title for title in titles}, titled, None)


def paper_runs(data, url, index):
    for name in ("qbqtc-early", "dureader"):
        collection = read_collection(data / "ranking" / name)
        with open_testbed(collection, url, index=index) as testbed:
            settings = runs.settings_for(testbed)
            results = {m: runs.run_mode(m, collection, testbed, settings) for m in PAPER_RUNS}
        rows = [
            [f"`{mode}`", *(f"{estimate.mean:.3f}" for estimate in report.measures.values())]
            for mode, report in compare(collection, results).modes.items()
        ]
        print_table(f"{name} judgements on {index}", ["Mode", *MEASURES], rows)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
@click.option("--web-index")
def main(data, url, web_index):
    with Serve("--upstream", url, "--mode", "deep") as proxy:
        every_set(data, url, proxy)
    if web_index:
        paper_runs(data, url, web_index)


if __name__ == "__main__":
    main()
