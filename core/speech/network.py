"""A confusion network, held as columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from latticetag.core.arrays import Floats, Ints, Longs
from latticetag.core.errors import InputError
from latticetag.core.speech import limits


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """A row of slots, each with the words that compete for one place, likeliest first.

    The word "" says that nothing was spoken there. A slot may sum to less than 1: a lone word
    with confidence 0.3 is still the recogniser's answer.

    Build one from outside data with `from_slots`, or call `check`.
    """

    words: Sequence[str]
    """The spellings that `word` points into."""
    offsets: Ints
    """Slot `s` holds the entries from `offsets[s]` up to `offsets[s + 1]`, at least one."""
    word: Ints
    posterior: Floats
    starts: Floats
    """Each slot's seconds from the segment's start; all zero if the recogniser gave none."""
    ends: Floats

    @classmethod
    def from_slots(
        cls,
        slots: Iterable[Mapping[str, float]],
        spans: Iterable[tuple[float, float]] | None = None,
    ) -> "Network":
        """From one map of word to posterior per slot, and optionally each slot's start and end."""
        ranked = [sorted(slot.items(), key=lambda e: -e[1]) or [("", 1.0)] for slot in slots]
        entries = [entry for slot in ranked for entry in slot]
        number = {word: n for n, word in enumerate(dict.fromkeys(word for word, _ in entries))}
        times = np.array([(0, 0)] * len(ranked) if spans is None else list(spans), np.float32)
        starts, ends = times.reshape(-1, 2).T.copy()
        return cls(
            words=list(number),
            offsets=np.cumsum([0, *map(len, ranked)], dtype=np.int32),
            word=np.array([number[word] for word, _ in entries], np.int32),
            posterior=np.array([posterior for _, posterior in entries], np.float32),
            starts=starts,
            ends=ends,
        ).check()

    def check(self) -> "Network":
        """Refuse a network that breaks the rules above, and return a sound one."""
        limits.check_size("entries", self.posterior, limits.MAX_ARCS)
        limits.check_size("words", self.words, limits.MAX_WORDS)
        entries, slots = len(self.posterior), len(self.starts)
        limits.check_indices("offsets", self.offsets, slots + 1, entries + 1)
        if self.offsets[0] or self.offsets[-1] != entries or (np.diff(self.offsets) < 1).any():
            raise InputError(f"offsets: must rise from 0 to the number of entries, {entries}")
        limits.check_indices("word", self.word, entries, len(self.words))
        limits.check_finite("posterior", self.posterior, entries)
        limits.check_finite("starts", self.starts, slots)
        limits.check_finite("ends", self.ends, slots)
        if entries and not 0 <= self.posterior.min() <= self.posterior.max() <= 1.01:
            raise InputError("posterior: expected probabilities from 0 to 1")
        rises = np.diff(self.posterior) > 0
        rises[self.offsets[1:-1] - 1] = False
        if rises.any():
            raise InputError(f"posterior[{rises.argmax() + 1}]: a slot's likeliest word goes first")
        return self

    def slots(self) -> list[dict[str, float]]:
        """Each slot as a map of word to posterior."""
        spellings = [self.words[number] for number in self.word.tolist()]
        entries = list(zip(spellings, self.posterior.tolist(), strict=True))
        return [dict(entries[first:last]) for first, last in pairwise(self.offsets.tolist())]

    def between(self, first: int, last: int) -> "Network":
        """The slots from `first` up to `last`."""
        return self._part(slice(first, last), np.arange(self.offsets[first], self.offsets[last]))

    def pruned(self, least: float) -> "Network":
        """Without the entries below that posterior, except each slot's first."""
        kept = self.posterior >= least
        kept[self.offsets[:-1]] = True
        return self._part(slice(0, len(self.starts)), np.flatnonzero(kept))

    def _part(self, slots: slice, entries: Longs) -> "Network":
        used, word = np.unique(self.word[entries], return_inverse=True)
        offsets = np.searchsorted(entries, self.offsets[slots.start : slots.stop + 1])
        return Network(
            words=[self.words[number] for number in used.tolist()],
            offsets=offsets.astype(np.int32),
            word=word.astype(np.int32),
            posterior=self.posterior[entries],
            starts=self.starts[slots],
            ends=self.ends[slots],
        )

    def consensus(self) -> list[str]:
        """The likeliest word of each slot in which something was spoken."""
        leaders = self.word[self.offsets[:-1]].tolist()
        return [word for number in leaders if (word := self.words[number])]
