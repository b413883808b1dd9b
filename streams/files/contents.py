"""A row's content: its entry in the archive, else the file in `lattice`, else its `text`."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from latticetag.core.errors import InputError
from latticetag.core.readers import InputWarning, ReadOptions
from latticetag.core.readers.cutting import rejoin
from latticetag.core.readers.markers import spoken_text
from latticetag.core.readers.options import OptionError
from latticetag.core.readers.reading import find_records
from latticetag.core.readers.records import Record, Unparsed, is_final, load, recording_of
from latticetag.core.readers.tables import TableRow
from latticetag.core.speech import Segment
from latticetag.streams.files.naming import lattice_path
from latticetag.streams.files.opening import FilePath, from_file
from latticetag.streams.files.packing import Waiting

Entry = Segment | Unparsed
Filled = tuple[TableRow, Record, bool]  # and whether the content is a recogniser's output


class Contents:
    """Pairs rows, which all have ids by now, with their contents."""

    def __init__(self, options: ReadOptions, archive: FilePath | None) -> None:
        self._options = replace(options, format=None) if options.format == "table" else options
        self._archive = archive
        self._last_file: tuple[Path, dict[str, list[Entry]]] | None = None

    def fill(
        self, rows: Iterable[TableRow | InputError], in_order: bool
    ) -> Iterator[Filled | InputError]:
        """Unless `in_order`, the archive's rows come first, as it has them."""
        if self._archive is None:
            yield from (row if isinstance(row, InputError) else self._own(row) for row in rows)
            return
        sound: list[TableRow] = []
        for row in rows:
            if isinstance(row, InputError):
                yield row
            else:
                sound.append(row)
        found = self._from_archive(self._archive, sound)
        yield from (self._in_order if in_order else self._as_found)(sound, found)

    def _from_archive(
        self, archive: FilePath, rows: list[TableRow]
    ) -> Iterator[tuple[int, Record] | InputError]:
        wanted = defaultdict[str, list[int]](list)
        for index, row in enumerate(rows):
            wanted[row.id].append(index)
        count = len(wanted)
        if archive != "-" and not Path(archive).exists():
            raise InputError(f"--lattices {archive}: No such file")
        for key, records in groupby(self._records(archive), _recording):
            if key is None:
                for error in (record for record in records if isinstance(record, InputError)):
                    if isinstance(error, OptionError):
                        raise error  # or else every row would quietly be read as its text
                    yield error
            elif indices := wanted.pop(key, None):
                entries = list(records)
                yield from ((n, _deferred(rows[n], partial(_join, entries))) for n in indices)
                if not wanted:
                    return
        if rows and len(wanted) == count:
            message = f"--lattices {archive} is not used: none of its keys is the id of a row"
            warnings.warn(message, InputWarning, stacklevel=2)

    def _as_found(
        self, rows: list[TableRow], found: Iterator[tuple[int, Record] | InputError]
    ) -> Iterator[Filled | InputError]:
        left = dict(enumerate(rows))
        for item in found:
            yield item if isinstance(item, InputError) else (left.pop(item[0]), item[1], True)
        yield from map(self._own, left.values())

    def _in_order(
        self, rows: list[TableRow], found: Iterator[tuple[int, Record] | InputError]
    ) -> Iterator[Filled | InputError]:
        """Entries that come before their turn wait on disk."""
        with Waiting() as waiting:
            for index, row in enumerate(rows):
                record: Record | None = waiting.pop(index)
                while record is None and (item := next(found, None)) is not None:
                    if isinstance(item, InputError):
                        yield item
                    elif item[0] == index:
                        record = item[1]
                    else:
                        waiting.add(*item)
                yield self._own(row) if record is None else (row, record, True)

    def _own(self, row: TableRow) -> Filled:
        if row.lattice:
            return row, _deferred(row, partial(self._from_lattice_file, row)), True
        if row.text is None or not (row.text or self._archive is None):
            remedy = "no entry in --lattices" if self._archive else "--lattices is not given"
            return row, InputError(f"{row.place}: no `text` or `lattice`, and {remedy}"), False
        return row, Unparsed(row.id, partial(Segment, row.id, row.text), row.table, row.line), False

    def _from_lattice_file(self, row: TableRow) -> Segment:
        path = lattice_path(row)
        if not self._last_file or self._last_file[0] != path:  # many rows may name one archive
            recordings = defaultdict[str, list[Entry]](list)
            for record in self._records(path):
                if isinstance(record, InputError):
                    raise record
                recordings[recording_of(record.id)].append(record)
            self._last_file = path, recordings
        found = self._last_file[1]
        if len(found) != 1 and row.id not in found:
            raise InputError(f"{path} holds {len(found)} utterances, none with this id")
        return _join(found.get(row.id) or next(iter(found.values())))

    def _records(self, path: FilePath) -> Iterator[Record]:
        return filter(is_final, from_file(path, partial(find_records, options=self._options)))


def _recording(record: Record) -> str | None:
    return None if isinstance(record, InputError) else recording_of(record.id)


def _join(entries: Sequence[Record]) -> Segment:
    parts = []
    for part in map(load, entries):
        if isinstance(part, InputError):
            raise part
        parts.append(part)
    return rejoin(parts)


def _deferred(row: TableRow, read: Callable[[], Segment]) -> Unparsed:
    def parse() -> Segment:
        segment = read()
        onebest = spoken_text(row.onebest) if row.onebest else segment.onebest
        return replace(segment, id=row.id, onebest=onebest, revision=0)

    return Unparsed(row.id, parse, row.table, row.line)
