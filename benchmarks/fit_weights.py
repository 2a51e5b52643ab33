"""Fit the blend's shipped weights, and measure what each part of it is worth.

python -m benchmarks.fit_weights DATA --url http://127.0.0.1:9200 [--mode deep] [--write] [--ablate]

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
from bridge.ranking import DEEP_SIGNALS, DEFAULT_WEIGHTS, SIGNALS, blend
from bridge.ranking.question import parse_question
from bridge.text.word_vectors import cosines

MAX_QUERIES = 500
PULL, TIE = 0.00004, 0.00006
# The fit smooths ranks on the scale of the scores, which the blend has made wide.
DEEP_SCALE, DEEP_PULL, DEEP_TIE = 5, 0.00002, 0
# A weight is fitted as a part that always counts, one for bare titles and one for long bodies.
# The pull towards 0 then keeps the two kinds of window alike, unless they have reason to differ.
PARTS = ("", "/short", "/long")
# These sets seldom turn on word order, but "flights to Paris from Rome" does.
LIMITS = {"pairs": (0.6, None), "blend": (1, 1)}
# Among bare titles, feedback from the model loses on sets that the fit has not seen.
LIMITS |= {"model_feedback": (0, 0), "model_feedback/short": (0, 0)}
SOFT = ("meaning", "paraphrases")

parsed = functools.cache(parse_question)


def collect(data, url):
    with judged_sets(data, url, MAX_QUERIES) as opened:
        return {
            key: runs.judged_windows(collection, testbed, runs.settings_for(testbed))
            for key, (collection, testbed) in opened.items()
        }


def examples_of(windows, mode="blend"):
    rescorer, names = Rescorer(), DEEP_SIGNALS if mode == "deep" else SIGNALS

    def in_parts(question, hits, judged):
        weights = runs.every_signal(mode=mode)
        ranked = rescorer.rank(parsed(question, mode=mode), hits, mode=mode, weights=weights)
        example = replace(Example.of(ranked, judged.grades, ()), ideal=judged.ideal)
        shares = zip(PARTS, (1, ranked.brevity, 1 - ranked.brevity), strict=True)
        columns = {n + p: share * np.array(ranked.signals[n]) for p, share in shares for n in names}
        if mode == "deep":  # the blend keeps its weights, and is one column
            own = weights[ranked.language]
            columns["blend"] = sum(own[name] * np.array(ranked.signals[name]) for name in SIGNALS)
        signals = np.array(list(columns.values())).T / (DEEP_SCALE if mode == "deep" else 1)
        return replace(example, signals=signals, names=list(columns))

    whole = {
        language: table | dict.fromkeys(names, (1, 1)) for language, table in blend.FITTED.items()
    }
    with mock.patch.dict(blend.FITTED, whole):
        return {key: [in_parts(*window) for window in group] for key, group in windows.items()}


def baseline(examples):
    """The weights that gains are measured from: the engine's order, or for `deep` the blend's."""
    name = "blend" if "blend" in next(iter(examples.values()))[0].names else "engine"
    return {language: {name: 1.0} for language in DEFAULT_WEIGHTS}


def fit_to(examples, sets, without=()):
    groups = [group for (name, _), group in examples.items() if name in sets]
    limits = LIMITS | {name + part: (0, 0) for name in without for part in PARTS}
    prior = baseline(examples)
    pull, tie = (DEEP_PULL, DEEP_TIE) if "blend" in prior["en"] else (PULL, TIE)
    return fit(groups, prior, pull=pull, tie=tie, limits=limits)


def gains_of(examples, weights):
    base = baseline(examples)
    return {
        (name, analysis): mean(e.ndcg(weights[name]) - e.ndcg(base) for e in group)
        for (name, analysis), group in examples.items()
    }


def held_out(examples, without=()):
    return gains_of(
        examples, {name: fit_to(examples, set(SETS) - {name}, without) for name in SETS}
    )


def means(gains, sets=SETS):
    return [f"{mean(gains[name, analysis] for name in sets):+.4f}" for analysis in ANALYSES]


def ablations(windows, examples, mode):
    if mode == "deep":
        yield from ((f"without `{name}`", held_out(examples, [name])) for name in DEEP_SIGNALS)
        return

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


def report(windows, mode, write, ablate):
    examples = examples_of(windows, mode)
    pairs = {
        language: blend.FITTED[language]
        | {
            name: [round(w[name] + w[name + part], 2) for part in PARTS[1:]]
            for name in blend.FITTED[language]
            if name in w
        }
        for language, w in fit_to(examples, SETS).items()
    }
    text = re.sub(r"\[\s+(\S+)\s+(\S+)\s+\]", r"[\1 \2]", json.dumps(pairs, indent=2))
    print(text)
    if write:
        Path(ranking.__file__).with_name("weights.json").write_text(text + "\n")
    gains = held_out(examples)
    rows = [[name, *(f"{gains[name, kind]:+.3f}" for kind in ANALYSES)] for name in SETS]
    print_table("Held-out gain", ["Set", *ANALYSES], [*rows, ["Mean", *means(gains)]])
    if ablate:
        tried = [("whole", gains), *ablations(windows, examples, mode)]
        rows = ([part, *means(gains), *means(gains, SHORT_SETS)] for part, gains in tried)
        header = ["Signals", *ANALYSES, *(f"short texts, {kind}" for kind in ANALYSES)]
        print_table("Mean held-out gain", header, rows)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--url", required=True, help="A cluster in which temporary indices may be made.")
@click.option("--mode", type=click.Choice(["blend", "deep"]), default="blend")
@click.option("--write", is_flag=True, help="Replace bridge/ranking/weights.json.")
@click.option("--ablate", is_flag=True, help="Also refit without each part in turn.")
def main(data, url, mode, write, ablate):
    report(collect(data, url), mode, write, ablate)


if __name__ == "__main__":
    main()
