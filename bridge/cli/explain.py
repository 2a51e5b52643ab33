from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from bridge.errors import SensebridgeError

if TYPE_CHECKING:
    from rich.table import Table

    from bridge.ranking import Explanation, Hit, Mode

SENSES_SHOWN = 3


@click.command()
@click.argument("query")
@click.option("--title", "titles", multiple=True, help="A title to score. Repeat it for more.")
@click.option(
    "--hits",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A saved search response, in place of --title. Its title and body fields are worked out.",
)
@click.option(
    "--mode", type=click.Choice(["blend", "deep", "paper"]), default="blend", show_default=True
)
@click.option(
    "--synonyms",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A synonym file in Solr, WordNet or Cilin format. Repeat it for more.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
def command(
    query: str,
    titles: tuple[str, ...],
    hits: Path | None,
    mode: "Mode",
    synonyms: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Show each step of ranking some titles for QUERY.

    No cluster is needed: the titles are the context that picks each word's sense.
    """
    from bridge import Hit, Rescorer
    from bridge.cli._tables import fields_table, show

    try:
        "".join((query, *titles)).encode()
    except UnicodeEncodeError as error:
        raise click.UsageError("The query and titles must be UTF-8 text.") from error
    if titles and hits:
        raise click.UsageError("Give --title or --hits, not both.")
    fields, given = _read_hits(query, hits) if hits else ({}, [Hit(title) for title in titles])
    explanation = Rescorer(synonyms).explain(query, given, mode=mode)
    if as_json:
        shown = msgspec.to_builtins(explanation) | {"fields": fields}
        click.echo(msgspec.json.format(msgspec.json.encode(shown)))
    else:
        show(fields_table(fields), *_tables(explanation))


def _read_hits(query: str, path: Path) -> tuple[dict[str, tuple[str, ...]], list["Hit"]]:
    """As the proxy reads the answer to a search of all fields."""
    from bridge.config import DEFAULT_PROFILE
    from bridge.protocol.messages import Search, Skip
    from bridge.protocol.plan import plan_search
    from bridge.protocol.window import read_hits
    from bridge.search.reading import read
    from bridge.text_files import read_text

    search = Search(("*",), {}, {"query": {"multi_match": {"query": query}}})
    try:
        plan = plan_search(search, DEFAULT_PROFILE)
        fields, hits = read(plan, read_hits(read_text(path).encode(), plan))
    except Skip as skip:
        raise SensebridgeError(
            f"{path} has no hits to rank ({skip.reason}). Save the whole answer to a search that "
            "is in score order, with `_source`."
        ) from None
    return fields._asdict(), hits


def _tables(explanation: "Explanation") -> list["Table"]:
    from bridge.cli._tables import table

    words, titles = explanation.words, sorted(explanation.titles, key=lambda title: title.rank)
    return [
        table(
            "Parse",
            ["Word", "Tag", "Relation", "Depends on", "Role"],
            [
                [word.word, word.tag, word.label, words[word.parent].word, word.role or ""]
                for word in words
            ],
        ),
        table(
            f"Keywords (the question's WPL is {explanation.question_wpl:.3f})",
            ["Keyword", "Weight", "Head", "Synonyms"],
            [
                [
                    keyword.word,
                    keyword.weight,
                    "yes" if keyword.head else "",
                    ", ".join(f"{word} {trust:.2f}" for word, trust in keyword.confidence.items()),
                ]
                for keyword in explanation.keywords
            ],
        ),
        table(
            "Senses",
            ["Keyword", "Sense", "Score", "Chosen", "Gloss"],
            [
                [keyword.word, sense.name, sense.score, "yes" if sense.chosen else "", sense.gloss]
                for keyword in explanation.keywords
                for sense in keyword.senses[:SENSES_SHOWN]
            ],
        ),
        table(
            "Titles",
            ["Rank", "Title", "Matches", "WPL similarity", "Score"],
            [
                [
                    title.rank,
                    title.title,
                    " ".join(dict.fromkeys(title.title[m.start : m.end] for m in title.marks)),
                    title.similarity,
                    title.score,
                ]
                for title in titles
            ],
        ),
        table(
            "Signals, by rank",
            ["Signal", "Weight", *(str(title.rank) for title in titles)],
            [
                [name, weight, *(title.signals[name] for title in titles)]
                for name, weight in explanation.weights.items()
                if titles and explanation.mode != "paper"
            ],
        ),
    ]
