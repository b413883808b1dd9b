"""`tag`: a label for each utterance in files, with no broker."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from latticetag.streams.cli import reading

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
    from latticetag.streams.cli.output import json_line
    from latticetag.streams.files.processes import usable
    from latticetag.streams.files.reading import find_final_segments, sound
    from latticetag.streams.files.tagging import tag_alone, tag_channel

    if stories:
        if channel is None:
            raise InputError("--stories needs --channel NAME, as only a channel has stories")
        reading.check_output(stories, [*files, model, lattices, symbols])
    options = reading.read_options(format, symbols, acoustic_scale, frame_shift)
    records = find_final_segments(files, options, lattices)
    arguments = records, Model.load(model), reading.parse_time(aired_at)
    processes = usable(processes, [*files, lattices])
    with reading.BadRecords() as bad, ExitStack() as stack:
        if channel is None:
            for line in reading.progress(sound(tag_alone(*arguments, processes), bad), "Tagging"):
                print(line, flush=True)
            return
        kept = stack.enter_context(stories.open("w", 1, encoding="utf-8")) if stories else None
        for result in reading.progress(tag_channel(*arguments, processes, channel, bad), "Tagging"):
            if not isinstance(result, Story):
                print(json_line(result.to_record()), flush=True)
            elif kept:
                print(json_line(result.to_record()), file=kept)
