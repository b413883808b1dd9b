"""What a format's reader yields."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from latticetag.core.errors import InputError
from latticetag.core.readers.options import OptionError
from latticetag.core.speech import Segment


class InputWarning(UserWarning):
    """The input was read, on an assumption that its owner should know of."""


class LineError(InputError):
    """A fault some lines into a record."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


@dataclass(frozen=True, slots=True)
class Unparsed:
    """An utterance that has been found. Parsing waits, as it may be skipped or done elsewhere."""

    id: str
    parse: Callable[[], Segment]
    file: str
    line: int | None = None


Record = Segment | Unparsed | InputError
Result = TypeVar("Result")


def load(record: Record) -> Segment | InputError:
    return applied(lambda segment: segment, record)


def applied(work: Callable[[Segment], Result], record: Record) -> Result | InputError:
    """What `work` makes of the record's segment, or what went wrong and where."""
    if isinstance(record, InputError):
        return record
    try:
        return work(record.parse() if isinstance(record, Unparsed) else record)
    except InputError as error:
        named = error if repr(record.id) in str(error) else error.within(record.id[:80])
        if isinstance(record, Segment):
            return named
        offset = error.offset if isinstance(error, LineError) else 0
        line = "" if record.line is None else f":{record.line + offset}"
        return named.within(record.file + line)


def is_final(record: Record) -> bool:
    return not isinstance(record, Segment) or record.final


def archive(entries: Iterator[Unparsed]) -> Iterator[Unparsed]:
    """The entries, unless the first shows that the options are wrong for them all."""
    for first in islice(entries, 1):
        try:
            first.parse()
        except OptionError:
            raise
        except InputError:
            pass  # reported when it is loaded
        yield first
    yield from entries


def part_id(key: str, number: int) -> str:
    """A recording's first segment has its key, and the later ones key#2, key#3 and so on."""
    return key if number == 1 else f"{key}#{number}"


def recording_of(segment_id: str) -> str:
    key, _, number = segment_id.rpartition("#")
    return key if key and number.isdigit() else segment_id


@contextmanager
def expecting(shape: str) -> Iterator[None]:
    """Around code that takes a record's shape on trust: its failures are the record's."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"expected {shape}, but {error} is missing") from None
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError) as error:
        raise InputError(f"expected {shape} ({str(error)[:120]})") from None
