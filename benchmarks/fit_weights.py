"""Fit the blend's shipped weights, and measure what each part of it is worth.

python -m benchmarks.fit_weights DATA --url http://127.0.0.1:9200 [--write] [--ablate]

Every gain in the tables is held out: it comes from weights fitted to the other four collections.
"""

import functools
import json
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest import mock

import click

from benchmarks.judged_sets import ANALYSES, SETS, judged_sets
from benchmarks.markdown import print_table
from bridge import Rescorer, ranking, wsd
from bridge.evaluation import runs
from bridge.evaluation.fitting import fit, signal_matrix
from bridge.ranking import DEFAULT_WEIGHTS, SIGNALS, evidence
from bridge.ranking.question import parse_question

MAX_QUERIES = 600
ENGINE_ONLY = {language: {"engine": 1.0} for language in DEFAULT_WEIGHTS}
PULL, TIE = 0.0002, 0.001
# Judged pools are gathered by word matching, so they hold few hits that only a synonym would find.
# Left free, the fit gives these signals too little weight to lift such a hit, for no gain.
FLOORS = {"wpl": (0.7, None), "keywords": (0.7, None)}

parsed = functools.cache(parse_question)


def collect(data, url):
    with judged_sets(data, url, MAX_QUERIES) as opened:
        return {
            key: runs.judged_windows(collection, target, runs.settings_for(target))
            for key, (collection, target) in opened.items()
        }


def ranked_again(windows, **variant):
    rescorer = Rescorer(**variant)
    return {
        key: [
            replace(example, signals=signal_matrix(rescorer.rank(parsed(question), hits)))
            for question, hits, example in group
        ]
        for key, group in windows.items()
    }


def fit_to(examples, sets, without=()):
    groups = [group for (name, _), group in examples.items() if name in sets]
    return fit(
        groups, ENGINE_ONLY, pull=PULL, tie=TIE, limits=FLOORS | dict.fromkeys(without, (0, 0))
    )


def held_out(examples, without=()):
    weights = {name: fit_to(examples, set(SETS) - {name}, without) for name in SETS}
    return {
        (name, analysis): mean(e.ndcg(weights[name]) - e.ndcg(ENGINE_ONLY) for e in group)
        for (name, analysis), group in examples.items()
    }


def means(gains):
    return [f"{mean(gains[name, analysis] for name in SETS):+.4f}" for analysis in ANALYSES]


def ablations(windows, examples):
    def no_senses(_, targets, __):
        return [()] * len(targets)

    for part, method in (("without", no_senses), ("with first-sense", wsd.first_sense)):
        yield f"{part} synonyms", held_out(ranked_again(windows, disambiguate=method))
    for name in list(SIGNALS)[1:]:
        changed = examples
        if name in evidence.PROMISE:  # It also helps to choose the hits that feedback learns from.
            with mock.patch.dict(evidence.PROMISE, {name: 0}):
                changed = ranked_again(windows)
        yield f"without `{name}`", held_out(changed, [name])
    yield "without all three feedback signals", held_out(examples, list(SIGNALS)[-3:])


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
@click.option("--write", is_flag=True, help="Replace bridge/ranking/weights.json.")
@click.option("--ablate", is_flag=True, help="Also refit without each part in turn.")
def main(data, url, write, ablate):
    windows = collect(data, url)
    examples = {key: [window.example for window in group] for key, group in windows.items()}
    weights = fit_to(examples, SETS)
    apart = max(
        abs(w - DEFAULT_WEIGHTS[language][name])
        for language, table in weights.items()
        for name, w in table.items()
    )
    print(f"{json.dumps(weights)}\nThe shipped weights differ from these by at most {apart:.2f}.")
    if write:
        path = Path(ranking.__file__).with_name("weights.json")
        path.write_text(json.dumps(weights, indent=2) + "\n")
    gains = held_out(examples)
    rows = [[name, *(f"{gains[name, kind]:+.3f}" for kind in ANALYSES)] for name in SETS]
    print_table("Held-out gain", ["Set", *ANALYSES], [*rows, ["Mean", *means(gains)]])
    if ablate:
        rows = ([part, *means(gains)] for part, gains in ablations(windows, examples))
        print_table("Mean held-out gain", ["The blend", *ANALYSES], rows)


if __name__ == "__main__":
    main()
