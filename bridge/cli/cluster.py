import signal

import click

from bridge.local.opensearch import DEFAULT_VERSION, Node


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=9200, show_default=True)
@click.option("--version", default=DEFAULT_VERSION, show_default=True, help="OpenSearch version.")
@click.option("--heap", default="1g", show_default=True, help="Size of the Java heap.")
def command(port: int, version: str, heap: str) -> None:
    """Run a local OpenSearch in the foreground.

    It listens on loopback only. Its data is deleted when it stops.
    """
    with Node(version, port, heap) as node:
        click.echo(f"OpenSearch {version} is at {node.url}. Ctrl-C stops it and deletes its data.")
        signal.pause()
