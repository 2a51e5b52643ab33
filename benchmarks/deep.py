"""Quality and cost: the engine, `blend`, `deep`, and its cross-encoder in PyTorch on the top 100.

python -m benchmarks.deep DATA --url http://127.0.0.1:9200 --plot docs/deep.png

It needs the `bench` extra, and most of an hour. The proxies' CPU is their workers'. Linux only.
"""

import functools
import json
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import click
import numpy as np
from matplotlib.figure import Figure
from scipy.stats import spearmanr

from benchmarks.judged_sets import SETS, SHORT_SETS, judged_sets
from benchmarks.markdown import print_table
from benchmarks.reranker import Reranker
from benchmarks.timing import Client, cpu_seconds, memory
from bridge import Hit, Rescorer
from bridge.evaluation.measures import ndcg
from bridge.languages import language_of
from bridge.models import load_encoder
from tests.support.serve import Serve

WAYS = ("Engine", "`blend`", "`deep`", "Reranker")
GROUPS = {"Titles": SHORT_SETS, "Abstracts and pages": [s for s in SETS if s not in SHORT_SETS]}
COMPARED_QUERIES = 10

reranker = functools.cache(lambda language: Reranker(language.cross_encoder))


def one_query(url, proxies, request, text, language):
    """Way -> the ids in its order, and its CPU seconds."""

    def hits(url):
        return json.loads(Client(url).post(request.target, json.loads(request.body)))["hits"][
            "hits"
        ]

    found = hits(url)
    ways = {WAYS[0]: (found, 0)}
    for way, proxy in zip(WAYS[1:], proxies, strict=False):
        before = sum(map(cpu_seconds, proxy.workers()))
        ways[way] = hits(proxy.url), sum(map(cpu_seconds, proxy.workers())) - before
    texts = [" ".join(hit["_source"].get(f) or "" for f in ("title", "text")) for hit in found]
    model, started = reranker(language), time.process_time()
    order = np.argsort(np.negative(model.logits(text, texts)), kind="stable")
    ways[WAYS[3]] = [found[at] for at in order], time.process_time() - started
    return {way: ([hit["_id"] for hit in hits], cpu) for way, (hits, cpu) in ways.items()}, found


def agreement(rescorer, language, text, found):
    """Our logits and the reference's, for the texts that `deep` reads."""
    sources = [(hit["_source"], hit["_score"]) for hit in found]
    hits = [Hit(s.get("title") or "", s.get("text") or "", score) for s, score in sources]
    texts = list(rescorer.rank(text, hits, mode="deep").read.values())
    read = load_encoder(language.cross_encoder, "cross-encoder").read
    return [read(text, t).values.item() for t in texts], reranker(language).logits(text, texts)


def measure(data, url, queries):
    results, logits, rescorer = defaultdict(list), defaultdict(list), Rescorer()
    with (
        judged_sets(data, url, queries, ["default"]) as opened,
        Serve("--upstream", url) as blend,
        Serve("--upstream", url, "--mode", "deep", "--workers", 2) as deep,
    ):
        for (name, _), (collection, testbed) in opened.items():
            language = language_of(" ".join(collection.queries.values()))
            for number, (query, text) in enumerate(collection.queries.items()):
                request, grades = testbed.request(collection, query), collection.grades[query]
                ways, found = one_query(url, (blend, deep), request, text, language)
                for way, (ids, cpu) in ways.items():
                    gains = [grades.get(id, 0) for id in ids]
                    results[name, way].append((ndcg(gains, list(grades.values())), cpu * 1000))
                if number < COMPARED_QUERIES and len(found) > 2 and language_of(text) == language:
                    logits[language].append(agreement(rescorer, language, text, found))
        for resident, private in map(memory, deep.workers()):
            print(f"A `deep` worker holds {resident:.0f} MB, {private:.0f} MB of it its own.")
    for language, pairs in logits.items():
        errors = np.abs(np.concatenate([np.subtract(*pair) for pair in pairs]))
        print(
            f"{language.code}: logits differ by {errors.mean():.2f}, at most {errors.max():.2f}. "
            f"Spearman {np.nanmean([spearmanr(*pair).statistic for pair in pairs]):.3f}."
        )
    return {key: np.mean(values, axis=0) for key, values in results.items()}


def plot(means, path):
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, group in zip(figure.subplots(1, 2), GROUPS, strict=True):
        axes.axhline(engine := means[group, WAYS[0]][0], color="grey", linestyle="--", linewidth=1)
        axes.annotate("engine", (2.2, engine), (0, 4), textcoords="offset points", color="grey")
        for way in WAYS[1:]:
            quality, cpu = means[group, way]
            axes.plot(cpu, quality, "o", color="C1" if way == WAYS[3] else "C0")
            label = way.strip("`").lower()
            axes.annotate(label, (cpu, quality), (0, 7), textcoords="offset points", ha="center")
        axes.set(title=group, xscale="log", xlim=(2, 30_000), ylabel="Mean nDCG@10")
        axes.set_xlabel("CPU for a search, ms")
        axes.margins(y=0.2)
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
@click.option("--queries", default=50, show_default=True, help="For each set.")
@click.option("--plot", "path", type=click.Path(dir_okay=False, path_type=Path))
def main(data, url, queries, path):
    means = measure(data, url, queries)
    for group, sets in (GROUPS | {"All": SETS}).items():
        means |= {(group, w): [mean(means[s, w][n] for s in sets) for n in (0, 1)] for w in WAYS}
    rows = [
        [
            name,
            *(f"{means[name, way][0]:.3f}" for way in WAYS),
            *(f"{means[name, way][1]:,.0f}" for way in WAYS[1:]),
            f"1/{means[name, WAYS[3]][1] / means[name, WAYS[2]][1]:.1f}",
        ]
        for name in (*SETS, *GROUPS, "All")
    ]
    print_table(
        "nDCG@10 and CPU ms", ["Set", *WAYS, *(f"{w}, ms" for w in WAYS[1:]), "Ratio"], rows
    )
    if path:
        plot(means, path)


if __name__ == "__main__":
    main()
