"""Widening where every word is required, beside the engine with and without a WordNet filter.

python -m benchmarks.widening DATA --url http://127.0.0.1:9200
"""

from pathlib import Path
from statistics import mean

import click
import urllib3

import ingest
from benchmarks.judged_sets import JUDGED_ONLY, SHORT_SETS
from benchmarks.markdown import print_table
from bridge.evaluation.collection_files import read_collection
from bridge.evaluation.measures import MAIN_MEASURE
from bridge.evaluation.report import Run, compare
from bridge.languages import language_of_word
from bridge.lexicon import load_lexicon
from bridge.ranking import content_words
from tests.support.catalogue import temporary_index
from tests.support.serve import Serve

WAYS = ("Engine", "With a WordNet filter", "Rescored", "Widened and rescored")


def blind_rules(collection):
    """Every synonym of every sense, as a synonym filter has them."""
    lexicon = load_lexicon()
    words = {word.lower() for text in collection.queries.values() for word in content_words(text)}
    for word in sorted(filter(str.isalpha, words)):
        language = language_of_word(word).code
        others = {w for synset in lexicon.senses(word) for w in lexicon.lemmas(synset, language)}
        if plain := sorted(w for w in others - {word} if w.replace(" ", "").isalpha()):
            yield f"{word} => {', '.join([word, *plain])}"


def indexed(url, collection):
    synonyms = {"type": "synonym_graph", "synonyms": list(blind_rules(collection)), "lenient": True}
    analyzer = {"tokenizer": "standard", "filter": ["lowercase", "wordnet"]}
    analysis = {"filter": {"wordnet": synonyms}, "analyzer": {"wordnet": analyzer}}
    rows = [(row["_id"], {"title": row["title"]}) for row in ingest.read(collection.corpus)]
    return temporary_index(url, rows, {}, analysis=analysis)


def run(url, collection, widen="never", **options):
    found = Run()
    for key, text in collection.queries.items():
        query = {"match": {"title": {"query": text, "operator": "and", **options}}}
        if collection.name in JUDGED_ONLY:
            judged = {"ids": {"values": list(collection.grades[key])}}
            query = {"bool": {"must": query, "filter": judged}}
        headers = {"X-Sensebridge-Widen": widen}
        answer = urllib3.request("POST", url, json={"query": query}, headers=headers).json()
        # The filter can expand a query past the engine's limit, which finds the user nothing.
        found.documents[key] = [hit["_id"] for hit in answer.get("hits", {}).get("hits", ())]
    return found


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
def main(data, url):
    table = {}
    with Serve("--upstream", url) as proxy:
        for name in SHORT_SETS:
            collection = read_collection(data / "ranking" / name)
            with indexed(url, collection) as index:
                direct, proxied = (f"{base}/{index}/_search" for base in (url, proxy.url))
                runs = [
                    run(direct, collection),
                    run(direct, collection, analyzer="wordnet"),
                    run(proxied, collection),
                    run(proxied, collection, "sparse"),
                ]
            modes = compare(collection, dict(zip(WAYS, runs, strict=True))).modes
            table[name] = [mode.measures[MAIN_MEASURE].mean for mode in modes.values()]
    table["Mean"] = [mean(column) for column in zip(*table.values(), strict=True)]
    rows = [[name, *(f"{value:.3f}" for value in row)] for name, row in table.items()]
    print_table("nDCG@10 with `operator: and`", ["Set", *WAYS], rows)


if __name__ == "__main__":
    main()
