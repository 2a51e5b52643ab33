"""`sensebridge mine-synonyms`."""

from pathlib import Path
from typing import Any

import click

from bridge.errors import SensebridgeError


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new file to write.  [default: standard output]",
)
@click.option(
    "--min-documents",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="Keep only the pairs that this many documents state.",
)
@click.option("--title-column", metavar="NAME", help="As for ingest.")
@click.option("--text-column", metavar="NAME", help="As for ingest.")
@click.option("--encoding", help="As for ingest.")
@click.option("--html", is_flag=True, help="As for ingest.")
def command(files: tuple[str, ...], out: Path | None, min_documents: int, **reading: Any) -> None:
    """Find synonyms in your documents, as a Solr-format file to review.

    It looks for patterns such as 又称, 简称, 别名, "also known as" and a name followed by its
    initials. FILE is anything that `sensebridge ingest` reads.
    """
    import ingest
    from bridge.lexicon.mining import mine_synonyms, review_file

    if out and out.exists():
        raise SensebridgeError(f"{out} exists, and may hold your edits. Choose another --out.")
    skipped = 0

    def skip(reject: ingest.Reject) -> None:
        nonlocal skipped
        skipped += 1
        if skipped == 1:
            click.echo(f"Skipping {reject}.", err=True)

    try:
        documents = ingest.read(files, ingest.ReadOptions(**reading), on_reject=skip)
        pairs = mine_synonyms(documents, min_documents)
        with click.open_file(out or "-", "wb") as stream:
            stream.write(review_file(pairs).encode())
    except ingest.IngestError as error:
        raise SensebridgeError(str(error)) from error
    except OSError as error:
        raise SensebridgeError(f"Cannot write {out}: {error.strerror}. Check --out.") from error
    click.echo(f"Pairs found: {len(pairs)}. Rows that could not be read: {skipped}.", err=True)
    raise SystemExit(1 if skipped else 0)
