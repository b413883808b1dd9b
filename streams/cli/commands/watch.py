"""`latticetag watch`"""

import time
from collections.abc import AsyncGenerator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from latticetag.streams.cli.connecting import App, Broker, run, settings_from
from latticetag.streams.cli.output import say

commands = typer.Typer()


@commands.command(rich_help_panel="Kafka")
def watch(
    channels: Annotated[
        list[str] | None,
        typer.Option("--channel", metavar="NAME", help="Only this channel. May be repeated."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each label as JSON.")] = False,
    from_beginning: Annotated[
        bool, typer.Option("--from-beginning", help="Start with the oldest label, not from now.")
    ] = False,
    count: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after this many final labels.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="Stop after this long in all.")
    ] = None,
    unsure: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Add doubtful segments to this table, to fill in and teach."
        ),
    ] = None,
    unsure_below: Annotated[
        float, typer.Option(metavar="CONFIDENCE", min=0, max=1, help="What counts as doubtful.")
    ] = 0.7,
    broker: Broker = None,
    app: App = None,
) -> None:
    """Show the labels as they are given: a row per channel, or a line each when piped."""
    since = 0.0 if from_beginning else time.time()  # before the imports, which take a moment

    from contextlib import aclosing

    from latticetag.streams.kafka.results import read_results
    from latticetag.streams.view.board import is_final_label
    from latticetag.streams.view.live import can_draw, show, within
    from latticetag.streams.view.unsure import UnsureTable

    settings = settings_from(broker, app)
    doubts = UnsureTable(unsure, unsure_below) if unsure else None
    seen = 0

    async def chosen() -> AsyncGenerator[Mapping[str, Any]]:
        nonlocal seen
        results = read_results(settings, stories=can_draw() and not as_json, since=since)
        async with aclosing(results):
            async for record in results:
                if channels and record["channel"] not in channels:
                    continue
                if doubts:
                    doubts.consider(record)
                yield record
                seen += is_final_label(record)
                if seen == count:
                    return

    run(within(timeout, show(chosen(), f"{settings.app} at {settings.broker}", as_json=as_json)))
    if count and seen < count:
        say(f"The time was up after {seen:,} of {count:,} labels.")
    if doubts:
        say(f"Added {doubts.added:,} to {unsure}. Fill in `label`, then: latticetag teach {unsure}")
