"""What latticetag answers: a label per segment, and a story per run of segments."""

from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from latticetag.core.speech import Seconds

Reason = Literal["silence", "filler", "unfamiliar"]


class Label(NamedTuple):
    """What one segment is about. Its identity is its channel, id and revision."""

    id: str
    channel: str | None
    revision: int
    final: bool
    start: Seconds
    end: Seconds
    aired_at: Seconds | None
    label: str | None
    """None means "none of these", and `reason` says why."""
    reason: Reason | None
    confidence: float
    """The probability of the likeliest label."""
    scores: dict[str, float]
    evidence: list[str]
    text: str
    model: str
    story: str | None = None

    def to_record(self) -> dict[str, Any]:
        """The fields as plain values, for JSON or msgpack."""
        return _record(self)


class Story(NamedTuple):
    """Consecutive segments of one channel about one subject. Its identity is `story`."""

    story: str
    channel: str
    start: Seconds
    end: Seconds
    aired_at: Seconds | None
    label: str
    confidence: float
    evidence: list[str]
    segments: list[str]

    def to_record(self) -> dict[str, Any]:
        """The fields as plain values, for JSON or msgpack."""
        return _record(self)


def _record(result: Label | Story) -> dict[str, Any]:
    record = result._asdict()
    if result.aired_at is not None:
        aired_at = datetime.fromtimestamp(result.aired_at, UTC)
        record["aired_at"] = aired_at.isoformat(timespec="milliseconds")
    return record
