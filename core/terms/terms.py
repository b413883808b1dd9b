"""What the terms stage takes and gives."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from latticetag.core.arrays import Floats, Ints
from latticetag.core.speech import Network

CORE = 1
"""The bit that marks a core term: a word, or a toneless syllable or pair. Only these are indexed.

The others (pieces of words, tones) refine the linear scorer.
"""
PASSAGE_WORDS = 40


class Heard(NamedTuple):
    """What was said: a network, a path of words (text, or the recogniser's 1-best), or both."""

    network: Network | None
    path: list[str] | None

    def passages(self) -> Iterator["Heard"]:
        """The whole, and then a long one again in pieces about as long as live segments are."""
        yield self
        length = len(self.network.starts) if self.network else len(self.path or ())
        pieces = round(length / PASSAGE_WORDS)
        if pieces > 1:
            for first, last in pairwise(length * cut // pieces for cut in range(pieces + 1)):
                if self.network:
                    yield Heard(self.network.between(first, last), None)
                elif self.path:
                    yield Heard(None, self.path[first:last])


class Terms(NamedTuple):
    """The distinct terms of one segment or passage."""

    ids: Ints
    counts: Floats
    """How often each is expected to have been said."""
    origins: Ints
    """The word in `spellings` that gave each term most."""
    spellings: Sequence[str]


class TermCounter(Protocol):
    def count(self, heard: Heard) -> Terms: ...
