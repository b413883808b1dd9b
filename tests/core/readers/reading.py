"""Short ways for the tests to read bytes."""

import io

from benchmarks.recognisers import SYMBOLS
from latticetag.core.errors import InputError
from latticetag.core.network import to_network
from latticetag.core.readers import ReadOptions, read


class Pipe:
    """Gives its chunks one read at a time, and fails if asked for more while it is open."""

    def __init__(self, chunks, stays_open=False):
        self.chunks, self.stays_open = iter(chunks), stays_open

    def read(self, _size):
        chunk = next(self.chunks, b"")
        assert chunk or not self.stays_open, "waited for more input"
        return chunk


def records(data, name="news.txt", **options):
    data = data.encode() if isinstance(data, str) else data
    return list(read(io.BytesIO(data), name, ReadOptions(**{"symbols": SYMBOLS} | options)))


def segments(data, **options):
    found = records(data, **options)
    assert not [item for item in found if isinstance(item, InputError)]
    return found


def error(data, **options):
    (message,) = [str(item) for item in records(data, **options) if isinstance(item, InputError)]
    return message


def slots(segment):
    rounded = (
        {word: round(posterior, 3) for word, posterior in slot.items() if word}
        for slot in to_network(segment.content).slots()
    )
    return [slot for slot in rounded if slot]


def said(*found):
    return " ".join(word for segment in found for word in to_network(segment.content).consensus())


def summary(found):
    return [(segment.id, segment.start, segment.end, slots(segment)) for segment in found]
