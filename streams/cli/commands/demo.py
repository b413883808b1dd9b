"""`latticetag demo`"""

import math
from pathlib import Path
from typing import Annotated

import typer

from latticetag.streams.cli.connecting import App, Broker, run, settings_from
from latticetag.streams.cli.output import say
from latticetag.streams.demo import SAMPLE, export_sample

commands = typer.Typer()

WATCHING_SPEED = 5.0
TITLE = "latticetag demo: made-up news, synthetic voices"


@commands.command(rich_help_panel="Files")
def demo(
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Only copy the sample's files there, to try commands on."
        ),
    ] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Send the broadcast to Kafka, over and over.")
    ] = False,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="TIMES",
            min=0.1,
            show_default="5; 1 with --publish; no waiting when piped",
            help="How much faster than real time to play.",
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print labels and stories as JSON.")
    ] = False,
    broker: Broker = None,
    app: App = None,
) -> None:
    """Tag a sample broadcast live in the terminal. Needs no broker."""
    if export:
        export_sample(export)
        say(f"The sample is in {export}. Its README.md says what to try.")
    elif publish:
        from latticetag.streams.demo.broadcast import publish_endlessly

        run(publish_endlessly(settings_from(broker, app), speed or 1.0))
    else:
        _tag_live(speed, as_json)


def _tag_live(speed: float | None, as_json: bool) -> None:
    from latticetag.core import Model
    from latticetag.core.model import warm_up
    from latticetag.core.readers import ReadOptions
    from latticetag.streams.demo.broadcast import play, running_order
    from latticetag.streams.files import read_examples
    from latticetag.streams.view.live import can_draw, show
    from latticetag.streams.worker.in_memory import tag_in_memory

    warm_up()
    model = Model.train(read_examples([SAMPLE / "examples.tsv"], ReadOptions()))
    say(f"Learnt {', '.join(sorted(model.label_counts()))} from {len(model)} sentences.")
    segments = play(running_order(), speed or (WATCHING_SPEED if can_draw() else math.inf))
    run(show(tag_in_memory(model, segments), TITLE, as_json=as_json))
    say("To try the other commands on these files: latticetag demo --export sample")
