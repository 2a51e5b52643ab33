"""Under load on a real two-node cluster: send the proxy SIGTERM, then stop or kill each node.

python -m benchmarks.failover
"""

import contextlib
import http.client
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import click
import requests

from bridge.local.opensearch import Node, free_port
from tests.support.catalogue import WORDS, catalogue
from tests.support.serve import Serve


@contextlib.contextmanager
def two_nodes():
    """Only the first can be elected, so that losing the second leaves a quorum."""
    port = free_port()
    shared = {"cluster.name": f"failover-{port}", "discovery.seed_hosts": f"127.0.0.1:{port}"}
    leading = {"transport.port": port, "cluster.initial_cluster_manager_nodes": "leader"}
    with (
        Node(settings=shared | leading | {"node.name": "leader"}) as leader,
        Node(settings=shared | {"node.name": "follower", "node.roles": "data"}) as follower,
    ):
        await_green(leader)
        yield leader, follower


def await_green(node):
    query = "wait_for_nodes=2&wait_for_status=green&timeout=180s&cluster_manager_timeout=180s"
    requests.get(f"{node.url}/_cluster/health?{query}").raise_for_status()


def client(url, index, seed, stop):
    """Search over one kept-alive connection, with no retries, until told to stop or refused."""
    rng, tally = random.Random(seed), Counter()
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    while not stop.is_set():
        body = {"query": {"match": {"text": " ".join(["apple", *rng.choices(WORDS, k=2)])}}}
        if rng.random() < 0.25:
            body["sort"] = "year"
        try:
            headers = {"Content-Type": "application/json"}
            connection.request("POST", f"/{index}/_search", json.dumps(body), headers)
            response = connection.getresponse()
            answer = json.loads(response.read())
        except ConnectionRefusedError:
            tally["refused"] += 1
            break
        except (OSError, http.client.HTTPException) as error:
            tally[f"FAILED {type(error).__name__}"] += 1
            connection.close()
            continue
        if response.status != 200:
            tally[f"FAILED {response.status} {answer['error']['type']}"] += 1
        elif answer["_shards"]["failed"] or len(answer["hits"]["hits"]) != 10:
            tally["FAILED with partial results"] += 1
        else:
            tally[response.headers["X-Sensebridge"]] += 1
    connection.close()
    return tally


def under_load(name, event, url, index, clients, seconds):
    stop = threading.Event()
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client, url, index, seed, stop) for seed in range(clients)]
        try:
            time.sleep(seconds)
            event()
            time.sleep(seconds)
        finally:
            stop.set()
    tally = sum((future.result() for future in running), Counter())
    print(f"{name}: {dict(tally.most_common())}", flush=True)
    return tally


@click.command(help=__doc__)
@click.option("--clients", default=16, show_default=True)
@click.option("--seconds", default=6.0, show_default=True, help="Before and after each event.")
def main(clients, seconds):
    with two_nodes() as (leader, follower), catalogue(leader.url, number_of_replicas=1) as index:
        nodes = ["--upstream", leader.url, "--upstream", follower.url]
        load = (index, clients, seconds)
        with Serve(*nodes, "--workers", 2) as proxy:
            await_green(leader)
            tally = under_load("proxy sent SIGTERM", proxy.process.terminate, proxy.url, *load)
            status = proxy.process.wait(60)
        del tally["refused"]  # new connections, which a stopping proxy is meant to refuse
        with Serve(*nodes, "--workers", 2) as proxy:
            for name, event, node in (
                ("follower stopped", follower.stop, follower),
                ("follower killed", follower.kill, follower),
                ("leader stopped", leader.stop, leader),
            ):
                await_green(leader)
                tally += under_load(name, event, proxy.url, *load)
                node.start()
    failures = tally["refused"]
    failures += sum(count for kind, count in tally.items() if kind.startswith("FAILED"))
    print(f"{failures} failed; the proxy exited with {status}")
    raise SystemExit(bool(failures or status))


if __name__ == "__main__":
    main()
