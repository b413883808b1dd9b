"""`train`: from tables of examples to a model file."""

import time
from pathlib import Path
from typing import Annotated

import typer

from latticetag.streams.cli import reading

commands = typer.Typer()


@commands.command(rich_help_panel="Files")
def train(
    examples: reading.Examples,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    units: reading.Units = None,
    preset: reading.Preset = None,
    dictionary: reading.Dictionary = None,
    lattices: reading.Lattices = None,
    format: reading.Format = None,
    symbols: reading.Symbols = None,
    acoustic_scale: reading.AcousticScale = None,
    frame_shift: reading.FrameShift = None,
    processes: reading.Processes = 1,
) -> None:
    """Build a model file from labelled text and lattices."""
    from latticetag.core import Model
    from latticetag.streams.cli.output import say, with_progress
    from latticetag.streams.files.reading import sound
    from latticetag.streams.files.training import compact_examples

    reading.check_output(output, [*examples, lattices, symbols, dictionary])
    recipe = reading.recipe_from(units, preset, dictionary)
    options = reading.read_options(format, symbols, acoustic_scale, frame_shift)
    with reading.BadRecords() as bad:
        found = compact_examples(examples, options, lattices, recipe, processes)
        model = Model.train(
            with_progress(sound(found, bad), "Learning"), recipe, clock=time.perf_counter
        )
        model.save(output)
        spoken = sum(not isinstance(example.content, str) for example in model.examples())
        say(
            f"{output}: {len(model.label_counts()):,} labels from {len(model):,} examples "
            f"({spoken:,} read as lattices, {len(model) - spoken:,} as text)"
        )
