"""The `vr-bench` command. Each verb is a module of `commands`, with a function of the same name."""

import atexit
import gc
import io
import pkgutil
import sys
import warnings
from importlib import import_module, metadata
from typing import Annotated

import typer

from vr_benchmarks.cli import commands
from vr_benchmarks.runner.failures import RunsFailed
from vr_envs.errors import InputError

app = typer.Typer(
    help="Benchmarks for agents in wireless VR networks.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for verb in (module.name for module in pkgutil.iter_modules(commands.__path__)):
    app.command(verb)(getattr(import_module(f"{commands.__name__}.{verb}"), verb))


def _show_version(wanted: bool) -> None:
    if wanted:
        print("vr-envs", metadata.version("vr-envs"))
        raise typer.Exit


@app.callback()
def _before_any_verb(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Bad input ends in one line and status 2; a failed run or disk, in one line and status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack symbols such as ρ
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    # Searching the libraries' objects for garbage, as they load and at exit, slows short commands.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app()
    except (InputError, OSError, RunsFailed) as error:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
