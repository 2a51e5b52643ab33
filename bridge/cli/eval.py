from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from bridge.cli._judged import judged_options, open_judged, writable

if TYPE_CHECKING:
    from bridge.evaluation.report import Report


@click.command()
@judged_options
@click.option(
    "--modes",
    help="What to compare with the engine's order: paper, blend, deep, widened, widened-paper, "
    "widened-blend, overlap or wordnet-for-hownet.  [default: paper,blend, and deep if the config "
    "uses it]",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=writable,
    help="Draw the changes to a .png, .svg or .pdf file.",
)
def command(modes: str | None, as_json: bool, plot: Path | None, **given: Any) -> None:
    """Compare the modes on a judged collection.

    DIR is a BEIR folder, or a file of judgements in CSV, JSON, TREC or RankLib form.
    """
    from bridge.evaluation import report, runs

    chosen = ["off", *(mode.strip() for mode in (modes or "paper,blend").split(","))]
    if unknown := [mode for mode in chosen if mode not in runs.MODES]:
        raise click.UsageError(f"Unknown mode {unknown[0]!r}. Use {', '.join(runs.MODES)}.")
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.UsageError("--plot takes a .png, .svg or .pdf file.")
    with open_judged(**given) as (collection, target, settings):
        chosen += [] if modes else [runs.tuned_mode(settings, target.index)]
        results = {m: runs.run_mode(m, collection, target, settings) for m in dict.fromkeys(chosen)}
    compared = report.compare(collection, results)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(compared)))
    else:
        _show(compared)
    if plot:
        report.plot(compared, plot)


def _show(report: "Report") -> None:
    from bridge.cli._tables import fields_table, show, table
    from bridge.evaluation.measures import MAIN_MEASURE, MEASURES

    _, *others = report.modes.items()
    noun = "query" if report.queries == 1 else "queries"
    show(
        fields_table(report.fields),
        table(
            f"{report.collection}, {report.queries:,} {noun}",
            ["Mode", *MEASURES],
            [
                [name, *(e.mean for e in mode.measures.values())]
                for name, mode in report.modes.items()
            ],
        ),
        table(
            "Against the engine's order (off)",
            ["Mode", f"{MAIN_MEASURE} change (95% interval)", "Won", "Lost", "Not rescored"],
            [
                [
                    name,
                    mode.changes[MAIN_MEASURE].as_change(),
                    mode.won,
                    mode.lost,
                    ", ".join(f"{count} {reason}" for reason, count in mode.skipped.items()),
                ]
                for name, mode in others
            ],
        ),
        *(
            table(
                f"Won and lost most by {name}",
                ["Query", "Before", "After"],
                [[m.query, m.before, m.after] for m in (*mode.won_most, *reversed(mode.lost_most))],
            )
            for name, mode in others[-1:]
        ),
    )
