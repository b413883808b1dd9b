"""A record that could not be used, with where it came from and why."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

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
    timestamp: float
    """The source record's, in seconds since 1970."""
    reason: Reason
    error: str
    key: bytes | None
    value: bytes | None
    truncated: bool = False
    """The key or value was too large to keep whole."""

    def within(self, value_bytes: int) -> "DeadLetter":
        """The same letter, with at most so much of the value."""
        key, value = self.key and self.key[:MAX_KEY_BYTES], self.value and self.value[:value_bytes]
        truncated = self.truncated or (key, value) != (self.key, self.value)
        error = self.error[:MAX_ERROR_LENGTH]
        return replace(self, key=key, value=value, error=error, truncated=truncated)

    def to_bytes(self) -> bytes:
        data: bytes = msgpack.packb({"version": VERSION, **asdict(self)})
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
