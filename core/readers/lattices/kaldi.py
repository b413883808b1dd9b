"""Kaldi's arcs, read from text or binary, as a Segment."""

import numpy as np

from latticetag.core.arrays import Doubles, Ints
from latticetag.core.compiled import compiled
from latticetag.core.errors import InputError
from latticetag.core.readers.lattices import scales
from latticetag.core.readers.lattices.columns import assemble, node_numbers
from latticetag.core.readers.lattices.scanning import ACOUSTIC, FRAMES, GRAPH, SOURCE, TARGET
from latticetag.core.readers.options import ReadOptions
from latticetag.core.speech import Segment

FRAME_SHIFT = 0.01


@np.errstate(all="ignore")  # what overflows is refused by Lattice
def to_segment(
    key: str, arcs: Doubles, token: Ints, words: list[str], start: int, options: ReadOptions
) -> Segment:
    """A final state is an arc to -1, which becomes the one end node."""
    is_final = arcs[TARGET] < 0
    if not is_final.any():
        raise InputError("the lattice has no final state: it is empty or cut short")
    end = max(arcs[SOURCE].max(), arcs[TARGET].max()) + 1
    source, target = node_numbers(arcs[SOURCE]), node_numbers(np.where(is_final, end, arcs[TARGET]))
    frames, costs = _longest_paths(source, target, arcs[FRAMES], arcs[ACOUSTIC], int(end) + 1)
    acoustic = arcs[ACOUSTIC] * -scales.for_kaldi(costs[-1], frames[-1], options.acoustic_scale)
    times = frames * (options.frame_shift or FRAME_SHIFT)
    score = acoustic - arcs[GRAPH]
    lattice = assemble(words, (source, target, token), score, acoustic, times, (start, int(end)))
    return Segment(key, lattice, end=round(float(times[-1]), 3))


@compiled
def _longest_paths(
    source: Ints, target: Ints, length: Doubles, cost: Doubles, nodes: int
) -> tuple[Doubles, Doubles]:
    """The length of the longest path to each node, and its cost."""
    first_arc, next_arc = np.full(nodes, -1), np.empty(len(source), np.int64)
    waiting = np.zeros(nodes, np.int64)
    for arc in range(len(source)):
        next_arc[arc], first_arc[source[arc]] = first_arc[source[arc]], arc
        waiting[target[arc]] += 1
    longest, costs = np.zeros(nodes), np.zeros(nodes)
    ready = [node for node in range(nodes) if not waiting[node]]
    while ready:
        node = ready.pop()
        arc = first_arc[node]
        while arc >= 0:
            if longest[node] + length[arc] >= longest[target[arc]] and cost[arc] < np.inf:
                longest[target[arc]] = longest[node] + length[arc]
                costs[target[arc]] = costs[node] + cost[arc]
            waiting[target[arc]] -= 1
            if not waiting[target[arc]]:
                ready.append(target[arc])
            arc = next_arc[arc]
    return longest, costs
