import click


@click.command()
@click.option("--engine", is_flag=True, help="Also fetch the OpenSearch that `demo` runs.")
@click.option("--deep", is_flag=True, help="Also fetch the default models of mode deep.")
def command(engine: bool, deep: bool) -> None:
    """Download and compile the language data now, or repair it.

    Other commands do this on first need. It goes to SENSEBRIDGE_CACHE, or the user's cache folder.
    """
    from bridge import Rescorer
    from bridge.local.cache import cache_folder, discard_damaged
    from bridge.local.opensearch import engine_prefix

    for name in discard_damaged():
        click.echo(f"{name} is damaged, and is made again.", err=True)
    Rescorer().warm("deep" if deep else "blend")
    if engine:
        engine_prefix()
    click.echo(f"Ready, in {cache_folder()}")
