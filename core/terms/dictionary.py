"""The papers' terms: whole words, found in a syllable network by a dictionary (topic paper, III).

A long word needs only its first two syllables to begin some word, where the paper asks that they
be a word themselves: that would lose most names. A recogniser of words has done the extraction
already, so each of its words is a term as it stands.
"""

import math
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticetag.core.errors import ModelError
from latticetag.core.sparse import TERM_SPACE
from latticetag.core.terms.spelling import HAN, pinyin_tokens, word_tokens
from latticetag.core.terms.terms import CORE, Heard, Terms

LONG_WORD_LOG_POSTERIOR = -0.000001
SLOT_DEPTH = 16

Slot = dict[str, float]


class Found(NamedTuple):
    """A word of the dictionary, and where in the network it may have been said."""

    syllables: tuple[str, ...]
    slot: int
    log_posterior: float


@dataclass(frozen=True)
class Dictionary:
    words: list[str]
    """As written, commonest first. Empty for a recogniser of words."""
    plain: bool
    """Count each word found as 1 (equation 2) and not as its posterior (equation 3)."""

    @classmethod
    def of(cls, entries: Iterable[str], plain: bool) -> "Dictionary":
        """Entries are Chinese or pinyin. What follows the word, such as a count, is ignored."""
        words = dict.fromkeys(map(_headword, entries))
        usable = [word for word in words if 2 <= len(_syllables(word)) <= 4]
        if not usable:
            raise ModelError("dictionary: no words of 2 to 4 syllables; give --dictionary or text")
        return cls(usable, plain)

    def count(self, heard: Heard) -> Terms:
        slots = heard.network.slots() if heard.network else [{w: 1.0} for w in heard.path or ()]
        counts: dict[str, float] = {}
        for word, posterior in self._words_in(slots):
            counts[word] = counts.get(word, 0.0) + (1.0 if self.plain else posterior)
        ids = [zlib.crc32(word.encode()) % TERM_SPACE | CORE for word in counts]
        distinct, origins = np.unique(np.array(ids, np.int32), return_index=True)
        values = np.array(list(counts.values()), np.float32)[origins]
        return Terms(distinct, values, origins.astype(np.int32), list(counts))

    def extract(self, slots: list[Slot]) -> Iterator[Found]:
        """Section III.B. Slots map syllables to posteriors, likeliest first."""
        leaders = [next(iter(slot)) for slot in slots]
        for first in range(len(slots) - 1):
            paths: list[tuple[str, ...]] = [(syllable,) for syllable in slots[first]]
            for slot in slots[first + 1 : first + 4]:
                longer = ((*path, syllable) for path in paths for syllable in slot)
                paths = [path for path in longer if path in self._beginnings]
                for path in filter(self._written.__contains__, paths):
                    if len(path) == 2:
                        joint = slots[first][path[0]] * slot[path[1]]
                        yield Found(path, first, math.log(joint))
                    elif any(map(str.__eq__, path, leaders[first : first + 4])):
                        yield Found(path, first, LONG_WORD_LOG_POSTERIOR)

    def _words_in(self, slots: list[Slot]) -> Iterator[tuple[str, float]]:
        if self.words:
            for found in compete(self.extract(_syllable_slots(slots))):
                yield self._written[found.syllables], math.exp(found.log_posterior)
        else:
            for slot in slots:
                for spelling, posterior in slot.items():
                    yield from ((token[1:], posterior) for token in word_tokens(spelling).split())

    @cached_property
    def _written(self) -> dict[tuple[str, ...], str]:
        return {_syllables(word): word for word in reversed(self.words)}

    @cached_property
    def _beginnings(self) -> set[tuple[str, ...]]:
        return {word[:length] for word in self._written for length in range(2, len(word) + 1)}


def compete(found: Iterable[Found]) -> list[Found]:
    """Section III.C: likeliest first, keep each word that agrees with the kept ones it meets."""
    claimed: dict[int, str] = {}
    kept = []
    for word in sorted(found, key=lambda word: -word.log_posterior):
        claims = dict(enumerate(word.syllables, word.slot))
        if all(claimed.get(slot, syllable) == syllable for slot, syllable in claims.items()):
            claimed |= claims
            kept.append(word)
    return kept


def _syllable_slots(slots: list[Slot]) -> list[Slot]:
    """Slots that are more likely spoken than silent. A written word fills one per syllable."""
    spoken: list[Slot] = []
    for slot in slots:
        sounds = [(_syllables(word), p) for word, p in list(slot.items())[:SLOT_DEPTH] if p > 0]
        if sounds and len(sounds[0][0]) > 1:
            spoken += [{syllable: sounds[0][1]} for syllable in sounds[0][0]]
        elif slot.get("", 0.0) <= 0.5 and (rivals := {s[0]: p for s, p in sounds if len(s) == 1}):
            spoken.append(rivals)
    return spoken


def _headword(entry: str) -> str:
    match = re.search(rf"{HAN.pattern}+|(?:[a-zü:]+[0-5] ?)+", entry.lower())
    return match[0].strip() if match else ""


def _syllables(word: str) -> tuple[str, ...]:
    return tuple(token[1:] for token in pinyin_tokens(word).split())
