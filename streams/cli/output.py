"""Results go to standard output; progress and errors go to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

Item = TypeVar("Item")


def printable(text: str) -> str:
    """Users' text with control characters spelt out, so that it cannot drive a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def json_line(record: Mapping[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(record)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def report_error(error: Exception) -> None:
    if isinstance(error, OSError) and error.filename:
        say(f"error: {error.filename}: {error.strerror}")
    else:
        say(f"error: {error}")


def with_progress(items: Iterable[Item], doing: str, total: int | None = None) -> Iterator[Item]:
    """The items, with a progress bar if a person is watching."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total=total, description=doing)
