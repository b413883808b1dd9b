"""The topic paper's confusion network (its section II), and its filter for insertions (III.A).

The paper lets any two classes that overlap in time merge, so that an inserted syllable cannot keep
its neighbour out of a slot. Taken literally that chains a whole utterance into one slot, since
spans only grow and real words overlap by a frame. Here classes must overlap by a good part of the
shorter, and may not hold much more than probability 1. Pairs are ranked once, before any merge.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from latticetag.core.network.greedy import LEAST_ARC, LEAST_DURATION, LEAST_ENTRY, word_positions
from latticetag.core.network.hypotheses import edit_distance
from latticetag.core.network.posteriors import arc_posteriors
from latticetag.core.speech import Lattice, Network

LEAST_OVERLAP = 0.3
MOST_MASS = 1.25  # leaves room for an insertion, whose path is counted twice
MOST_RIVALS = 200
INSERTION_LOG_POSTERIOR = -3.0
INSERTION_SECONDS = 0.1

Masses = tuple[float, float, float]
"""A word's posterior under the whole score, the acoustic part and the language part."""


@dataclass(eq=False)
class _Class:
    start: float
    end: float
    words: dict[str, Masses]
    mass: float
    merged_into: "_Class | None" = None

    def root(self) -> "_Class":
        root = self
        while root.merged_into:
            root = root.merged_into
        return root

    def overlap(self, other: "_Class") -> float:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return shared / min(self.end - self.start, other.end - other.start)

    def absorb(self, other: "_Class") -> None:
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.mass += other.mass
        for word, (whole, acoustic, language) in other.words.items():
            own = self.words.get(word, (0.0, 0.0, 0.0))
            self.words[word] = (own[0] + whole, own[1] + acoustic, own[2] + language)
        other.merged_into = self


def three_stage_network(lattice: Lattice, acoustic_share: float | None = None) -> Network:
    """With `acoustic_share`, a word's posterior is equation 1's mix of its two separate ones.

    A lattice that has only one score keeps its posteriors.
    """
    by_word: dict[str, list[_Class]] = {}
    for identical in _identical_arcs(lattice, acoustic_share is not None):
        by_word.setdefault(next(iter(identical.words)), []).append(identical)
    same_word = [each for same in by_word.values() for each in _merge(same, _Class.overlap)]
    classes = _merge([each for each in same_word if each.mass >= LEAST_ENTRY], _sounds_alike)
    classes.sort(key=lambda each: each.start + each.end)
    spans = [(each.start, each.end) for each in classes] if lattice.times.any() else None
    return Network.from_slots((_slot(each, acoustic_share or 0.0) for each in classes), spans)


def drop_insertions(network: Network) -> Network:
    """Without the slots that hold one short, improbable word."""
    kept = []
    spans = zip(network.starts.tolist(), network.ends.tolist(), strict=True)
    for slot, (start, end) in zip(network.slots(), spans, strict=True):
        spoken = [posterior for word, posterior in slot.items() if word]
        faint = len(spoken) == 1 and spoken[0] < math.exp(INSERTION_LOG_POSTERIOR)
        if not (faint and end - start < INSERTION_SECONDS):
            kept.append((slot, (start, end)))
    return Network.from_slots((slot for slot, _ in kept), (span for _, span in kept))


@lru_cache(1 << 16)
def phonetic_similarity(left: str, right: str) -> float:
    """From 0 to 1, by edit distance. Pinyin spells sounds; elsewhere letters stand in for them."""
    return 1 - edit_distance(left, right) / (len(left) + len(right))


def _identical_arcs(lattice: Lattice, apart: bool) -> list[_Class]:
    """Stage 1: a class for each word, start and end."""
    whole = acoustic = language = arc_posteriors(lattice)
    if apart and lattice.acoustic is not None:
        rest = lattice.score - lattice.acoustic
        if lattice.acoustic.any() and rest.any():
            acoustic, language = (arc_posteriors(lattice, s) for s in (lattice.acoustic, rest))
    times = lattice.times if lattice.times.any() else word_positions(lattice)
    columns = (
        lattice.word,
        times[lattice.source],
        times[lattice.target],
        whole,
        acoustic,
        language,
    )
    likely = np.flatnonzero(whole >= LEAST_ARC)
    classes: dict[tuple[str, float, float], _Class] = {}
    for number, start, end, *masses in zip(*(c[likely].tolist() for c in columns), strict=True):
        if word := lattice.words[number]:
            arc = _Class(start, max(end, start + LEAST_DURATION), {word: tuple(masses)}, masses[0])
            if (known := classes.setdefault((word, start, end), arc)) is not arc:
                known.absorb(arc)
    return list(classes.values())


def _merge(classes: list[_Class], likeness: Callable[[_Class, _Class], float]) -> list[_Class]:
    """Stages 2 and 3: merge unordered classes, the most alike and most probable first."""
    pairs = sorted(_unordered(classes), key=lambda p: -likeness(*p) * p[0].mass * p[1].mass)
    for left, right in pairs:
        left, right = left.root(), right.root()
        fits = left is not right and left.mass + right.mass <= MOST_MASS
        if fits and left.overlap(right) >= LEAST_OVERLAP:
            larger, smaller = (left, right) if left.mass >= right.mass else (right, left)
            larger.absorb(smaller)
    return [each for each in classes if each.merged_into is None]


def _unordered(classes: list[_Class]) -> Iterator[tuple[_Class, _Class]]:
    classes = sorted(classes, key=lambda each: each.start)
    for place, left in enumerate(classes, 1):
        for right in classes[place : place + MOST_RIVALS]:
            if right.start >= left.end:
                break
            if left.overlap(right) >= LEAST_OVERLAP:
                yield left, right


def _sounds_alike(left: _Class, right: _Class) -> float:
    return phonetic_similarity(*left.words, *right.words) * left.overlap(right)


def _slot(members: _Class, acoustic_share: float) -> dict[str, float]:
    """Mixing shares the slot's spoken mass out anew, and leaves its silence as it was."""
    mixed = {
        word: acoustic**acoustic_share * language ** (1 - acoustic_share) + 1e-30
        for word, (_, acoustic, language) in members.words.items()
    }
    scale = min(members.mass, 1.0) / sum(mixed.values())
    slot = {word: share * scale for word, share in mixed.items()}
    return slot | ({"": 1 - members.mass} if 1 - members.mass >= LEAST_ENTRY else {})
