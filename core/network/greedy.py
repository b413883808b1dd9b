"""The default confusion network: greedy clustering in time, likeliest arcs first.

The arcs of one word at one place are first joined into an entry, then entries into slots. Neither
may hold more than probability 1, which is what keeps consecutive words of one path apart without
following the lattice's partial order.
"""

import numpy as np

from latticetag.core.arrays import Doubles, Floats, Ints, frozen
from latticetag.core.compiled import compiled, compiled_in_place
from latticetag.core.errors import LimitError
from latticetag.core.network.posteriors import arc_posteriors, arrange
from latticetag.core.speech import Lattice, Network

LEAST_ARC = 2e-4
LEAST_ENTRY = 3e-3
MOST_MASS = 1.02  # rounded scores push a slot's sum a little over 1
LEAST_DURATION = 0.02
LEAST_OVERLAP = 0.2  # of the time that either of two spans covers
NEARBY_SLOTS = 3  # tried on each side of an entry
RECENT_ENTRIES = 32  # of the same word, tried for an arc
MAX_ENTRIES = 50_000

# An entry is a row of numbers. Its span and peak are those of its likeliest arc.
_WORD, _MASS, _BEGIN, _END, _PEAK = range(5)


def greedy_network(lattice: Lattice) -> Network:
    posterior = arc_posteriors(lattice)
    words = [*lattice.words, ""]
    timed = lattice.times[lattice.end_node] != lattice.times[lattice.start_node]
    times = lattice.times if timed else frozen(word_positions(lattice))
    arcs = lattice.source, lattice.target, lattice.word, posterior
    entries = _entries(*arcs, times, bytes(map(bool, words)))
    if len(entries) > MAX_ENTRIES:
        raise LimitError(f"lattice: its network is over the limit of {MAX_ENTRIES:,} entries")
    used, offsets, word, mass, starts, ends = _slots(entries, len(words))
    if not timed:
        starts = ends = np.zeros_like(starts)
    return Network([words[number] for number in used.tolist()], offsets, word, mass, starts, ends)


def word_positions(lattice: Lattice) -> Floats:
    """A stand-in for missing times: the most words on any path to each node."""
    order, first, arriving = (column.tolist() for column in arrange(lattice))
    source = lattice.source.tolist()
    steps = [bool(lattice.words[number]) for number in lattice.word.tolist()]
    depth = [0] * len(order)
    for node in order:
        arcs = arriving[first[node] : first[node + 1]]
        depth[node] = max((depth[source[arc]] + steps[arc] for arc in arcs), default=0)
    return np.array(depth, np.float32)


@compiled_in_place
def _overlap(begin: float, end: float, other_begin: float, other_end: float) -> float:
    shared = min(end, other_end) - max(begin, other_begin)
    return shared / (max(end, other_end) - min(begin, other_begin))


@compiled
def _entries(
    source: Ints, target: Ints, word: Ints, posterior: Doubles, times: Floats, spoken: bytes
) -> Doubles:
    likely, count = np.empty(len(word) + 1, np.int32), 0
    for arc in range(len(word)):  # sifted without a branch, which could not be predicted
        likely[count] = arc
        count += posterior[arc] * spoken[np.uint32(word[arc])] >= LEAST_ARC

    entries = np.empty((count + 1, 5), np.float64)  # row 0 ends every chain
    latest, earlier = np.zeros(len(spoken), np.int32), np.zeros(count + 1, np.int32)
    size = 1
    for arc in likely[:count]:
        mass, begin = posterior[arc], np.float64(times[source[arc]])
        end = max(np.float64(times[target[arc]]), begin + LEAST_DURATION)
        entry, chosen, best = latest[word[arc]], size, LEAST_OVERLAP
        for _ in range(RECENT_ENTRIES):
            if entry == 0:
                break
            overlap = _overlap(begin, end, entries[entry, _BEGIN], entries[entry, _END])
            if overlap > best and entries[entry, _MASS] + mass <= MOST_MASS:
                chosen, best = entry, overlap
            entry = earlier[entry]
        if chosen == size:
            entries[size, _WORD], entries[size, _MASS], entries[size, _PEAK] = word[arc], 0, 0
            earlier[size], latest[word[arc]] = latest[word[arc]], size
            size += 1
        entries[chosen, _MASS] += mass
        if mass > entries[chosen, _PEAK]:
            entries[chosen, _BEGIN], entries[chosen, _END] = begin, end
            entries[chosen, _PEAK] = mass
    return entries[1:size]


