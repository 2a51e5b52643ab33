import contextlib
import json
import shlex
import subprocess
import sys
from collections.abc import Iterator
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import click

from bridge.errors import SensebridgeError

INDEX = "demo"
SAMPLE_QUERIES = ("电脑病毒", "car repair")
HITS_SHOWN = 8


@click.command()
@click.argument(
    "files", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@click.option("--query", help="The search to show.  [default: from the documents]")
@click.option("--port", type=click.IntRange(0, 65535), help="The proxy's.  [default: 9201 if free]")
def command(files: tuple[Path, ...], query: str | None, port: int | None) -> None:
    """Try it out: a local OpenSearch with the sample (or FILE) in it, behind the proxy.

    It shows a search before and after, then serves until Ctrl-C, which deletes the index.
    """
    import ingest
    from bridge.config import Settings
    from bridge.local.opensearch import Node, free_port
    from bridge.proxy import serve
    from bridge.ranking.rescorer import warm_without_lexicon
    from ingest import terminal

    sources = files or (Path(str(package_files("bridge.local") / "sample.jsonl")),)
    try:
        port = free_port(Settings().port if port is None else port)
    except SensebridgeError:
        if port is not None:
            raise
        port = 0
    try:
        first = next(ingest.read(sources, on_reject=lambda _: None), {})
        own = str(first.get("title") or first.get("text") or "")[:40]
        queries = (query,) if query else (own,) if files else SAMPLE_QUERIES
        click.echo("Starting OpenSearch, and preparing the language data ...", err=True)
        with _lexicon_meanwhile() as compiler, Node(heap="1g", quick_start=True) as node:
            with terminal.progress_display() as show:
                summary = ingest.load(sources, node.url, INDEX, on_progress=show)
            if not summary.ok:
                raise SensebridgeError(
                    terminal.printable(
                        f"{summary.first_rejects[0]}. `ingest` loads the other rows."
                    )
                )
            click.echo(f"Loaded {summary.indexed:,} documents. Starting the proxy ...", err=True)
            if compiler.poll() is None:
                click.echo("The first time, its lexicon takes up to a minute to compile.", err=True)
                warm_without_lexicon()
            compiler.wait()
            settings = Settings(upstream=(node.url,), port=port, log_level="warning")
            serve(settings, ready=lambda url: _introduce(node.url, url, queries))
    except ingest.IngestError as error:
        raise SensebridgeError(terminal.printable(str(error))) from error


@contextlib.contextmanager
def _lexicon_meanwhile() -> Iterator[subprocess.Popen[bytes]]:
    """On another core. If it fails, the proxy meets the same fault and reports it."""
    command = [sys.executable, "-Pc", "from bridge.lexicon import load_lexicon; load_lexicon()"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as compiler:
        try:
            yield compiler
        finally:
            compiler.kill()


def _introduce(cluster: str, proxy: str, queries: tuple[str, ...]) -> None:
    from bridge.cli._tables import show, table

    for query in queries:
        before, after = _titles(cluster, query), _titles(proxy, query)
        rows = [[rank, *pair] for rank, pair in enumerate(zip(before, after, strict=True), 1)]
        show(table(f"Search: {query}", ["", "OpenSearch", "Through Sensebridge"], rows))
    body = shlex.quote(json.dumps(_search(queries[0]), ensure_ascii=False))
    click.echo(
        f"Console:  {proxy}/_sensebridge/\n"
        f"Direct:   {cluster}\n"
        f"Try:      curl -i {proxy}/{INDEX}/_search -H 'Content-Type: application/json' -d {body}\n"
        "Ctrl-C stops everything."
    )


def _search(query: str) -> dict[str, Any]:
    return {"query": {"multi_match": {"query": query, "fields": ["title", "text"]}}}


def _titles(url: str, query: str) -> list[str]:
    import urllib3

    answer = urllib3.request("POST", f"{url}/{INDEX}/_search", json=_search(query), timeout=60)
    hits = answer.json()["hits"]["hits"][:HITS_SHOWN]
    return [str(hit["_source"].get("title") or hit["_id"])[:80] for hit in hits]
