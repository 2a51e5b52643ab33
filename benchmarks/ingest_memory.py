"""The loader's own cost: peak memory and CPU time per row, against a server that stores nothing.

python benchmarks/ingest_memory.py --rows 500000 --rows 5000000

It reads the peak from /proc, so it needs Linux.
"""

import csv
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path

import click

from index_mappings import index_body

# The child reports its own peak: a parent's `wait4` would count the memory that it forked with.
MEASURED = """
import atexit, re, sys, time
from pathlib import Path
from bridge.cli import main
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
atexit.register(lambda: print(peak(), time.process_time()))
main()
"""


class Sink(BaseHTTPRequestHandler):
    """Has every index already, with our mappings, and accepts every document."""

    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        self.answer(json.dumps({"sink": {"mappings": index_body()["mappings"]}}).encode())

    def do_POST(self) -> None:
        documents = self.rfile.read(int(self.headers.get("Content-Length", 0))).count(b"\n") // 2
        self.answer(b'{"items":[%b]}' % b",".join([b'{"index":{"status":201}}'] * documents))

    def do_DELETE(self) -> None:
        self.answer(b'{"acknowledged":true}')

    def answer(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def documents(count: int) -> Iterator[dict[str, str]]:
    for n in range(count):
        yield {
            "_id": f"{n:09d}",
            "title": f"第{n}部儿童电影",
            "text": f"A film, number {n}. 适合小孩看。",
        }


def write(path: Path, count: int) -> None:
    rows = documents(count)
    if path.suffix == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        with pq.ParquetWriter(path, pa.Table.from_pylist(list(documents(1))).schema) as writer:
            while group := list(islice(rows, 500_000)):
                writer.write_table(pa.Table.from_pylist(group))
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            table = csv.DictWriter(file, ["_id", "title", "text"])
            table.writeheader()
            table.writerows(rows)
        else:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@click.command(help=__doc__)
@click.option("--rows", "counts", type=int, multiple=True, default=[500_000, 5_000_000])
@click.option(
    "--format",
    "formats",
    type=click.Choice(["jsonl", "csv", "parquet"]),
    multiple=True,
    default=["jsonl", "csv", "parquet"],
)
def main(counts: tuple[int, ...], formats: tuple[str, ...]) -> None:
    print("| Format | Rows | Peak memory | CPU per row |\n|---|---|---|---|")
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Sink) as server,
        tempfile.TemporaryDirectory() as tmp,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for form in formats:
            for count in counts:
                write(path := Path(tmp, f"rows.{form}"), count)
                load = ["ingest", str(path), "--url", url, "--index", "sink"]
                output = subprocess.check_output([sys.executable, "-c", MEASURED, *load], text=True)
                if f"{count:,} indexed" not in output:
                    raise click.ClickException(f"Rows were lost: {output}")
                kibibytes, seconds = map(float, output.split()[-2:])
                megabytes, micros = kibibytes * 1024 / 1e6, seconds / count * 1e6
                print(f"| {form} | {count:,} | {megabytes:.0f} MB | {micros:.1f} µs |", flush=True)
        server.shutdown()


if __name__ == "__main__":
    main()
