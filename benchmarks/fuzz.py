"""Feed damaged search requests to the planner and the rest of the flow, and look for a crash.

python -m benchmarks.fuzz --requests 300000
"""

import asyncio
from collections import Counter

import click

from tests.support.fuzz import fuzz_once, searchers


@click.command(help=__doc__)
@click.option("--requests", "count", default=300_000, show_default=True)
@click.option("--seed", default=0, show_default=True, help="Of the first request.")
def main(count, seed):
    async def run():
        targets = searchers()
        return Counter([await fuzz_once(targets, number) for number in range(seed, seed + count)])

    for reason, times in asyncio.run(run()).most_common():
        print(f"{times:7,}  {reason or 'rescored'}")
    print(f"{count:,} requests, no crash")


if __name__ == "__main__":
    main()