@compiled
def _likeliest_first(entries: Doubles) -> Ints:
    """All but the faint, by a counting sort on 128 levels of the square root of their mass."""
    level, first = np.zeros(len(entries), np.int32), np.zeros(131, np.int32)
    for entry in range(len(entries)):
        mass = min(entries[entry, _MASS], 1.0)
        level[entry] = 127 - int(127 * np.sqrt(mass)) if mass >= LEAST_ENTRY else 128
        first[level[entry] + 2] += 1
    for step in range(129):
        first[step + 2] += first[step + 1]
    order = np.zeros(len(entries), np.int32)
    for entry in range(len(entries)):
        order[first[level[entry] + 1]] = entry
        first[level[entry] + 1] += 1
    return order[: first[128]]


@compiled
def _cluster(entries: Doubles) -> tuple[Ints, Ints, Doubles]:
    """Put each entry in the slot whose leader it overlaps most and which has room, or lead one.

    Returns the leaders in time order, the entry that follows each in its slot (-1 for none), and
    each leader's total mass.
    """
    leaders, middles = np.zeros(len(entries), np.int32), np.zeros(len(entries), np.float64)
    following, last = np.zeros(len(entries), np.int32), np.zeros(len(entries), np.int32)
    total, count = np.zeros(len(entries), np.float64), 0
    for entry in _likeliest_first(entries):
        mass, begin, end = entries[entry, _MASS], entries[entry, _BEGIN], entries[entry, _END]
        place, span = 0, count
        while span > 0:
            half = span >> 1
            place += (span - half) * (middles[place + half] <= begin + end)
            span = half
        chosen, best = entry, LEAST_OVERLAP
        for at in range(max(place - NEARBY_SLOTS, 0), min(place + NEARBY_SLOTS, count)):
            other = leaders[at]
            overlap = _overlap(begin, end, entries[other, _BEGIN], entries[other, _END])
            overlap *= total[other] + mass <= MOST_MASS
            chosen, best = other if overlap > best else chosen, max(overlap, best)
        if chosen == entry:
            for at in range(count, place, -1):
                leaders[at], middles[at] = leaders[at - 1], middles[at - 1]
            leaders[place], middles[place] = entry, begin + end
            count += 1
        else:
            following[last[chosen]] = entry
        following[entry], last[chosen] = -1, entry
        total[chosen] += mass
    return leaders[:count], following, total


@compiled
def _slots(entries: Doubles, vocabulary: int) -> tuple[Ints, Ints, Ints, Floats, Floats, Floats]:
    """Lay the slots out as columns. What a slot lacks goes to silence, the last of the words."""
    leaders, following, total = _cluster(entries)
    offsets = np.zeros(len(leaders) + 1, np.int32)
    starts, ends = np.zeros(len(leaders), np.float32), np.zeros(len(leaders), np.float32)
    words = np.zeros(len(entries) + len(leaders), np.int32)
    masses = np.zeros(len(words), np.float32)
    for slot in range(len(leaders)):
        entry, first, spoken = leaders[slot], offsets[slot], total[leaders[slot]]
        starts[slot], ends[slot] = entries[entry, _BEGIN], entries[entry, _END]
        size = first + 0
        while entry >= 0:
            mass = entries[entry, _MASS] / max(spoken, 1.0)
            size = _insert(words, masses, first, size, int(entries[entry, _WORD]), mass)
            entry = following[entry]
        if 1.0 - spoken >= LEAST_ENTRY:
            size = _insert(words, masses, first, size, vocabulary - 1, 1.0 - spoken)
        offsets[slot + 1] = size

    size = offsets[-1]
    used, renumbered, count = np.zeros(size, np.int32), np.zeros(vocabulary, np.int32), 0
    for at in range(size):
        if renumbered[words[at]] == 0:
            used[count] = words[at]
            count += 1
            renumbered[words[at]] = count
        words[at] = renumbered[words[at]] - 1
    return used[:count], offsets, words[:size], masses[:size], starts, ends


@compiled_in_place
def _insert(words: Ints, masses: Floats, first: int, size: int, word: int, mass: float) -> int:
    """Add to the slot that starts at `first`, keeping words unique and masses falling."""
    at = first + 0
    while at < size and words[at] != word:
        at += 1
    size = max(size, at + 1)
    mass += masses[at]
    while at > first and masses[at - 1] < mass:
        words[at], masses[at] = words[at - 1], masses[at - 1]
        at -= 1
    words[at], masses[at] = word, mass
    return size
