from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

if TYPE_CHECKING:
    from rich.table import Table

    from bridge.ranking import Explanation, Mode

SENSES_SHOWN = 3


@click.command()
@click.argument("query")
@click.option("--title", "titles", multiple=True, help="A title to score. Repeat it for more.")
@click.option("--mode", type=click.Choice(["blend", "paper"]), default="blend", show_default=True)
@click.option(
    "--synonyms",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A synonym file in Solr or Cilin format. Repeat it for more.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
def command(
    query: str, titles: tuple[str, ...], mode: "Mode", synonyms: tuple[Path, ...], as_json: bool
) -> None:
    """Show each step of ranking some titles for QUERY.

    No cluster is needed: the titles are the context that picks each word's sense.
    """
    from bridge import Hit, Rescorer
    from bridge.cli._tables import show

    try:
        "".join((query, *titles)).encode()
    except UnicodeEncodeError as error:
        raise click.UsageError("The query and titles must be UTF-8 text.") from error
    explanation = Rescorer(synonyms).explain(query, [Hit(title) for title in titles], mode=mode)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(explanation)))
    else:
        show(*_tables(explanation))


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
                if titles and explanation.mode == "blend"
            ],
        ),
    ]
