"""`sensebridge eval-wsd`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from bridge.lexicon import Pos

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
METHODS = [
    "default",
    "paper",
    "first-sense",
    "lesk",
    "jiang-conrath",
    "conceptual-density",
    "domain-vectors",
]


@click.command()
@click.argument("data", type=FILE)
@click.argument("key", type=FILE)
@click.option("--method", type=click.Choice(METHODS), default="default", show_default=True)
@click.option("--pos", type=click.Choice(list("nvar")), help="Score one part of speech only.")
@click.option("--domains", type=FILE, help="A WordNet Domains file, for domain-vectors.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the predictions here, in KEY's format.",
)
def command(
    data: Path, key: Path, method: str, pos: "Pos | None", domains: Path | None, out: Path | None
) -> None:
    """Score a disambiguator on sense-tagged text.

    DATA is a Senseval lexical sample or an all-words XML file, and KEY holds its answers.
    """
    from bridge.evaluation import senses, senses_data
    from bridge.lexicon import load_lexicon

    if out and out.exists() and any(map(out.samefile, (data, key))):
        raise click.BadParameter("it would overwrite an input file.", param_hint="--out")
    everything = senses_data.read_instances(data)
    gold = senses_data.read_key(key, everything)
    instances = senses.scorable(everything, gold, pos)
    lexicon = load_lexicon()
    chosen = senses.choose_method(method, lexicon, domains)
    answers = {i.label: found for i in instances if (found := senses.answer(lexicon, chosen, i))}
    if out:
        senses_data.write_key(out, {label: found.key for label, found in answers.items()})

    score = senses.accuracy(instances, answers, gold)
    click.echo(
        f"{method}: accuracy {score.percent:.1f}% ± {score.margin:.1f} "
        f"({score.right} of {score.total}), mean confidence {100 * score.confidence:.1f}%"
    )
    if skipped := sum(pos in (None, each.pos) for each in everything) - len(instances):
        click.echo(
            f"Left out {skipped} instances that have no WordNet senses in the key.", err=True
        )
