"""The examples that a model was taught, kept as words and networks so that all can be derived."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgpack

from latticetag.core.speech import Example, Network
from latticetag.core.terms import Heard
from latticetag.core.terms.spelling import split_words
from latticetag.core.wire.content import content_fields, read_content


class Fact(NamedTuple):
    label: str
    taught_at: float
    content: str | bytes
    """Text, or a packed network."""
    onebest: str | None

    @classmethod
    def of(cls, example: Example) -> "Fact":
        content = example.content
        packed = content if isinstance(content, str) else msgpack.packb(content_fields(content))
        return cls.shared(str(example.label), float(example.taught_at), packed, example.onebest)

    @classmethod
    def shared(
        cls, label: str, taught_at: float, content: str | bytes, onebest: str | None
    ) -> "Fact":
        """Its label and usual time are objects that other facts hold too, and so stay in cache."""
        return cls(sys.intern(label), taught_at or 0.0, content, onebest)

    def example(self, example_id: str) -> Example:
        return Example(example_id, self.label, self._unpacked(), self.onebest, self.taught_at)

    def heard(self) -> Heard:
        return as_heard(self._unpacked(), self.onebest)

    def text(self) -> str:
        return as_text(self._unpacked(), self.onebest)

    def _unpacked(self) -> Network | str:
        if isinstance(self.content, str):
            return self.content
        network = read_content(msgpack.unpackb(self.content))
        assert isinstance(network, Network)
        return network


def as_heard(content: Network | str, onebest: str | None) -> Heard:
    if isinstance(content, str):
        return Heard(None, split_words(content))
    return Heard(content, split_words(onebest) if onebest else None)


def as_text(content: Network | str, onebest: str | None) -> str:
    return content if isinstance(content, str) else onebest or " ".join(content.consensus())


class Facts:
    """Facts by id, with a digest that depends on the set of them and not on their order."""

    def __init__(self, by_id: dict[str, Fact] | None = None, digest: int = 0) -> None:
        self.by_id = by_id or {}
        self.digest = digest
        self.label_counts = Counter(fact.label for fact in self.by_id.values())

    def __iter__(self) -> Iterator[tuple[str, Fact]]:
        return ((example_id, self.by_id[example_id]) for example_id in sorted(self.by_id))

    def put(self, example_id: str, fact: Fact) -> None:
        self.drop(example_id)
        self.by_id[example_id] = fact
        self.digest ^= _digest(example_id, fact)
        self.label_counts[fact.label] += 1

    def drop(self, example_id: str) -> Fact | None:
        fact = self.by_id.pop(example_id, None)
        if fact is not None:
            self.digest ^= _digest(example_id, fact)
            self.label_counts[fact.label] -= 1
            if not self.label_counts[fact.label]:
                del self.label_counts[fact.label]
        return fact


def _digest(example_id: str, fact: Fact) -> int:
    packed = msgpack.packb((example_id, *fact))
    return int.from_bytes(hashlib.blake2b(packed, digest_size=8).digest())
