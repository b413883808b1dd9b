"""`latticetag listen`"""

import signal
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from latticetag.core.extras import needs_extra
from latticetag.streams.cli.connecting import App, Broker, settings_from
from latticetag.streams.cli.output import json_line, report_error, say
from latticetag.streams.cli.reading import AiredAt, parse_time

if TYPE_CHECKING:
    from latticetag.core.speech import Segment
    from latticetag.streams.kafka.settings import Settings

commands = typer.Typer()


@commands.command(rich_help_panel="Kafka")
def listen(
    audio: Annotated[
        str | None,
        typer.Argument(metavar="[AUDIO]", help="A file, a stream's URL, or - for standard input."),
    ] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="The audio's channel.")
    ] = None,
    channels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Many feeds instead: a name and a URL on each line."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            "--model", metavar="MODEL", help="Tag here and print JSON lines, with no broker."
        ),
    ] = None,
    aired_at: AiredAt = None,
    heartbeat: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            envvar="LATTICETAG_HEARTBEAT",
            help="Touch this file every few seconds, for a liveness probe.",
        ),
    ] = None,
    broker: Broker = None,
    app: App = None,
) -> None:
    """Decode English audio with PocketSphinx, and send its lattices to Kafka."""
    from latticetag.streams.audio.feeds import Feed, read_feeds

    with needs_extra("audio", "listen"):
        from latticetag.streams.audio.listener import Listener

    if channels and not (channel or audio):
        feeds = read_feeds(channels)
    elif channel and audio and not channels:
        feeds = [Feed.of(channel, audio)]
    else:
        raise typer.BadParameter("give either --channel NAME and AUDIO, or --channels FILE")
    listener = Listener(feeds, say, aired_at=parse_time(aired_at), patient=bool(channels))
    failed = False

    def report(error: Exception) -> None:
        nonlocal failed
        failed = True
        report_error(error)

    def segments() -> Iterator["Segment"]:
        _on_first_signal(listener.stop)
        yield from listener.segments(report, heartbeat.touch if heartbeat else lambda: None)

    if model:
        _tag(segments(), model)
    else:
        is_live = any(feed.is_remote for feed in feeds)
        _publish(segments(), settings_from(broker, app), report if is_live else None)
    raise typer.Exit(failed)


def _tag(segments: Iterable["Segment"], model: Path) -> None:
    from latticetag.core import Model
    from latticetag.core.pipeline import Pipeline
    from latticetag.core.stories import Channel

    pipeline = Pipeline(Model.load(model))
    channels: dict[str, Channel] = {}
    for segment in segments:
        name = str(segment.channel)
        if name not in channels:
            channels[name] = Channel(name)
        print(json_line(pipeline.process(segment, channels[name]).label.to_record()), flush=True)


def _publish(
    segments: Iterable["Segment"],
    settings: "Settings",
    on_loss: Callable[[Exception], None] | None,
) -> None:
    """Given `on_loss`, it goes on when the broker fails. Otherwise that ends the command."""
    from latticetag.streams.audio.backlog import Backlog
    from latticetag.streams.kafka.publisher import Publisher

    with Publisher(settings) as publisher:
        outlet = Backlog(publisher, say, on_loss) if on_loss else publisher
        for segment in segments:
            outlet.publish(segment)
        outlet.flush()


def _on_first_signal(stop: Callable[[], None]) -> None:
    """Ctrl-C or SIGTERM finishes what has been heard. A second one ends the program at once."""
    endings = (signal.SIGINT, signal.SIGTERM)

    def handle(*_: object) -> None:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)
        stop()

    for ending in endings:
        signal.signal(ending, handle)
