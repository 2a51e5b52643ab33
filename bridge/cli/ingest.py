"""`sensebridge ingest`."""

import click

from bridge.errors import SensebridgeError


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--url", default="http://127.0.0.1:9200", show_default=True)
@click.option("--index", required=True)
def command(files: tuple[str, ...], url: str, index: str) -> None:
    """Load files into an index, creating it if it is absent."""
    import ingest

    try:
        summary = ingest.load(files, url, index)
    except ingest.IngestError as error:
        raise SensebridgeError(str(error)) from error
    click.echo(f"{summary.read:,} read, {summary.indexed:,} indexed, {summary.rejected:,} rejected")
    raise SystemExit(0 if summary.ok else 1)
