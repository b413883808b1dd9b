"""The `latticetag` command.

Every command's module is imported to print the help, so each imports what is heavy inside its
functions.
"""

import gc
import importlib
import io
import os
import pkgutil
import sys

import typer

from latticetag.core.errors import LatticetagError
from latticetag.streams.cli import commands
from latticetag.streams.cli.output import report_error


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Label live broadcasts by subject.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # its tracebacks can show locals, secrets among them
    )
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(importlib.import_module(module.name).commands)
    return app


def main() -> None:
    # Our arrays are small: idle BLAS threads would only slow the start and take CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8, whatever the locale
    try:
        build_app()(prog_name="latticetag")
    except (LatticetagError, OSError) as error:
        report_error(error)
        sys.exit(1)
    finally:
        gc.freeze()  # spares the collection at exit
