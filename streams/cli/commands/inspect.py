"""`inspect`: what latticetag hears in a file."""

from pathlib import Path
from typing import Annotated

import typer

from latticetag.streams.cli import reading

commands = typer.Typer()


@commands.command(rich_help_panel="Files")
def inspect(
    files: reading.Files,
    as_json: Annotated[bool, typer.Option("--json", help="A JSON line per utterance.")] = False,
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Add its words and nearest examples."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the first networks: .png, .svg or .pdf."),
    ] = None,
    lattices: reading.Lattices = None,
    format: reading.Format = None,
    symbols: reading.Symbols = None,
    acoustic_scale: reading.AcousticScale = None,
    frame_shift: reading.FrameShift = None,
    processes: reading.Processes = 1,
) -> None:
    """Show each utterance's confusion network."""
    from latticetag.streams.cli.output import json_line, say
    from latticetag.streams.files.processes import usable
    from latticetag.streams.files.reading import find_final_segments, sound
    from latticetag.streams.inspection.reports import reports

    if plot:
        from latticetag.streams.inspection.drawing import Drawing

        reading.check_output(plot, [*files, model, lattices, symbols])
    drawing = Drawing(plot) if plot else None
    options = reading.read_options(format, symbols, acoustic_scale, frame_shift)
    records = find_final_segments(files, options, lattices)
    found = reports(records, model, usable(processes, [*files, lattices]))
    with reading.BadRecords() as bad:
        for report in reading.progress(sound(found, bad), "Reading"):
            if as_json:
                print(json_line(report), flush=True)
            else:
                from latticetag.streams.inspection.terminal import show

                show(report)
            if drawing:
                drawing.add(report)
        if drawing:
            say(drawing.save())
