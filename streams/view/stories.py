"""Closed stories, chosen by channel, label and date, as a table."""

import csv
import json
import math
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from latticetag.core.errors import InputError
from latticetag.core.speech import Seconds
from latticetag.streams.cli.reading import parse_time
from latticetag.streams.view.board import Record
from latticetag.streams.view.spreadsheet import inert
from latticetag.streams.view.text import clock, columns, confidence, evidence

DAY: Seconds = 86_400.0
ALL_TIME = (-math.inf, math.inf)
CSV_COLUMNS = (
    "story",
    "channel",
    "aired_at",
    "start",
    "end",
    "label",
    "confidence",
    "evidence",
    "segments",
)


@dataclass(frozen=True, slots=True)
class Selection:
    """An empty or absent field lets every story through."""

    channels: Collection[str] = ()
    labels: Collection[str] = ()
    period: tuple[Seconds, Seconds] = ALL_TIME

    def admits(self, story: Record) -> bool:
        return (
            _is_among(story["channel"], self.channels)
            and _is_among(story["label"], self.labels)
            and self._is_in_period(story)
        )

    def _is_in_period(self, story: Record) -> bool:
        if (aired := aired_at(story)) is None:
            return self.period == ALL_TIME
        return self.period[0] <= aired.timestamp() < self.period[1]


def _is_among(name: str, wanted: Collection[str]) -> bool:
    return not wanted or name.casefold() in map(str.casefold, wanted)


def aired_at(story: Record) -> datetime | None:
    return (
        datetime.fromisoformat(story["aired_at"]).astimezone(UTC) if story.get("aired_at") else None
    )


def period(since: str | None, until: str | None) -> tuple[Seconds, Seconds]:
    """A date with no time stands for the whole of that day, in UTC."""
    first, last = parse_time(since), parse_time(until)
    if last is not None and ":" not in str(until) and "T" not in str(until):
        last += DAY
    return -math.inf if first is None else first, math.inf if last is None else last


def read_stories(path: Path) -> Iterator[Record]:
    """From the JSON lines of `tag --stories`."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                story = json.loads(line)
                _table_row(story)
            except (ValueError, TypeError, KeyError, AttributeError):
                problem = "expected a story, as `tag --stories` writes it"
                raise InputError(f"{path}:{number}: {problem}") from None
            yield story


def in_order(stories: Iterable[Record]) -> list[Record]:
    return sorted(stories, key=lambda s: (s["channel"], s.get("aired_at") or "", s["start"]))


def print_table(stories: list[Record]) -> None:
    head = ("channel", "aired (UTC)", "start", "length", "label", "sure", "segments", "evidence")
    for line in columns([head, *map(_table_row, stories)]):
        print(line)


def _table_row(story: Record) -> tuple[object, ...]:
    aired = aired_at(story)
    return (
        story["channel"],
        f"{aired:%Y-%m-%d %H:%M:%S}" if aired else "-",
        clock(story["start"]),
        clock(story["end"] - story["start"]),
        story["label"],
        confidence(story),
        len(story["segments"]),
        evidence(story),
    )


def print_csv(stories: list[Record]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(CSV_COLUMNS)
    for story in stories:
        cells = (story.get(column) for column in CSV_COLUMNS)
        writer.writerow(inert(" ".join(cell) if isinstance(cell, list) else cell) for cell in cells)
