"""Whether business rules, field names and an index's own synonyms survive rescoring.

python -m benchmarks.applications DATA --url http://127.0.0.1:9200
"""

import json
import random
import re
from pathlib import Path
from statistics import mean, median

import click

import ingest
from benchmarks.judged_sets import JUDGED_ONLY, SETS
from benchmarks.markdown import print_table
from benchmarks.timing import Client
from bridge.evaluation.collection_files import read_collection
from bridge.evaluation.measures import MAIN_MEASURE
from bridge.evaluation.report import Run, compare
from bridge.ranking import content_words
from tests.support.catalogue import temporary_index
from tests.support.serve import Serve

USUAL, RENAMED = ("title", "text"), ("qzv", "kxw")
RULE_QUERIES = 100


def made_up(collection):
    """Each query with one word replaced, and the analyzer rules that map it back."""
    queries, rules = {}, {}
    for key, text in collection.queries.items():
        words = [word for word in content_words(text) if word.isalpha() and word in text.lower()]
        word = random.Random(key).choice(words or [""])
        fake = rules.setdefault(word, "zq" + "".join(random.Random(word).choices("bdgkvx", k=14)))
        whole = rf"\b{word}\b" if word.isascii() else word
        queries[key] = re.sub(whole, f" {fake} ", text, flags=re.IGNORECASE) if word else text
    return queries, [f"{fake} => {word}" for word, fake in rules.items() if word]


def indexed(url, collection, rules):
    rng = random.Random(0)
    rows = [
        (
            document["_id"],
            {
                **{name: document.get(name) for name in USUAL},
                **{new: document.get(old) for old, new in zip(USUAL, RENAMED, strict=True)},
                "in_stock": rng.random() > 0.3,
                "popularity": round(rng.lognormvariate(2, 1.5)) + 1,
            },
        )
        for document in ingest.read(collection.corpus)
    ]
    analysis = {
        "char_filter": {"own": {"type": "mapping", "mappings": rules}},
        "analyzer": {"own": {"char_filter": "own", "tokenizer": "standard", "filter": "lowercase"}},
    }
    field = {"type": "text", "analyzer": "standard", "search_analyzer": "own"}
    mappings = {"properties": dict.fromkeys(USUAL + RENAMED, field)}
    return temporary_index(url, rows, mappings, analysis=analysis)


def text_query(text, fields=USUAL):
    return {"multi_match": {"query": text, "fields": fields}}


def relevance(collection, direct, proxied, fakes):
    def run(search, texts, fields=USUAL):
        result = Run()
        for key, text in texts.items():
            query = text_query(text, fields)
            if collection.name in JUDGED_ONLY:
                judged = {"ids": {"values": list(collection.grades[key])}}
                query = {"bool": {"must": query, "filter": judged}}
            result.documents[key] = [hit["_id"] for hit in search(query, _source=list(fields))]
        return result

    runs = {
        "engine": run(direct, collection.queries),
        "usual": run(proxied, collection.queries),
        "renamed": run(proxied, collection.queries, RENAMED),
        "made up": run(proxied, fakes),
    }
    _, *modes = compare(collection, runs).modes.values()
    return [mode.changes[MAIN_MEASURE].mean for mode in modes]


def rule_trials(texts, direct, proxied):
    pins, sold_out, popularity = [], [], []
    for text in map(text_query, texts):
        if not (hits := direct(text, size=60)):
            continue
        pin = {"ids": {"values": [hits[-1]["_id"]], "boost": 10_000}}
        pins.append(proxied({"bool": {"must": text, "should": pin}})[0]["_id"] == hits[-1]["_id"])
        for function, field, found in (
            ({"filter": {"term": {"in_stock": False}}, "weight": 0.5}, "in_stock", sold_out),
            (
                {"field_value_factor": {"field": "popularity", "modifier": "log1p"}},
                "popularity",
                popularity,
            ),
        ):
            query = {"function_score": {"query": text, "functions": [function]}}
            found.append(
                [[hit["_source"][field] for hit in way(query)] for way in (direct, proxied)]
            )
    absent = [sum(page.count(False) for page in way) for way in zip(*sold_out, strict=True)]
    usual = [median(v for page in way for v in page) for way in zip(*popularity, strict=True)]
    return f"{sum(pins)} of {len(pins)}", "{} / {}".format(*absent), "{:g} / {:g}".format(*usual)


def searcher(url, index):
    client = Client(url)

    def search(query, **body):
        answer = client.post(f"/{index}/_search", {"query": query, **body})
        return json.loads(answer)["hits"]["hits"]

    return search


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
@click.option("--queries", default=300, show_default=True, help="The most to take from a set.")
def main(data, url, queries):
    gains, trials = {}, []
    with Serve("--upstream", url) as proxy:
        for name in SETS:
            collection = read_collection(data / "ranking" / name).sample(queries)
            fakes, rules = made_up(collection)
            with indexed(url, collection, rules) as index:
                ways = searcher(url, index), searcher(proxy.url, index)
                gains[name] = relevance(collection, *ways, fakes)
                texts = list(collection.queries.values())[:RULE_QUERIES]
                trials.append([name, *rule_trials(texts, *ways)])
    gains["Mean"] = [mean(column) for column in zip(*gains.values(), strict=True)]
    rows = [[name, *(f"{gain:+.4f}" for gain in row)] for name, row in gains.items()]
    print_table("Gain in nDCG@10", ["Set", "Usual", "Fields renamed", "A word made up"], rows)
    header = ["Set", "Pin first", "Sold out in top 10s", "Median popularity"]
    print_table("Business rules, direct / through the proxy", header, trials)


if __name__ == "__main__":
    main()
