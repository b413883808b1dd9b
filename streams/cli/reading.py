"""The options and the error reporting that commands which read files share."""

import sys
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import typer

from latticetag.core.errors import InputError
from latticetag.streams.cli.output import report_error, say, with_progress

if TYPE_CHECKING:
    from latticetag.core.model.recipe import Recipe
    from latticetag.core.readers import ReadOptions

Item = TypeVar("Item")

ERRORS_SHOWN = 100
NOTES_SHOWN = 10


def _setting(name: str, metavar: str, text: str, panel: str = "Reading", **more: Any) -> Any:
    variable = f"LATTICETAG_{name.upper().replace('-', '_')}"
    return typer.Option(
        f"--{name}", metavar=metavar, help=text, envvar=variable, rich_help_panel=panel, **more
    )


Files = Annotated[
    list[str],
    typer.Argument(metavar="FILE...", help="Recogniser output, a table, or - for standard input."),
]
Examples = Annotated[
    list[str],
    typer.Argument(
        metavar="EXAMPLES...", help="Tables (TSV, CSV, JSON Lines) with a label column."
    ),
]
Format = Annotated[
    str | None, _setting("format", "NAME", "The format, if its content does not show it.")
]
Symbols = Annotated[
    Path | None, _setting("symbols", "FILE", "Kaldi's words.txt, for words written as numbers.")
]
AcousticScale = Annotated[
    float | None,
    _setting("acoustic-scale", "X", "The decoder's. Otherwise from the file or its costs."),
]
FrameShift = Annotated[
    float | None,
    _setting("frame-shift", "SECONDS", "Of Kaldi lattices: 0.01, or 0.03 for chain models."),
]
Lattices = Annotated[
    str | None, _setting("lattices", "ARCHIVE", "The lattices of a table's rows, keyed by id.")
]
Processes = Annotated[int, _setting("processes", "N", "Cores to use.", min=1, max=256)]
Units = Annotated[
    str | None, _setting("units", "words|pinyin", "What is counted. Default: words.", "Model")
]
Preset = Annotated[
    str | None,
    _setting("preset", "NAME", "A paper's system. Add ,stage=choice to change a stage.", "Model"),
]
Dictionary = Annotated[
    Path | None, _setting("dictionary", "FILE", "Words to extract, one a line.", "Model")
]
AiredAt = Annotated[
    str | None,
    typer.Option(
        metavar="TIME", help="When time 0 was on air, as 2025-03-01T06:00Z. UTC unless it says."
    ),
]


def read_options(
    format: str | None,
    symbols: Path | None,
    acoustic_scale: float | None,
    frame_shift: float | None,
) -> "ReadOptions":
    from latticetag.core.readers import ReadOptions, catalogue, read_symbols

    name = format.lower().replace("_", "-") if format else None
    if name not in (None, "table"):
        catalogue.format_named(name or "")
    table = None
    if symbols:
        with symbols.open("rb") as stream:
            table = read_symbols(stream, str(symbols))
    return ReadOptions(name, table, acoustic_scale, frame_shift)


def recipe_from(units: str | None, preset: str | None, dictionary: Path | None) -> "Recipe":
    from latticetag.core.model.recipe import Recipe
    from latticetag.core.readers.source import Source, decode

    words = None
    if dictionary:
        try:
            with dictionary.open("rb") as stream:
                words = [decode(line) for _, line in Source(stream, str(dictionary)).lines()]
        except InputError as error:
            raise error.within(str(dictionary)) from None
    return Recipe.of(preset or "default", units or "words", words)


def parse_time(text: str | None) -> float | None:
    """ISO 8601 as seconds since 1970."""
    if text is None:
        return None
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"expected a time such as 2025-03-01T06:00Z, got {text!r}") from None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def check_output(path: Path, inputs: Iterable[str | Path | None]) -> None:
    """Before long work, and before an input is written over."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: expected the name of a file in a folder that exists")
    if path.exists() and any(i and Path(i).exists() and path.samefile(i) for i in inputs):
        raise InputError(f"{path}: is an input too, so write to another file")


def progress(results: Iterable[Item], doing: str) -> Iterable[Item]:
    """Results that scroll by on the terminal show their own progress."""
    return results if sys.stdout.isatty() else with_progress(results, doing)


class BadRecords:
    """Pass it as `on_error`, inside its `with`. It prints each bad record, then exits with 1.

    Meanwhile it prints each of the readers' warnings once.
    """

    def __init__(self) -> None:
        self.count = 0
        self._notes: set[str] = set()
        self._catcher = warnings.catch_warnings()

    def __call__(self, error: InputError) -> None:
        self.count += 1
        if self.count <= ERRORS_SHOWN:
            report_error(error)

    def __enter__(self) -> Self:
        self._catcher.__enter__()
        warnings.showwarning = self._note
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._catcher.__exit__(None, None, None)
        if len(self._notes) > NOTES_SHOWN:
            say(f"warning: {len(self._notes) - NOTES_SHOWN:,} more warnings")
        if self.count > ERRORS_SHOWN:
            say(f"error: {self.count - ERRORS_SHOWN:,} more bad records")
        if self.count and kind is None:
            raise typer.Exit(1)

    def _note(self, message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in self._notes:
            self._notes.add(str(message))
            if len(self._notes) <= NOTES_SHOWN:
                say(f"warning: {message}")
