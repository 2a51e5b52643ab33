"""Watch a worker's resident memory under large bodies and many distinct queries. Linux only.

python -m benchmarks.memory --url http://127.0.0.1:9200
"""

import http.client
import json
import random
import re
import string
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import click
import requests

from tests.support.catalogue import CHINESE, WORDS, temporary_index
from tests.support.fakes import FakeCluster
from tests.support.serve import Serve

MB = 1_000_000
NDJSON = {"Content-Type": "application/x-ndjson"}


def megabytes(pid, field):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024 / MB


def added_memory(name, pid, action):
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
    before = megabytes(pid, "VmRSS")
    note = action()
    added = megabytes(pid, "VmHWM") - before
    print(f"{name}: {note}; peak {added:+.1f} MB", flush=True)
    return added


def bulk(url, size, times):
    row = b'{"index":{}}\n{"filler":"%b"}\n' % (b"x" * 20_000)
    body, loaded = row * (size // len(row) + 1), 0
    for _ in range(times):
        answer = requests.post(f"{url}/_bulk", data=body, headers=NDJSON).json()
        assert answer.get("errors") is False, str(answer)[:500]
        loaded += len(answer["items"])
    return f"{len(body) * times / MB:.0f} MB, {loaded:,} documents"


def bomb(url, gigabytes):
    packer = zlib.compressobj(wbits=31)
    parts = [packer.compress(b" " * (10 * MB)) for _ in range(gigabytes * 100)]
    body = b"".join([*parts, packer.flush()])
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    response = requests.post(f"{url}/films/_search", data=body, headers=headers)
    return f"{len(body) / MB:.1f} MB on the wire, {response.headers['X-Sensebridge']}"


def distinct_queries(url, index, first, count):
    """Each has a word that no other has, so that any cache keyed by text has to grow or evict."""
    marks = Counter()
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    for number in range(first, first + count):
        rng = random.Random(number)
        if number % 2:
            new = "".join(chr(0x4E00 + number // 3000**n % 3000) for n in range(2))
            text = rng.choice(CHINESE) + new + rng.choice(CHINESE)
        else:
            new = "".join(string.ascii_lowercase[number // 26**n % 26] for n in range(6))
            text = f"{rng.choice(WORDS)} {new} {rng.choice(WORDS)}"
        body = json.dumps({"query": {"match": {"title": text}}})
        connection.request("POST", f"/{index}/_search", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        response.read()
        marks[response.headers["X-Sensebridge"]] += 1
    return marks


def check_bodies(url):
    with temporary_index(url, [], {"enabled": False}) as index, Serve("--upstream", url) as proxy:
        [pid], target = proxy.workers(), f"{proxy.url}/{index}"
        yield added_memory("bulk stream", pid, lambda: bulk(target, 10 * MB, 50))
        yield added_memory("one bulk", pid, lambda: bulk(target, 90 * MB, 1))
    # A stand-in takes these, because a real cluster would unpack them.
    with FakeCluster() as cluster, Serve("--upstream", cluster.url) as proxy:
        [pid] = proxy.workers()
        yield added_memory("gzip of 1 GB", pid, lambda: bomb(proxy.url, 1))
        yield added_memory("gzip of 4 GB", pid, lambda: bomb(proxy.url, 4))


def check_queries(url, count):
    """How far the second half peaks above the first. The caches take 100,000 to fill."""
    rng = random.Random(0)
    titles = [" ".join(rng.sample(WORDS, 3)) for _ in range(30)]
    titles += ["".join(rng.sample(CHINESE, 3)) for _ in range(30)]
    rows = [(str(n), {"title": title}) for n, title in enumerate(titles)]
    with temporary_index(url, rows) as index, Serve("--upstream", url) as proxy:
        [pid], step, sizes = proxy.workers(), count // 40, []
        with ThreadPoolExecutor(4) as pool:
            for done in range(0, count, 4 * step):
                starts = range(done, done + 4 * step, step)
                marks = pool.map(lambda at: distinct_queries(proxy.url, index, at, step), starts)
                tally = dict(sum(marks, Counter()))
                sizes.append(megabytes(pid, "VmRSS"))
                print(f"{done + 4 * step:7,} queries: {sizes[-1]:.1f} MB {tally}", flush=True)
    return max(sizes[5:]) - max(sizes[:5])


@click.command(help=__doc__)
@click.option("--url", required=True, help="A cluster with a 1 GB heap, for temporary indices.")
@click.option("--queries", default=200_000, show_default=True)
@click.option("--only", type=click.Choice(["bodies", "queries"]))
def main(url, queries, only):
    bounded = only == "queries" or max(check_bodies(url)) < 50
    flat = only == "bodies" or check_queries(url, queries) < 10
    raise SystemExit(not (bounded and flat))


if __name__ == "__main__":
    main()
