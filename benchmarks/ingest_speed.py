"""The loader against opensearch-py's `helpers.bulk` and against replaying ready-made bulk bodies.

python benchmarks/ingest_speed.py web-500k.jsonl.xz --url http://127.0.0.1:9200

DATA is JSON Lines with `_id`, `title` and `text`. It is loaded as it is, and then as documents with
1.5 KB bodies cut from its own texts. The contenders take turns, each into a new index with the same
mappings, and each is timed from creating the index to the end of the refresh.
"""

import gzip
import json
import lzma
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
from opensearchpy import OpenSearch, helpers

import ingest
from index_mappings import index_body
from ingest.job import BATCH_BYTES

BODY_BYTES = 1500
REPLAY_CONCURRENCY = (2, 4, 8)
LOADER, HELPER = "sensebridge ingest", "helpers.bulk"


def json_lines(path: Path) -> Iterator[dict[str, Any]]:
    opener: Any = {".xz": lzma.open, ".gz": gzip.open}.get(path.suffix, open)
    with opener(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def with_bodies(data: Path, count: int) -> Iterator[dict[str, Any]]:
    rows = cycle(json_lines(data))
    text = b""
    for number in range(count):
        row = next(rows)
        while len(text) < BODY_BYTES:
            row = next(rows)
            text += (row["text"] or row["title"]).encode() + b" "
        body, text = text[:BODY_BYTES].decode(errors="ignore"), text[BODY_BYTES:]
        yield {"_id": str(number), "title": row["title"], "text": body}


def save(rows: Iterator[dict[str, Any]], path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path


def bulk_bodies(path: Path) -> list[bytes]:
    bodies = [bytearray()]
    for row in json_lines(path):
        if len(bodies[-1]) >= BATCH_BYTES:
            bodies.append(bytearray())
        for line in ({"index": {"_id": row.pop("_id")}}, row):
            bodies[-1] += json.dumps(line, ensure_ascii=False).encode() + b"\n"
    return list(map(bytes, bodies))


def use_helper(client: OpenSearch, path: Path, index: str) -> None:
    client.indices.create(index=index, body=index_body())
    helpers.bulk(client, json_lines(path), index=index)
    client.indices.refresh(index=index)


def replay(client: OpenSearch, bodies: list[bytes], concurrency: int, index: str) -> None:
    """The server's limit: nothing to read or encode, refresh off, and no answers to parse."""
    body = index_body()
    body["settings"]["refresh_interval"] = "-1"
    client.indices.create(index=index, body=body)
    with ThreadPoolExecutor(concurrency) as pool:
        list(pool.map(lambda b: client.bulk(body=b, index=index, filter_path="errors"), bodies))
    client.indices.refresh(index=index)


def timed(client: OpenSearch, run: Callable[[str], object], expected: int) -> float:
    index = f"ingest-speed-{uuid.uuid4().hex}"
    try:
        started = time.perf_counter()
        run(index)
        seconds = time.perf_counter() - started
        if (count := client.count(index=index)["count"]) != expected:
            raise click.ClickException(f"{count:,} documents were indexed, not {expected:,}.")
        return seconds
    finally:
        client.indices.delete(index=index, ignore_unavailable=True)


def compare(path: Path, url: str, rounds: int) -> tuple[int, dict[str, float]]:
    """The number of documents, and each contender's median time."""
    client = OpenSearch(url, timeout=300, pool_maxsize=max(REPLAY_CONCURRENCY))
    bodies = bulk_bodies(path)
    count = sum(body.count(b"\n") for body in bodies) // 2
    contenders: dict[str, Callable[[str], object]] = {
        LOADER: partial(ingest.load, path, url),
        HELPER: partial(use_helper, client, path),
        **{f"replay x{n}": partial(replay, client, bodies, n) for n in REPLAY_CONCURRENCY},
    }
    timed(client, contenders["replay x2"], count)  # warms the server's JIT compiler
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in reversed(contenders) if turn % 2 else contenders:
            times[name].append(timed(client, contenders[name], count))
            click.echo(f"{path.name}, {name}: {times[name][-1]:.1f} s", err=True)
    return count, {name: statistics.median(seconds) for name, seconds in times.items()}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--url", required=True)
@click.option("--rounds", default=3, show_default=True)
@click.option("--rows", type=int, help="Use only this many rows of DATA.")
@click.option("--long-rows", default=100_000, show_default=True)
def main(data: Path, url: str, rounds: int, rows: int | None, long_rows: int) -> None:
    table = [
        "| Data | Documents | Loader | helpers.bulk | Best replay "
        "| Speed over helpers.bulk | Time over best replay |",
        "|---|---|---|---|---|---|---|",
    ]
    with tempfile.TemporaryDirectory() as tmp:
        sets = {
            data.name: save(islice(json_lines(data), rows), Path(tmp, "slice")) if rows else data,
            "1.5 KB bodies": save(with_bodies(data, long_rows), Path(tmp, "bodies")),
        }
        for label, path in sets.items():
            count, seconds = compare(path, url, rounds)
            loader, helper = seconds.pop(LOADER), seconds.pop(HELPER)
            best = min(seconds, key=seconds.__getitem__)
            table.append(
                f"| {label} | {count:,} | {loader:.1f} s | {helper:.1f} s "
                f"| {seconds[best]:.1f} s ({best.removeprefix('replay ')}) "
                f"| {helper / loader:.2f} | {loader / seconds[best]:.2f} |"
            )
    click.echo("\n".join(table))


if __name__ == "__main__":
    main()
