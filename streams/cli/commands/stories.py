"""`latticetag stories`"""

from pathlib import Path
from typing import Annotated

import typer

from latticetag.streams.cli.connecting import App, Broker, run, settings_from
from latticetag.streams.cli.output import json_line

commands = typer.Typer()


@commands.command(rich_help_panel="Kafka")
def stories(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Read what `tag --stories` wrote, not Kafka."),
    ] = None,
    channels: Annotated[
        list[str] | None,
        typer.Option("--channel", metavar="NAME", help="Only this channel. May be repeated."),
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="NAME", help="Only this label. May be repeated."),
    ] = None,
    day: Annotated[
        str | None, typer.Option("--date", metavar="DATE", help="Aired on this day, in UTC.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Aired from this date or time on.")
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Aired up to the end of this date, or before this time."),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON lines.")] = False,
    broker: Broker = None,
    app: App = None,
) -> None:
    """List the closed stories, by channel and time."""
    from latticetag.streams.kafka.results import read_results
    from latticetag.streams.view import stories as listing
    from latticetag.streams.view.board import Record

    if day and (since or until):
        raise typer.BadParameter("give either --date, or --since and --until")
    if as_csv and as_json:
        raise typer.BadParameter("give either --csv or --json")
    period = listing.period(day or since, day or until)
    selection = listing.Selection(channels or (), labels or (), period)

    async def chosen() -> list[Record]:
        if files:
            return [s for path in files for s in listing.read_stories(path) if selection.admits(s)]
        settings = settings_from(broker, app)
        results = read_results(settings, labels=False, stories=True, since=0, follow=False)
        return [story async for story in results if selection.admits(story)]

    found = listing.in_order(run(chosen()))
    if as_json:
        for story in found:
            print(json_line(story))
    elif as_csv:
        listing.print_csv(found)
    else:
        listing.print_table(found)
