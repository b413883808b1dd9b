"""`latticetag status`"""

from typing import Annotated

import typer

from latticetag.streams.cli.connecting import App, Broker, run, settings_from
from latticetag.streams.cli.output import json_line

commands = typer.Typer()


@commands.command(rich_help_panel="Kafka")
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    broker: Broker = None,
    app: App = None,
) -> None:
    """Show the topics, the workers, their lag and what the model knows."""
    from latticetag.streams.cluster.status import read_status
    from latticetag.streams.view.status import status_lines, status_record

    record = status_record(run(read_status(settings_from(broker, app))))
    print(json_line(record) if as_json else "\n".join(status_lines(record)))
