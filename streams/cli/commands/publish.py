"""latticetag publish"""

import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from latticetag.core.errors import InputError
from latticetag.streams.cli import reading
from latticetag.streams.cli.connecting import App, Broker, settings_from
from latticetag.streams.cli.output import say, with_progress

if TYPE_CHECKING:
    from latticetag.core.speech import Segment

commands = typer.Typer()


@commands.command(rich_help_panel="Kafka")
def publish(
    files: reading.Files,
    channel: Annotated[
        str,
        typer.Option(metavar="NAME", envvar="LATTICETAG_CHANNEL", help="Whose broadcast this is."),
    ],
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Send each segment when it would end if live.")
    ] = False,
    aired_at: reading.AiredAt = None,
    broker: Broker = None,
    app: App = None,
    format: reading.Format = None,
    symbols: reading.Symbols = None,
    acoustic_scale: reading.AcousticScale = None,
    frame_shift: reading.FrameShift = None,
    lattices: reading.Lattices = None,
) -> None:
    """Send a recogniser's output to Kafka, as one broadcast in order."""
    from latticetag.streams import Publisher
    from latticetag.streams.files import on_air, read_segments

    options = reading.read_options(format, symbols, acoustic_scale, frame_shift)
    began = time.time() if aired_at is None else reading.parse_time(aired_at)
    settings, sent = settings_from(broker, app), 0
    with reading.BadRecords() as bad:
        with Publisher(settings) as publisher:
            segments = read_segments(files, options, lattices=lattices, on_error=bad)
            segments = on_air(segments, channel, began)
            for segment in with_progress(_paced(segments) if realtime else segments, "Publishing"):
                try:
                    publisher.publish(segment)
                    sent += 1
                except InputError as error:
                    bad(error)
        say(f"published {sent:,} segments on channel {channel}")


def _paced(segments: Iterable["Segment"]) -> Iterator["Segment"]:
    zero = None
    for segment in segments:
        zero = time.monotonic() - segment.start if zero is None else zero
        time.sleep(max(0.0, zero + segment.end - time.monotonic()))
        yield segment
