"""Fit the blend's shipped weights, and measure what each part of it is worth.

python -m benchmarks.fit_weights DATA --url http://127.0.0.1:9200 [--write] [--ablate]

Every gain in the tables is held out: it comes from weights fitted to the other eight collections.
"""

import functools
import json
import re
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest import mock

import click
import numpy as np

from benchmarks.judged_sets import ANALYSES, SETS, SHORT_SETS, judged_sets
from benchmarks.markdown import print_table
from bridge import Rescorer, ranking
from bridge.evaluation import runs
from bridge.evaluation.fitting import Example, fit
from bridge.ranking import DEFAULT_WEIGHTS, SIGNALS, blend
from bridge.ranking.question import parse_question
from bridge.text.word_vectors import cosines

MAX_QUERIES = 500
ENGINE_ONLY = {language: {"engine": 1.0} for language in DEFAULT_WEIGHTS}
PULL, TIE = 0.00004, 0.00006
# A weight is fitted as a part that always counts, one for bare titles and one for long bodies.
# The pull towards 0 then keeps the two kinds of window alike, unless they have reason to differ.
PARTS = ("", "/short", "/long")
COLUMNS = [name + part for part in PARTS for name in SIGNALS]
# These sets seldom turn on word order, but "flights to Paris from Rome" does.
FLOORS = {"pairs": (0.6, None)}
SOFT = ("meaning", "paraphrases")

parsed = functools.cache(parse_question)


def collect(data, url):
    with judged_sets(data, url, MAX_QUERIES) as opened:
        return {
            key: runs.judged_windows(collection, target, runs.settings_for(target))
            for key, (collection, target) in opened.items()
        }


def examples_of(windows):
    rescorer = Rescorer()

    def in_parts(question, hits, judged):
        ranked = rescorer.rank(parsed(question), hits, weights=runs.EVERY_SIGNAL)
        example = replace(Example.of(ranked, judged.grades, ()), ideal=judged.ideal)
        parts = [example.signals * share for share in (1, ranked.brevity, 1 - ranked.brevity)]
        return replace(example, signals=np.hstack(parts))

    with mock.patch.dict(blend.FITTED, dict.fromkeys(blend.FITTED, dict.fromkeys(SIGNALS, (1, 1)))):
        return {key: [in_parts(*window) for window in group] for key, group in windows.items()}


def fit_to(examples, sets, without=()):
    groups = [group for (name, _), group in examples.items() if name in sets]
    limits = FLOORS | {name + part: (0, 0) for name in without for part in PARTS}
    return fit(groups, ENGINE_ONLY, pull=PULL, tie=TIE, limits=limits, names=COLUMNS)


def gains_of(examples, weights):
    return {
        (name, analysis): mean(
            e.ndcg(weights[name], COLUMNS) - e.ndcg(ENGINE_ONLY, COLUMNS) for e in group
        )
        for (name, analysis), group in examples.items()
    }


def held_out(examples, without=()):
    return gains_of(
        examples, {name: fit_to(examples, set(SETS) - {name}, without) for name in SETS}
    )


def means(gains, sets=SETS):
    return [f"{mean(gains[name, analysis] for name in sets):+.4f}" for analysis in ANALYSES]


def ablations(windows, examples):
    def no_synonyms(*_):
        return {}

    with mock.patch("bridge.ranking.synonyms.accepted", no_synonyms):
        yield "without senses and synonyms", held_out(examples_of(windows))
        with mock.patch("bridge.ranking.meaning.Meaning.closeness", property(_spelled)):
            yield "without those, or any match by meaning", held_out(examples_of(windows), SOFT)
    yield "without the four feedback signals", held_out(examples, list(SIGNALS)[-4:])


def _spelled(meaning):
    """1 for a word that is the keyword itself, and 0 for any other."""
    vectors = meaning._vectors
    close = cosines(vectors.packed, vectors.units[meaning._concordance.keyword_texts])
    return (close > 0.99).astype(np.float32)


def report(windows, write, ablate):
    examples = examples_of(windows)
    weights = fit_to(examples, SETS)
    pairs = {
        language: {
            name: [round(w[name] + w[name + part], 2) for part in PARTS[1:]] for name in SIGNALS
        }
        for language, w in weights.items()
    }
    text = re.sub(r"\[\s+(\S+)\s+(\S+)\s+\]", r"[\1 \2]", json.dumps(pairs, indent=2))
    print(text)
    if write:
        Path(ranking.__file__).with_name("weights.json").write_text(text + "\n")
    gains = held_out(examples)
    rows = [[name, *(f"{gains[name, kind]:+.3f}" for kind in ANALYSES)] for name in SETS]
    print_table("Held-out gain", ["Set", *ANALYSES], [*rows, ["Mean", *means(gains)]])
    if ablate:
        tried = [("whole", gains), *ablations(windows, examples)]
        rows = ([part, *means(gains), *means(gains, SHORT_SETS)] for part, gains in tried)
        header = ["The blend", *ANALYSES, *(f"short texts, {kind}" for kind in ANALYSES)]
        print_table("Mean held-out gain", header, rows)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
@click.option("--write", is_flag=True, help="Replace bridge/ranking/weights.json.")
@click.option("--ablate", is_flag=True, help="Also refit without each part in turn.")
def main(data, url, write, ablate):
    report(collect(data, url), write, ablate)


if __name__ == "__main__":
    main()
