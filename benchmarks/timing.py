"""Time several ways of answering the same queries, interleaved."""

import http.client
import json
import random
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np


class Client:
    """One kept-alive connection. It decodes nothing, so that its own time hides nothing."""

    def __init__(self, url, headers=None, expect=None):
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._headers = {"Content-Type": "application/json", **(headers or {})}
        self._expect = expect
        self.unexpected = 0

    def post(self, target, *bodies):
        body = "".join(json.dumps(body) + "\n" for body in bodies).encode()
        self._connection.request("POST", target, body, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(f"{target}: {response.status} {answer[:300]}")
        self.unexpected += response.headers.get("X-Sensebridge") != self._expect
        return answer


def cpu_seconds(pid):
    """To the nanosecond, which only Linux's scheduler statistics give for another process."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def memory(pid):
    """Megabytes: resident, and private to the process."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()[1:]
    sizes = {line.split(":")[0]: int(line.split()[1]) * 1024 / 1e6 for line in lines}
    return sizes["Rss"], sizes["Private_Clean"] + sizes["Private_Dirty"]


def interleave(ways, queries, workers):
    """Name -> (p50, p99, the workers' mean CPU) in ms. Each query takes the ways in a new order."""
    order = random.Random(0)
    walls, cpus = defaultdict(list), defaultdict(list)
    for query in queries:
        for name in order.sample(list(ways), len(ways)):
            cpu, started = sum(map(cpu_seconds, workers)), time.perf_counter()
            ways[name](query)
            walls[name].append(time.perf_counter() - started)
            time.sleep(0.001)  # The worker finishes up after its answer has left.
            cpus[name].append(sum(map(cpu_seconds, workers)) - cpu)
    return {
        name: (*np.percentile(walls[name], [50, 99]) * 1000, np.mean(cpus[name]) * 1000)
        for name in ways
    }
