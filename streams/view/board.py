"""What is on air now, and what just was."""

from collections import OrderedDict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Record = Mapping[str, Any]

REMEMBERED_SEGMENTS = 120
REMEMBERED_CHANNELS = 20_000


def is_story(record: Record) -> bool:
    return "segments" in record


def is_final_label(record: Record) -> bool:
    return not is_story(record) and record.get("final", True)


@dataclass(slots=True)
class Mark:
    """One segment on a timeline."""

    id: str
    label: str | None
    story: str | None


@dataclass(slots=True)
class Row:
    latest: Record = field(default_factory=dict)
    timeline: deque[Mark] = field(default_factory=lambda: deque(maxlen=REMEMBERED_SEGMENTS))
    last_story: Record = field(default_factory=dict)

    def add_label(self, record: Record) -> None:
        if self.timeline and self.timeline[-1].id == record["id"]:
            self.timeline.pop()  # a partial result, now revised
        self.timeline.append(Mark(record["id"], record["label"], record.get("story")))
        self.latest = record
        if record["id"] in self.last_story.get("segments", ()):
            self.settle(self.last_story)  # stories have their own topic, and can arrive first

    def settle(self, story: Record) -> None:
        """A closed story has the last word on its segments' labels."""
        self.last_story = story
        members = set(story["segments"])
        for mark in self.timeline:
            if mark.id in members:
                mark.label, mark.story = story["label"], story["story"]


class Board:
    def __init__(self) -> None:
        self.rows: OrderedDict[str, Row] = OrderedDict()
        """By channel, the one heard longest ago first."""
        self.labels = 0
        self.stories = 0

    def add(self, record: Record) -> None:
        row = self.rows.setdefault(record["channel"], Row())
        self.rows.move_to_end(record["channel"])
        if len(self.rows) > REMEMBERED_CHANNELS:
            self.rows.popitem(last=False)
        if is_story(record):
            row.settle(record)
            self.stories += 1
        else:
            row.add_label(record)
            self.labels += is_final_label(record)
