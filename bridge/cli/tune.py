from pathlib import Path
from typing import Any

import click
from msgspec import structs

from bridge.cli._judged import judged_options, open_judged, writable


@click.command()
@judged_options
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="tuned.toml",
    show_default=True,
    callback=writable,
    help="Where the profile goes. An existing file is never replaced.",
)
@click.option(
    "--mode",
    type=click.Choice(["blend", "deep"]),
    help="Whose weights to fit.  [default: the config's]",
)
def command(out: Path, mode: str | None, **given: Any) -> None:
    """Fit the blend's weights to your judgements.

    DIR is a BEIR folder, or a file of judgements such as the console exports. A profile is written
    only if the fit beats the weights in use on queries that it has not seen.
    """
    from bridge.evaluation import runs, tuning
    from bridge.evaluation.profiles import to_toml

    if out.exists():
        raise click.UsageError(f"{out} exists. Move it, or choose another --out.")
    with open_judged(**given) as (collection, target, settings):
        chosen = runs.tuned_mode(settings, target.index, mode)
        examples = [w.example for w in runs.judged_windows(collection, target, settings, chosen)]
    if len(examples) < tuning.MIN_QUERIES:
        click.echo(
            f"There is too little evidence: {len(examples)} of {len(collection.queries)} judged "
            f"queries were rescored, and tuning needs {tuning.MIN_QUERIES}. No profile was written."
        )
        return
    profile = settings.profile_for(target.index)
    result = tuning.tune(examples, profile.weights, chosen)
    click.echo(
        f"nDCG@10 is {result.current:.3f} on {result.queries:,} queries. On held-out queries, "
        f"tuning changes it by {result.gain.as_change()}."
    )
    if not result.is_better:
        click.echo(
            "There is too little evidence that new weights would be better: the 95% interval does "
            "not lie above 0. No profile was written."
        )
        return
    fitted = {k: profile.weights.get(k, {}) | dict(table) for k, table in result.weights.items()}
    tuned = structs.replace(
        profile,
        index=given["index"] or "*",
        mode=chosen if mode or chosen == "deep" else profile.mode,
        weights=profile.weights | fitted,
    )
    out.write_text(to_toml(tuned), encoding="utf-8")
    click.echo(f"Wrote {out}. Use it with: sensebridge serve --config {out}")
