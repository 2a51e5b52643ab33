"""Time the disambiguators on 5 nouns and 200 context words drawn from real documents.

    python benchmarks/time_senses.py FILE

FILE is anything that `sensebridge ingest` reads, in Simplified Chinese or English.
"""

import itertools
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator

import numpy as np
import rjieba

import ingest
from bridge.lexicon import Lexicon, load_lexicon
from bridge.text.stop_words import STOP_WORDS
from bridge.wsd import Context, Target, disambiguate, pagerank_senses

QUERIES, TARGETS, CONTEXT_WORDS = 400, 5, 200


def queries(lexicon: Lexicon, path: str) -> Iterator[tuple[list[Target], Context]]:
    choose = random.Random(0)
    counts: Counter[str] = Counter()
    for document in ingest.read(path):
        words = rjieba.cut(document.get("text", "").lower())
        counts.update(w for w in words if w.isalpha() and w not in STOP_WORDS)
        if len(counts) >= CONTEXT_WORDS:
            context = dict(itertools.islice(counts.items(), CONTEXT_WORDS))
            nouns = [Target(word, "n") for word in context if lexicon.senses(word, "n")]
            yield choose.sample(nouns, min(TARGETS, len(nouns))), context
            counts.clear()


def main(path: str) -> None:
    lexicon = load_lexicon()
    work = list(itertools.islice(queries(lexicon, path), QUERIES))
    for name, method in (
        ("default, unseen words", disambiguate),
        ("default, seen words", disambiguate),
        ("paper", pagerank_senses),
    ):
        times = []
        for targets, context in work:
            start = time.thread_time()
            method(lexicon, targets, context)
            times.append(1000 * (time.thread_time() - start))
        print(f"{name:22} median {np.median(times):.2f} ms, p99 {np.percentile(times, 99):.2f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
