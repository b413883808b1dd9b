"""`evaluate`: how well a model labels examples."""

from pathlib import Path
from typing import Annotated

import typer

from latticetag.streams.cli import reading

commands = typer.Typer()

DEFAULT_FOLDS = 5


@commands.command(rich_help_panel="Files")
def evaluate(
    examples: reading.Examples,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", envvar="LATTICETAG_MODEL", help="Without one, it cross-validates."
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="K", min=2, help="Cross-validate in K folds. Default: 5.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page.")
    ] = None,
    units: reading.Units = None,
    preset: reading.Preset = None,
    dictionary: reading.Dictionary = None,
    lattices: reading.Lattices = None,
    format: reading.Format = None,
    symbols: reading.Symbols = None,
    acoustic_scale: reading.AcousticScale = None,
    frame_shift: reading.FrameShift = None,
) -> None:
    """Print precision, recall and F1 per label. With a `story` column, score the stories too."""
    from latticetag.core import Model
    from latticetag.streams.cli.output import json_line, say, with_progress
    from latticetag.streams.files import evaluating, read_rows
    from latticetag.streams.files.reading import sound
    from latticetag.streams.report.page import evaluation_page
    from latticetag.streams.report.terminal import print_evaluation

    if report:
        reading.check_output(report, [*examples, model, lattices, symbols, dictionary])
    trained = Model.load(model) if model else None
    recipe = trained.recipe if trained else reading.recipe_from(units, preset, dictionary)
    options = reading.read_options(format, symbols, acoustic_scale, frame_shift)
    with reading.BadRecords() as bad:
        read = with_progress(
            read_rows(examples, options, lattices=lattices, on_error=bad), "Reading"
        )
        rows = list(sound(evaluating.heard_rows(read, recipe), bad))
        if trained and not folds:
            evaluation = evaluating.evaluate_model(trained, rows)
            if untaught := sorted(set(evaluation.truth) - trained.label_counts().keys()):
                say(f"warning: the model was never taught {', '.join(untaught[:10])}")
        else:
            say(f"Cross-validating in {folds or DEFAULT_FOLDS} folds.")
            evaluation = evaluating.evaluate_in_folds(recipe, rows, folds or DEFAULT_FOLDS)
        if as_json:
            print(json_line(evaluation.to_record()))
        else:
            print_evaluation(evaluation.to_record())
        if report:
            report.write_text(evaluation_page(evaluation), encoding="utf-8")
