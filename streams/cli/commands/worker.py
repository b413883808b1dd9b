"""latticetag worker"""

from typing import Annotated

import typer

from latticetag.streams.cli.connecting import App, Broker, settings_from

commands = typer.Typer()


@commands.command(rich_help_panel="Kafka")
def worker(
    broker: Broker = None,
    app: App = None,
    http: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT",
            envvar="LATTICETAG_HTTP",
            help="Serve /metrics, /healthz and /readyz there.",
        ),
    ] = None,
    processes: Annotated[
        int,
        typer.Option(
            metavar="N", envvar="LATTICETAG_PROCESSES", min=1, max=256, help="Cores to use."
        ),
    ] = 1,
    log_level: Annotated[
        str | None,
        typer.Option(
            metavar="LEVEL",
            envvar="LATTICETAG_LOG_LEVEL",
            show_default="warning",
            help="debug, info, warning or error.",
        ),
    ] = None,
    log_format: Annotated[
        str | None,
        typer.Option(metavar="text|json", envvar="LATTICETAG_LOG_FORMAT", show_default="text"),
    ] = None,
) -> None:
    """Label the lattices that arrive in Kafka, until stopped."""
    from latticetag.streams.worker.endpoints import listen
    from latticetag.streams.worker.launch import launch

    settings = settings_from(broker, app, log_level=log_level, log_format=log_format)
    launch(settings, listen(http) if http else None, processes)
