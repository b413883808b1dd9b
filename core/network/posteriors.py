"""Arc posteriors by the forward-backward algorithm."""

import numpy as np

from latticetag.core.arrays import Doubles, Floats, Ints, frozen
from latticetag.core.compiled import compiled
from latticetag.core.errors import InputError
from latticetag.core.speech import Lattice


def arc_posteriors(lattice: Lattice, score: Floats | None = None) -> Doubles:
    """Each arc's share of all paths' probability, under its own scores or those given."""
    score = lattice.score if score is None else frozen(score)
    posterior, connected = _forward_backward(
        lattice.source, score, *arrange(lattice), lattice.start_node, lattice.end_node
    )
    if not connected:
        ends = f"node {lattice.start_node} to node {lattice.end_node}"
        raise InputError(f"lattice: no path leads from {ends}")
    return posterior


def arrange(lattice: Lattice) -> tuple[Ints, Ints, Ints]:
    """The nodes in an order that every arc follows, and the arcs grouped by target.

    The arcs into node `n` are `arriving[first[n]:first[n + 1]]`.
    """
    nodes = len(lattice.times)
    order, first, arriving = _arrange(lattice.source, lattice.target, nodes)
    if len(order) < nodes:
        raise InputError("lattice: source, target: the arcs form a cycle")
    return order, first, arriving


@compiled
def _arrange(source: Ints, target: Ints, nodes: int) -> tuple[Ints, Ints, Ints]:
    first = np.zeros(nodes + 2, np.int32)
    leaving = np.zeros(nodes, np.int32)
    for arc in range(len(source)):
        first[target[arc] + 2] += 1
        leaving[np.uint32(source[arc])] += 1
    for node in range(nodes):
        first[node + 2] += first[node + 1]
    arriving = np.zeros(len(source), np.int32)
    for arc in range(len(source)):
        arriving[first[target[arc] + 1]] = arc
        first[target[arc] + 1] += 1

    # Kahn's algorithm, filling the order from its end. Nodes on a cycle are never placed.
    order = np.zeros(nodes, np.int32)
    placed = expanded = nodes
    for node in range(nodes):
        if leaving[node] == 0:
            placed -= 1
            order[placed] = node
    while expanded > placed:
        expanded -= 1
        for at in range(first[order[expanded]], first[order[expanded] + 1]):
            before = np.uint32(source[np.uint32(arriving[at])])
            leaving[before] -= 1
            order[placed - 1] = before  # kept only if it is free: a branch here is unpredictable
            placed -= leaving[before] == 0
    return order[placed:], first, arriving


@compiled
def _forward_backward(
    source: Ints,
    score: Floats,
    order: Ints,
    first: Ints,
    arriving: Ints,
    start: int,
    end: int,
) -> tuple[Doubles, bool]:
    """The forward pass keeps each arc's share of its target, so the backward one needs no logs."""
    forward, total = np.zeros(len(order), np.float64), np.zeros(len(order), np.float64)
    share = np.zeros(len(source), np.float64)
    for node in order:
        arcs, best = arriving[first[node] : first[node + 1]], -np.inf
        for arc in arcs:
            best = max(best, forward[np.uint32(source[arc])] + score[arc])
        if node == start or best == -np.inf:
            forward[node], total[node] = 0.0 if node == start else -np.inf, 1.0
            continue
        for arc in arcs:
            share[arc] = np.exp(np.float32(forward[np.uint32(source[arc])] + score[arc] - best))
            total[node] += share[arc]
        forward[node] = best + np.log(np.float32(total[node]))

    visits = np.zeros(len(order), np.float64)
    visits[end] = 1.0
    for node in order[::-1]:
        scale = visits[node] / total[node]
        for arc in arriving[first[node] : first[node + 1]]:
            share[arc] *= scale
            visits[np.uint32(source[arc])] += share[arc]
    return share, forward[end] > -np.inf
