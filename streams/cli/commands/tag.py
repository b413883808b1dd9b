"""`tag`: a label for each utterance in files, with no broker."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from latticetag.streams.cli import reading
from latticetag.streams.cli.output import json_line

if TYPE_CHECKING:
    from latticetag.core.results import Label, Story

commands = typer.Typer()


@commands.command(rich_help_panel="Files")
def tag(
    files: reading.Files,
    model: Annotated[
        Path,
        typer.Option("--model", metavar="MODEL", envvar="LATTICETAG_MODEL", help="From `train`."),
    ],
    channel: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The files are one broadcast, in order: use its context."
        ),
    ] = None,
    stories: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the channel's stories as JSON lines.")
    ] = None,
    aired_at: reading.AiredAt = None,
    lattices: reading.Lattices = None,
    format: reading.Format = None,
    symbols: reading.Symbols = None,
    acoustic_scale: reading.AcousticScale = None,
    frame_shift: reading.FrameShift = None,
    processes: reading.Processes = 1,
) -> None:
    """Print a label for each utterance, as a JSON line."""
    from latticetag.core import Model
    from latticetag.core.errors import InputError
    from latticetag.core.results import Story
    from latticetag.streams.files.processes import usable
    from latticetag.streams.files.reading import find_final_segments, sound
    from latticetag.streams.files.tagging import tag_alone, tag_channel

    if stories:
        if channel is None:
            raise InputError("--stories needs --channel NAME, as only a channel has stories")
        reading.check_output(stories, [*files, model, lattices, symbols])
    options = reading.read_options(format, symbols, acoustic_scale, frame_shift)
    records = find_final_segments(files, options, lattices)
    when, processes = reading.parse_time(aired_at), usable(processes, [*files, lattices])
    judge = Model.load(model)
    with reading.BadRecords() as bad, ExitStack() as stack:
        if channel is None:
            lines = tag_alone(records, judge, when, processes, _line)
            for line in reading.progress(sound(lines, bad), "Tagging"):
                print(line, flush=True)
            return
        kept = stack.enter_context(stories.open("w", 1, encoding="utf-8")) if stories else None
        results = tag_channel(records, judge, when, processes, channel, bad)
        for result in reading.progress(results, "Tagging"):
            if not isinstance(result, Story):
                print(_line(result), flush=True)
            elif kept:
                print(_line(result), file=kept)


def _line(result: "Label | Story") -> str:
    return json_line(result.to_record())
