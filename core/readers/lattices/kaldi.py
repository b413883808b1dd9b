"""Kaldi's arcs, read from text or binary, as a Segment."""

from functools import partial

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
    longest_paths = partial(_longest_paths, source, target, arcs[ACOUSTIC], int(end) + 1)

    def beam(scale: float) -> float:
        """The most by which an arc loses to the best way into its target."""
        score = -scale * arcs[ACOUSTIC] - arcs[GRAPH]
        best, _ = longest_paths(score)
        return float(np.nan_to_num(best[target] - best[source] - score, posinf=0).max())

    frames, costs = longest_paths(arcs[FRAMES])
    scale = scales.for_kaldi(costs[-1], frames[-1], beam, options.acoustic_scale)
    acoustic = arcs[ACOUSTIC] * -scale
    times = frames * (options.frame_shift or FRAME_SHIFT)
    score = acoustic - arcs[GRAPH]
    lattice = assemble(words, (source, target, token), score, acoustic, times, (start, int(end)))
    return Segment(key, lattice, end=round(float(times[-1]), 3))


@compiled
def _longest_paths(
    source: Ints, target: Ints, cost: Doubles, nodes: int, length: Doubles
) -> tuple[Doubles, Doubles]:
    """The length of the longest path to each node, and its cost."""
    first_arc, next_arc = np.full(nodes, -1), np.empty(len(source), np.int64)
    waiting = np.zeros(nodes, np.int64)
    for arc in range(len(source)):
        next_arc[arc], first_arc[source[arc]] = first_arc[source[arc]], arc
        waiting[target[arc]] += 1
    longest, costs = np.zeros(nodes), np.zeros(nodes)
    is_reached = np.zeros(nodes, np.bool_)
    ready = [node for node in range(nodes) if not waiting[node]]
    while ready:
        node = ready.pop()
        arc = first_arc[node]
        while arc >= 0:
            to, through = target[arc], longest[node] + length[arc]
            if cost[arc] < np.inf and (through > longest[to] or not is_reached[to]):
                longest[to], costs[to], is_reached[to] = through, costs[node] + cost[arc], True
            waiting[to] -= 1
            if not waiting[to]:
                ready.append(to)
            arc = next_arc[arc]
    return longest, costs
