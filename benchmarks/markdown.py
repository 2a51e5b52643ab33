"""Results as tables that can be pasted into docs/."""

import itertools


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
