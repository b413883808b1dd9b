"""The sample's channels, played as if they were on air."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from operator import attrgetter

from latticetag.core.readers import ReadOptions
from latticetag.core.speech import Segment
from latticetag.streams.demo import CHANNELS, SAMPLE
from latticetag.streams.files import on_air, read_segments
from latticetag.streams.kafka.publisher import AsyncPublisher
from latticetag.streams.kafka.settings import Settings


def running_order() -> list[Segment]:
    """The segments of all the channels, in the order in which they end."""
    segments: list[Segment] = []
    for channel in CHANNELS:
        table = SAMPLE / f"{channel}.tsv"
        segments += on_air(read_segments([table], ReadOptions()), channel, None)
    return sorted(segments, key=attrgetter("end"))


async def play(segments: list[Segment], speed: float) -> AsyncIterator[Segment]:
    """Each segment once it has been spoken, at `speed` times real time."""
    aired_at, began = time.time(), time.monotonic()
    for segment in segments:
        await asyncio.sleep(began + segment.end / speed - time.monotonic())
        yield replace(segment, aired_at=aired_at + segment.start)


async def publish_endlessly(settings: Settings, speed: float) -> None:
    segments = running_order()
    async with AsyncPublisher(settings) as publisher:
        while True:
            showing = time.time_ns() // 1_000_000  # new ids, or consumers would drop repeats
            async for segment in play(segments, speed):
                await publisher.publish(replace(segment, id=f"{segment.id}-{showing}"))
