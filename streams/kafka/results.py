"""Reading labels and stories, each once."""

import logging
from collections.abc import AsyncGenerator, AsyncIterator, Hashable

from latticetag.core.errors import InputError
from latticetag.core.wire.fields import Fields
from latticetag.core.wire.results import decode_result
from latticetag.streams.kafka.reading import Offsets, Reader, Record, open_reader
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics

log = logging.getLogger(__name__)


async def read_results(
    settings: Settings | None = None,
    *,
    labels: bool = True,
    stories: bool = False,
    since: float | None = None,
    follow: bool = True,
) -> AsyncGenerator[Fields]:
    """Labels and stories as maps, without repeats. Only a story has the field `segments`.

    Starts with what was written at `since`, in seconds since 1970: 0 is the beginning and None is
    now. Without `follow`, it stops at what has been written so far.
    """
    settings = settings or Settings.load()
    wanted = [Topic.LABELS] * labels + [Topic.STORIES] * stories
    counts = await prepare_topics(settings, wanted)
    partitions = [topic.partition(settings, n) for topic in wanted for n in range(counts[topic])]
    recent = RecentIdentities()
    async with open_reader(settings, wait_ms=100) as reader:
        ends = await reader.ends(partitions)
        starts = ends if since is None else await reader.offsets_at(partitions, since)
        async for record in _follow(reader, starts) if follow else reader.read(starts, ends):
            try:
                result = decode_result(record.value)
            except InputError as error:
                log.warning("%s/%d@%d: %s", record.topic, record.partition, record.offset, error)
                continue
            if recent.is_new(identity(result)):
                yield result


async def _follow(reader: Reader, starts: Offsets) -> AsyncIterator[Record]:
    reader.seek(starts)
    while True:
        for record in await reader.poll():
            yield record


def identity(result: Fields) -> str:
    """A final result is told from a partial one even if the producer numbers no revisions."""
    fields = (
        ("channel", "story") if "segments" in result else ("channel", "id", "revision", "final")
    )
    return repr([result.get(field) for field in fields])


class RecentIdentities:
    """Remembers at least the last `capacity` identities, and at most twice as many."""

    def __init__(self, capacity: int = 250_000) -> None:
        self._capacity = capacity
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def is_new(self, identity: Hashable) -> bool:
        digest = hash(identity)
        if digest in self._newer or digest in self._older:
            return False
        if len(self._newer) >= self._capacity:
            self._older, self._newer = self._newer, set()
        self._newer.add(digest)
        return True
