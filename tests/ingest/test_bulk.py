import itertools
import random
import threading

import pytest
from opensearchpy import OpenSearch, helpers

from bridge.local.opensearch import Node
from ingest import IngestError, load

BUSY = {"error": {"type": "rejected_execution_exception", "reason": "the queue is full"}}


def by_id(rows):
    return {row["_id"]: {"title": row["title"]} for row in rows}


def refusing_items(request, refuse):
    """Index some of a bulk request's documents, and answer 429 for the others."""
    lines = request.body.splitlines(keepends=True)
    pairs = [(a + b, refuse(b)) for a, b in zip(lines[::2], lines[1::2], strict=True)]
    accepted = b"".join(pair for pair, refused in pairs if not refused)
    results = iter(request.forward(accepted)[1]["items"] if accepted else [])
    busy = {"index": {"status": 429, **BUSY}}
    return 200, {"items": [busy if refused else next(results) for _, refused in pairs]}


def test_a_busy_and_flaky_server_ends_with_every_document(gateway, index, stored, films):
    turn, chance = itertools.count(), random.Random(0)

    def intercept(request):
        match next(turn) % 5:
            case 0:
                return 429, BUSY
            case 2:
                request.forward()
                return None
            case 3 if request.is_bulk:
                return refusing_items(request, lambda source: chance.random() < 0.5)
        return request.forward()

    rows = films(300)
    summary = load(
        [{"title": r["title"]} for r in rows], gateway(intercept), index, batch_bytes=2000
    )
    assert (summary.ok, summary.indexed) == (True, 300)
    assert sorted(d["title"] for d in stored().values()) == sorted(r["title"] for r in rows)


def test_batches_shrink_to_what_the_server_takes(gateway, index, stored, films):
    url = gateway(lambda r: (413, {}) if r.is_bulk and len(r.body) > 3000 else r.forward())
    summary = load([*films(200), {"title": "长" * 2000}], url, index)
    assert stored() == by_id(films(200))
    assert [reject.line for reject in summary.first_rejects] == [201]


def test_a_server_that_hangs_up_on_large_bodies_gets_smaller_ones(gateway, index, stored, films):
    url = gateway(lambda r: None if r.is_bulk and len(r.body) > 3000 else r.forward())
    assert load(films(80), url, index).ok
    assert stored() == by_id(films(80))


def test_the_last_repeat_wins_even_when_an_earlier_one_is_retried(gateway, index, stored):
    seen = set()

    def once(source):
        refused = b"old" in source and source not in seen
        seen.add(source)
        return refused

    url = gateway(lambda r: refusing_items(r, once) if r.is_bulk else r.forward())
    rows = [{"_id": str(n), "title": f"{age}{n}"} for n in range(9) for age in ("old", "new")]
    summary = load(rows, url, index, repeats="last", batch_bytes=220)
    assert (summary.ok, summary.indexed, summary.repeated) == (True, 9, 9)
    assert stored() == by_id(rows)


def test_reading_waits_for_the_server_and_patience_ends(gateway, index):
    url = gateway(lambda request: (429, BUSY) if request.is_bulk else request.forward())
    numbers = itertools.count()
    endless = ({"title": str(n)} for n in numbers)
    with pytest.raises(IngestError, match=r"Gave up.*the queue is full.*again"):
        load(endless, url, index, batch_bytes=10_000, retry_seconds=0.3)
    assert next(numbers) < 2000


def test_a_blocked_index_stops_the_load(cluster_url, client, index, films):
    client.indices.create(index=index, body={"settings": {"blocks.write": True}})
    with pytest.raises(IngestError, match="cluster_block_exception"):
        load(films(3), cluster_url, index)


def test_a_load_outlives_a_crash_of_the_server(films):
    rows = films(3000)
    with Node(heap="512m", quick_start=True) as node:
        restart = threading.Thread(target=node.start)

        def crash(progress):
            if progress.rows > 1500 and restart.ident is None:
                node.kill()
                restart.start()

        summary = load(rows, node.url, "films", batch_bytes=10_000, on_progress=crash)
        restart.join()
        hits = helpers.scan(OpenSearch(node.url), index="films")
        assert {hit["_id"]: hit["_source"] for hit in hits} == by_id(rows)
    assert (summary.ok, summary.indexed) == (True, 3000)
