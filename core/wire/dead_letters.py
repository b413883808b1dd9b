"""A record that could not be used, with where it came from and why."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import msgpack

from latticetag.core.errors import InputError

VERSION = 1
MAX_KEY_BYTES = 4096
MAX_ERROR_LENGTH = 500

Reason = Literal["invalid", "limit", "rejected", "failed"]
"""Bad input; input past a limit; an output that the broker refused; a fault of our own."""


@dataclass(frozen=True, slots=True)
class DeadLetter:
    topic: str
    partition: int
    offset: int
    """-1 for a story, which the broker never took."""
    timestamp: float
    """The source record's, in seconds since 1970."""
    reason: Reason
    error: str
    key: bytes | None
    value: bytes | None
    truncated: bool = False
    """The key or value was too large to keep whole."""

    @property
    def source(self) -> str:
        return f"{self.topic}/{self.partition}@{self.offset}"

    def within(self, value_bytes: int) -> "DeadLetter":
        """The same letter, with at most so much of the value."""
        key, value = self.key and self.key[:MAX_KEY_BYTES], self.value and self.value[:value_bytes]
        truncated = self.truncated or (key, value) != (self.key, self.value)
        error = self.error[:MAX_ERROR_LENGTH]
        return replace(self, key=key, value=value, error=error, truncated=truncated)

    def to_record(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in self.__slots__}

    def to_bytes(self) -> bytes:
        data: bytes = msgpack.packb({"version": VERSION, **self.to_record()})
        return data

    @classmethod
    def from_bytes(cls, data: bytes | None) -> "DeadLetter":
        try:
            fields = msgpack.unpackb(data)
            if fields.pop("version") == VERSION:
                return cls(**fields)
        except (ValueError, TypeError, KeyError, AttributeError, msgpack.UnpackException):
            pass
        raise InputError(f"not a dead letter of version {VERSION}")
