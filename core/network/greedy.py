"""The default confusion network: greedy clustering in time, likeliest arcs first.

One routine runs twice. It first joins the arcs of one word at one place into an entry, then
joins entries into slots. No cluster may hold more than probability 1, which is what keeps
consecutive words of one path apart without following the lattice's partial order.
"""

import numpy as np

from latticetag.core.arrays import Bytes, Doubles, Floats, Ints, frozen
from latticetag.core.compiled import compiled
from latticetag.core.errors import LimitError
from latticetag.core.network.posteriors import arc_posteriors, arrange
from latticetag.core.speech import Lattice, Network

LEAST_ARC = 1e-4
LEAST_ENTRY = 1e-3
MOST_MASS = 1.02  # rounded scores push a slot's sum a little over 1
LEAST_DURATION = 0.02
NEIGHBOURS = 3  # clusters tried on each side
MAX_ENTRIES = 50_000


def greedy_network(lattice: Lattice) -> Network:
    posterior = arc_posteriors(lattice)
    words = [*lattice.words, ""]
    spoken = np.frombuffer(bytes(map(bool, words)), np.uint8)
    timed = lattice.times[lattice.end_node] != lattice.times[lattice.start_node]
    times = lattice.times if timed else word_positions(lattice)
    arcs = frozen(lattice.source), frozen(lattice.target), frozen(lattice.word)
    fits, used, offsets, word, mass, starts, ends = _network(
        *arcs, frozen(times), spoken, posterior
    )
    if not fits:
        raise LimitError(f"lattice: its network is over the limit of {MAX_ENTRIES:,} entries")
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


@compiled
def _likeliest_first(mass: Doubles, least: float) -> Ints:
    """The items of at least that mass, by a counting sort on 256 levels of its square root."""
    level = np.zeros(len(mass), np.int32)
    first = np.zeros(259, np.int32)
    for item in range(len(mass)):
        level[item] = 255 - int(255 * np.sqrt(min(mass[item], 1.0))) if mass[item] >= least else 256
        first[level[item] + 2] += 1
    for step in range(257):
        first[step + 2] += first[step + 1]
    order = np.zeros(len(mass), np.int32)
    for item in range(len(mass)):
        order[first[level[item] + 1]] = item
        first[level[item] + 1] += 1
    return order[: first[256]]


@compiled
def _cluster(
    order: Ints, begin: Doubles, end: Doubles, mass: Doubles
) -> tuple[Ints, Ints, Doubles]:
    """Put each item with the leader that it overlaps most and that has room, or make it one.

    Returns each item's leader, the leaders in time order, and each leader's total mass.
    """
    leader_of = np.zeros(len(mass), np.int32)
    total = np.zeros(len(mass), np.float64)
    leaders = np.zeros(len(order), np.int32)
    middles = np.zeros(len(order), np.float64)
    count = 0
    for item in order:
        middle = begin[item] + end[item]
        place, span = 0, count
        while span > 0:
            half = span // 2
            place += (span - half) * (middles[place + half] <= middle)
            span = half
        chosen, best = item, 0.0
        for at in range(max(place - NEIGHBOURS, 0), min(place + NEIGHBOURS, count)):
            other = leaders[at]
            shared = min(end[item], end[other]) - max(begin[item], begin[other])
            overlap = shared / (max(end[item], end[other]) - min(begin[item], begin[other]))
            if overlap > max(best, 0.2) and total[other] + mass[item] <= MOST_MASS:
                chosen, best = other, overlap
        if chosen == item:
            for at in range(count, place, -1):
                leaders[at], middles[at] = leaders[at - 1], middles[at - 1]
            leaders[place], middles[place] = item, middle
            count += 1
            if count > MAX_ENTRIES:
                break
        leader_of[item] = chosen
        total[chosen] += mass[item]
    return leader_of, leaders[:count], total


