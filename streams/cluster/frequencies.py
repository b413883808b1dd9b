"""Live document frequencies: the terms of each partition's latest segments, in a changelog.

A page is written once, under the offsets that it covers, and deleted when it leaves the window.
Readers merge pages by offset, so no segment counts twice however often it is delivered.
"""

from collections import deque
from collections.abc import Iterator

from aiokafka import TopicPartition

from latticetag.core import Recipe
from latticetag.streams.cluster.stored import from_stored, to_stored
from latticetag.streams.kafka.outbox import Output
from latticetag.streams.kafka.reading import Reader
from latticetag.streams.kafka.topics import Topic

WINDOW = 1024  # segments per partition


class FrequencyWindow:
    """One partition's window, as its owner keeps it: only what is needed to write and delete."""

    def __init__(self, partition: TopicPartition, table: dict[bytes, bytes], end: int) -> None:
        """Pages past `end`, the lattices' end offset, date from before that topic was recreated."""
        self._partition = partition
        pages = {key: from_stored(page, partition.topic)["offsets"] for key, page in table.items()}
        counted = {offset for page in pages.values() if page[-1] < end for offset in page}
        lasts = sorted((page[-1] if page[-1] < end else -1, key) for key, page in pages.items())
        self._offsets = deque(sorted(counted), maxlen=WINDOW)
        self._pages = deque(lasts)
        self._unwritten: deque[tuple[int, bytes]] = deque(maxlen=WINDOW)

    def add(self, offset: int, terms: bytes) -> None:
        if terms and (not self._offsets or offset > self._offsets[-1]):
            self._offsets.append(offset)
            self._unwritten.append((offset, terms))

    def new_pages(self, recipe: Recipe) -> Iterator[Output]:
        if self._unwritten:
            offsets, terms = zip(*self._unwritten, strict=True)
            self._unwritten.clear()
            key = f"{offsets[0]}-{offsets[-1]}".encode()
            self._pages.append((offsets[-1], key))
            page = to_stored(recipe=_name(recipe), offsets=offsets, terms=terms)
            yield Output(self._partition, key, page)

    def deletions(self) -> Iterator[Output]:
        oldest = self._offsets[0] if self._offsets else 0
        while self._pages and self._pages[0][0] < oldest:
            yield Output(self._partition, self._pages.popleft()[1], None)


async def read_traffic(reader: Reader, partitions: int, recipe: Recipe) -> list[bytes]:
    """Every partition's window. Terms made by another recipe mean nothing, and are left out."""
    traffic = []
    changelogs = [Topic.FREQUENCIES.partition(reader.settings, n) for n in range(partitions)]
    for partition, table in (await reader.read_tables(changelogs)).items():
        window: dict[int, bytes] = {}
        for value in table.values():
            page = from_stored(value, partition.topic)
            if page["recipe"] == _name(recipe):
                window.update(zip(page["offsets"], page["terms"], strict=True))
        traffic += [window[offset] for offset in sorted(window)[-WINDOW:]]
    return traffic


def _name(recipe: Recipe) -> str:
    return f"{recipe.preset}/{recipe.units}"
