"""The `sensebridge` command.

Each public module here defines one click command, named `command`; `eval_wsd.py` is `eval-wsd`.
A module is imported only when its command runs, so the loader never pays for the parser.
"""

import importlib
import io
import os
import pkgutil
import sys
from typing import Any

import click

from bridge.errors import SensebridgeError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        # Our arrays are too small to gain from threads. Set before NumPy loads, it starts none.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except SensebridgeError as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"This needs the package `{error.name}`, which is not installed. The container "
                "image has only what `serve` needs; `pip install .` gives every command."
            ) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sensebridge")
def main() -> None:
    """A drop-in rescoring proxy for Elasticsearch and OpenSearch."""
