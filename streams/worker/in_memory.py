"""The worker's tagging agent on in-memory channels, with no broker."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, AsyncIterable

from faust.types import TP, Message

from latticetag.core import Model, Segment
from latticetag.core.errors import InputError
from latticetag.core.wire.dead_letters import DeadLetter
from latticetag.core.wire.events import encode_segment
from latticetag.core.wire.fields import Fields
from latticetag.core.wire.results import decode_result
from latticetag.streams.kafka.outbox import Output
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic
from latticetag.streams.worker.agents import App
from latticetag.streams.worker.metrics import Metrics
from latticetag.streams.worker.tagging import Shard, Tagger


async def tag_in_memory(model: Model, segments: AsyncIterable[Segment]) -> AsyncGenerator[Fields]:
    """Labels and stories, as `read_results` gives them. Open stories close at the end."""
    settings = Settings.model_construct()
    outputs: asyncio.Queue[Output | BaseException] = asyncio.Queue()
    tagger = Tagger(settings, lambda: model, outputs.put_nowait, Metrics())
    tagger.shards[0] = Shard.empty(settings)
    app = App(settings, fail=outputs.put_nowait)
    lattices = app.channel()
    app.add_agent("tag", lattices, tagger.handle)
    async with app:
        offset = 0
        async for segment in segments:
            message = _message(settings, offset, segment)
            message.generation_id = app.consumer_generation_id  # or Faust takes it for stale
            await lattices.put(app.create_event(None, message.value, None, message))
            offset += 1
            yield _result(settings, await outputs.get())
            while not outputs.empty():
                yield _result(settings, outputs.get_nowait())
    tagger.retire_channels(now=math.inf)
    while not outputs.empty():
        yield _result(settings, outputs.get_nowait())


def _message(settings: Settings, offset: int, segment: Segment) -> Message:
    source = TP(Topic.LATTICES.of(settings), 0)
    return Message(*source, offset, time.time(), 0, None, None, encode_segment(segment), None)


def _result(settings: Settings, output: Output | BaseException) -> Fields:
    if isinstance(output, BaseException):
        raise output
    if output.partition.topic == Topic.DEAD_LETTERS.of(settings):
        raise InputError(DeadLetter.from_bytes(output.value).error)
    return decode_result(output.value)
