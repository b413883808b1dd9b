"""Listing dead letters, and sending their records again."""

import logging
from collections.abc import AsyncIterator

from latticetag.core.errors import InputError
from latticetag.core.wire.dead_letters import DeadLetter
from latticetag.streams.kafka.publisher import AsyncPublisher
from latticetag.streams.kafka.reading import open_reader
from latticetag.streams.kafka.results import RecentIdentities
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics

log = logging.getLogger(__name__)

SOURCES = (Topic.LATTICES, Topic.EXAMPLES, Topic.STORIES)


async def read_dead_letters(settings: Settings) -> AsyncIterator[tuple[int, DeadLetter]]:
    """Those written so far, each once, with its offset as its number."""
    await prepare_topics(settings, [Topic.DEAD_LETTERS])
    recent = RecentIdentities()
    async with open_reader(settings) as reader:
        async for record in reader.read_all([Topic.DEAD_LETTERS.partition(settings)]):
            try:
                letter = DeadLetter.from_bytes(record.value)
            except InputError as error:
                log.warning("%s@%d: %s", record.topic, record.offset, error)
                continue
            if recent.is_new((letter.source, letter.value)):
                yield record.offset, letter


async def replay(publisher: AsyncPublisher, number: int, letter: DeadLetter) -> None:
    """Send the original bytes to the topic that they came from, or were meant for."""
    name = f"dead letter {number}"
    topics = {topic.of(publisher.settings): topic for topic in SOURCES}
    if letter.topic not in topics:
        raise InputError(f"{name}: {letter.topic} is not a topic that this app replays to")
    if letter.truncated:
        raise InputError(f"{name}: it holds only part of its record, which is at {letter.source}")
    await publisher.send(topics[letter.topic], letter.key, letter.value, name)