@compiled
def _network(
    source: Ints, target: Ints, word: Ints, times: Floats, spoken: Bytes, posterior: Doubles
) -> tuple[bool, Ints, Ints, Ints, Floats, Floats, Floats]:
    arcs = len(source)
    begin, end = np.zeros(arcs, np.float64), np.zeros(arcs, np.float64)
    apart_begin, apart_end = np.zeros(arcs, np.float64), np.zeros(arcs, np.float64)
    stride = 1.0
    for time in times:
        stride = max(stride, 4.0 * abs(time))
    for arc in range(arcs):
        posterior[arc] *= spoken[word[arc]]
        begin[arc] = times[source[arc]]
        end[arc] = max(times[target[arc]], begin[arc] + LEAST_DURATION)
        # With a stretch of the time axis to itself, a word can join no other.
        apart_begin[arc] = begin[arc] + stride * word[arc]
        apart_end[arc] = end[arc] + stride * word[arc]
    likely = _likeliest_first(posterior, LEAST_ARC)
    _, entries, mass = _cluster(likely, apart_begin, apart_end, posterior)
    fits = len(entries) <= MAX_ENTRIES
    entries = _likeliest_first(mass, LEAST_ENTRY if fits else np.inf)
    leader_of, slots, total = _cluster(entries, begin, end, mass)
    used, offsets, words, masses = _fill(entries, leader_of, slots, total, mass, word, len(spoken))
    starts, ends = np.zeros(len(slots), np.float32), np.zeros(len(slots), np.float32)
    for slot in range(len(slots)):
        starts[slot], ends[slot] = begin[slots[slot]], end[slots[slot]]
    return fits, used, offsets, words, masses, starts, ends


@compiled
def _fill(
    entries: Ints,
    leader_of: Ints,
    slots: Ints,
    total: Doubles,
    mass: Doubles,
    word: Ints,
    vocabulary: int,
) -> tuple[Ints, Ints, Ints, Floats]:
    """Lay the slots out as columns. What a slot lacks goes to silence, the last of the words."""
    following = np.zeros(len(mass), np.int32)  # chains a slot's entries, each number plus 1
    for position in range(len(entries) - 1, -1, -1):
        entry = entries[position]
        if leader_of[entry] != entry:
            following[entry] = following[leader_of[entry]]
            following[leader_of[entry]] = entry + 1
    offsets = np.zeros(len(slots) + 1, np.int32)
    words = np.zeros(len(entries) + len(slots), np.int32)
    masses = np.zeros(len(words), np.float32)
    size = 0
    for slot in range(len(slots)):
        entry, scale = slots[slot], 1.0 / max(total[slots[slot]], 1.0)
        while entry >= 0:
            size = _insert(words, masses, offsets[slot], size, word[entry], mass[entry] * scale)
            entry = following[entry] - 1
        silence = 1.0 - total[slots[slot]]
        if silence >= LEAST_ENTRY:
            size = _insert(words, masses, offsets[slot], size, np.int32(vocabulary - 1), silence)
        offsets[slot + 1] = size

    used, renumbered, count = np.zeros(size, np.int32), np.zeros(vocabulary, np.int32), 0
    for at in range(size):
        if renumbered[words[at]] == 0:
            used[count] = words[at]
            count += 1
            renumbered[words[at]] = count
        words[at] = renumbered[words[at]] - 1
    return used[:count], offsets, words[:size], masses[:size]


@compiled
def _insert(words: Ints, masses: Floats, first: int, size: int, word: np.int32, mass: float) -> int:
    """Add to the slot that starts at `first`, keeping words unique and masses falling."""
    at = first
    while at < size and words[at] != word:
        at += 1
    size = max(size, at + 1)
    mass += masses[at]
    while at > first and masses[at - 1] < mass:
        words[at], masses[at] = words[at - 1], masses[at - 1]
        at -= 1
    words[at], masses[at] = word, mass
    return size
