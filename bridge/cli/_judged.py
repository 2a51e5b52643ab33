"""The options that `eval` and `tune` share, and what they open."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from bridge.config import Settings
    from bridge.evaluation.collection import Collection
    from bridge.evaluation.testbed import Testbed

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS = (
    click.argument("path", metavar="DIR", type=click.Path(exists=True, path_type=Path)),
    click.option("--url", default="http://127.0.0.1:9200", show_default=True, help="The cluster."),
    click.option("--index", help="Search this index, instead of indexing the corpus."),
    click.option("--template", type=_FILE, help="Your search body, with {{query}} in it."),
    click.option("--config", type=_FILE, help="The proxy's TOML file, for its profiles."),
    click.option("--queries", type=_FILE, help="Query texts, if the judgements hold only ids."),
    click.option("--encoding", help="Of the judgements and --queries.  [default: detected]"),
    click.option("--corpus", type=_FILE, help="Documents to index, if DIR has none."),
    click.option("--split", default="test", show_default=True, help="Which qrels/SPLIT.tsv."),
    click.option(
        "--analysis",
        type=click.Choice(["default", "tuned", "sensebridge"]),
        default="default",
        show_default=True,
        help="How to index the corpus: BM25 with the standard analyzer, BM25 with english or cjk "
        "sub-fields, or as `ingest` does.",
    ),
    click.option("--judged-only", is_flag=True, help="Rank only each query's judged documents."),
    click.option("--max-queries", type=click.IntRange(1), help="Use a fixed random sample."),
)


def judged_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def writable(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Find out before the long run, not after it."""
    if path and not os.access(path.parent, os.W_OK):
        raise click.BadParameter(f"{path.parent} is not a folder that can be written to.")
    return path


@contextlib.contextmanager
def open_judged(
    path: Path,
    queries: Path | None,
    corpus: Path | None,
    split: str,
    encoding: str | None,
    max_queries: int | None,
    config: Path | None,
    **where: Any,
) -> Iterator[tuple["Collection", "Testbed", "Settings"]]:
    from bridge.config import load_settings
    from bridge.evaluation.collection_files import read_collection
    from bridge.evaluation.runs import settings_for
    from bridge.evaluation.testbed import open_testbed

    collection = read_collection(
        path, queries=queries, corpus=corpus, split=split, encoding=encoding
    )
    if count := collection.without_relevant:
        click.echo(
            f"Left out {count:,} of {len(collection.grades):,} queries, which have no document "
            "graded above 0.",
            err=True,
        )
    profile = load_settings(config).profile_for(where["index"] or "*")
    with open_testbed(collection, profile=profile, **where) as testbed:
        yield collection.sample(max_queries), testbed, settings_for(testbed, config)
