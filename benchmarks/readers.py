"""Times each reader at a usual size and at ten times it: `python -m benchmarks.readers`.

A growth near 1 means that time is in proportion to size.
"""

import io
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from benchmarks import recognisers
from benchmarks.running import settle_heap
from latticetag.core.errors import InputError
from latticetag.core.readers import ReadOptions, from_ctc, read
from latticetag.core.readers.source import Source
from latticetag.core.readers.tables import read_table

USUAL = 700  # words: 1,400 arcs of a lattice, or three minutes of a recording
REPEATS = 5
OPTIONS = ReadOptions(symbols=recognisers.SYMBOLS)

Work = Callable[[], Iterable[object]]


def file_of(writer: Callable[[recognisers.Words], bytes], size: int) -> Work:
    data = writer(recognisers.speech(size))
    return lambda: read(io.BytesIO(data), "news", OPTIONS)


def table_of(size: int) -> Work:
    rows = "".join(f'{n},sport,"a late goal, and ""what"" a goal"\n' for n in range(size))
    return lambda: read_table(Source(io.BytesIO(f"id,label,text\n{rows}".encode()), "table"))


def matrix_of(size: int) -> Work:
    frames = [token for word in recognisers.speech(size) for token in (word.symbol, 0, 0, 0)]
    matrix = 8 * np.eye(len(recognisers.SYMBOLS))[frames]
    return lambda: from_ctc(matrix, list(recognisers.SYMBOLS.values()), "news")


def timings(work: Work) -> Iterator[float]:
    for _ in range(REPEATS):
        settle_heap()
        start = time.process_time()
        for item in work():
            if isinstance(item, InputError):
                raise item
        yield (time.process_time() - start) * 1000


def main() -> None:
    readers: dict[str, Callable[[int], Work]] = {
        name: partial(file_of, writer) for name, writer in recognisers.WRITERS.items()
    }
    readers |= {"table (rows)": table_of, "ctc": matrix_of}
    print(f"{'CPU ms, best of 5':<18}{USUAL:>8,} words{10 * USUAL:>8,} words{'growth':>9}")
    for name, make in readers.items():
        usual, large = (min(timings(make(size))) for size in (USUAL, 10 * USUAL))
        print(f"{name:<18}{usual:>14.2f}{large:>14.2f}{large / usual / 10:>9.2f}")


if __name__ == "__main__":
    main()
