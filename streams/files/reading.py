"""Files, pipes and tables as segments, examples or rows.

With `on_error` None the first bad record raises. Otherwise it is passed there and the rest go on.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from latticetag.core.errors import InputError
from latticetag.core.readers import ReadOptions
from latticetag.core.readers.formats import json
from latticetag.core.readers.reading import DEFAULTS, find_records
from latticetag.core.readers.records import Record, is_final, load
from latticetag.core.readers.source import Source
from latticetag.core.readers.tables import TableRow, is_table, read_table
from latticetag.core.speech import Example, Segment, limits
from latticetag.streams.files.contents import Contents, Filled
from latticetag.streams.files.naming import Namer
from latticetag.streams.files.opening import FilePath, from_file

Item = TypeVar("Item")
OnError = Callable[[InputError], None] | None


@dataclass(frozen=True, slots=True)
class Row:
    """A labelled row of a table, with its content."""

    segment: Segment
    label: str
    story: str | None
    is_lattice: bool
    """Whether the content is a recogniser's output, and not the row's `text`."""
    table: str
    line: int

    def example(self) -> Example:
        return Example(self.segment.id, self.label, self.segment.content, self.segment.onebest)


def read_segments(
    paths: Iterable[FilePath],
    options: ReadOptions = DEFAULTS,
    *,
    lattices: FilePath | None = None,
    on_error: OnError = None,
) -> Iterator[Segment]:
    """In the order of the files and their rows. Partial results are among them."""
    return sound(map(load, find_segments(paths, options, lattices)), on_error)


def read_examples(
    paths: Iterable[FilePath],
    options: ReadOptions = DEFAULTS,
    *,
    lattices: FilePath | None = None,
    on_error: OnError = None,
) -> Iterator[Example]:
    """Those in `lattices` come first, in its order, so that it can be streamed."""
    rows = find_rows(paths, options, lattices, in_order=False)
    return (row.example() for row in sound(map(load_row, rows), on_error))


def read_rows(
    paths: Iterable[FilePath],
    options: ReadOptions = DEFAULTS,
    *,
    lattices: FilePath | None = None,
    on_error: OnError = None,
) -> Iterator[Row]:
    """The examples in row order, with all that the table says of them."""
    return sound(map(load_row, find_rows(paths, options, lattices, in_order=True)), on_error)


def sound(items: Iterable[Item | InputError], on_error: OnError) -> Iterator[Item]:
    for item in items:
        if not isinstance(item, InputError):
            yield item
        elif on_error:
            on_error(item)
        else:
            raise item


def find_segments(
    paths: Iterable[FilePath], options: ReadOptions, lattices: FilePath | None
) -> Iterator[Record]:
    namer, contents = Namer(lasting=False), Contents(options, lattices)

    def find(source: Source) -> Iterator[Record]:
        if options.format != "table" and not _is_table(source, options):
            return find_records(source, options)
        rows = (
            row if isinstance(row, InputError) else namer.name(row) for row in read_table(source)
        )
        filled = contents.fill(rows, in_order=True)
        return (item if isinstance(item, InputError) else item[1] for item in filled)

    for path in paths:
        yield from from_file(path, find)


def find_final_segments(
    paths: Iterable[FilePath], options: ReadOptions, lattices: FilePath | None
) -> Iterator[Record]:
    return filter(is_final, find_segments(paths, options, lattices))


def find_rows(
    paths: Iterable[FilePath], options: ReadOptions, lattices: FilePath | None, *, in_order: bool
) -> Iterator[Filled | InputError]:
    namer = Namer(lasting=True)
    rows = (row for path in paths for row in from_file(path, _labelled))
    named = (row if isinstance(row, InputError) else namer.name(row) for row in rows)
    return Contents(options, lattices).fill(named, in_order)


def load_row(filled: Filled | InputError) -> Row | InputError:
    if isinstance(filled, InputError):
        return filled
    row, record, is_lattice = filled
    if isinstance(segment := load(record), InputError):
        return segment
    if not (is_lattice or segment.content):
        return InputError(f"{row.place}: text: is empty")
    return Row(segment, row.label or "", row.story or None, is_lattice, row.table, row.line)


def _is_table(source: Source, options: ReadOptions) -> bool:
    """--format describes a table's lattices, unless it says that the file is only text or JSON."""
    return options.format not in ("text", "json", "vosk") and is_table(source)


def _labelled(source: Source) -> Iterator[TableRow | InputError]:
    for row in read_table(source):
        if isinstance(row, InputError):
            yield row
        elif row.label is None and not json.recognises(source.head):
            raise InputError("expected a `label` column")
        else:
            try:
                limits.check_name("label", row.label or "")
                yield row
            except InputError as error:
                yield error.within(row.place)
