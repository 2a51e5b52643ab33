"""Send generated searches direct and through the proxy, and look for a broken promise.

python -m benchmarks.promise --url http://127.0.0.1:9200 --requests 20000
"""

import random
import traceback
from collections import Counter

import click

from tests.support.catalogue import catalogue
from tests.support.promise import check_promise
from tests.support.searches import generate
from tests.support.serve import Serve


@click.command(help=__doc__)
@click.option("--url", required=True, help="A cluster in which a temporary index may be made.")
@click.option("--requests", "count", default=20_000, show_default=True)
@click.option("--seed", default=0, show_default=True, help="Of the first request.")
@click.option("--fetch", type=click.Choice(["auto", "full", "lean"]), default="auto")
def main(url, count, seed, fetch):
    marks, differences = Counter(), 0
    config = f'[[profiles]]\nindex = "*"\nfetch = "{fetch}"\n'
    with catalogue(url) as index, Serve("--upstream", url, config=config) as proxy:
        for number in range(seed, seed + count):
            search = generate(random.Random(number))
            try:
                marks[check_promise(url, proxy.url, index, search)] += 1
            except (AssertionError, KeyError):
                differences += 1
                print(f"seed {number}: {search}\n{traceback.format_exc(limit=-1)}", flush=True)
    for mark, times in marks.most_common():
        print(f"{times:7,}  {mark}")
    print(f"{count:,} requests, {differences} differences")
    raise SystemExit(differences > 0 or marks["skipped; reason=internal_error"] > 0)


if __name__ == "__main__":
    main()
