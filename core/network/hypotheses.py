"""Single transcripts drawn from a lattice: the N best, and the centre of those."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

from latticetag.core.network.posteriors import arc_posteriors, arrange
from latticetag.core.speech import Lattice

MOST_STEPS = 100_000  # after which the hypotheses found so far must do


class Hypothesis(NamedTuple):
    words: tuple[str, ...]
    score: float
    """The log weight of its best path."""


def best_hypotheses(lattice: Lattice, count: int) -> list[Hypothesis]:
    """The best distinct word strings, by A* from the end with the best way there as its guide."""
    arc_posteriors(lattice)  # refuses a lattice that has no path
    order, first, arriving = (column.tolist() for column in arrange(lattice))
    words = [lattice.words[number] for number in lattice.word.tolist()]
    arcs = list(zip(lattice.source.tolist(), lattice.score.tolist(), words, strict=True))
    into = [[arcs[arc] for arc in arriving[first[n] : first[n + 1]]] for n in range(len(order))]
    best = [-math.inf] * len(order)
    for node in order:
        ways = (best[source] + score for source, score, _ in into[node])
        best[node] = 0.0 if node == lattice.start_node else max(ways, default=-math.inf)

    # An ending is the number of a (word, shorter ending) pair; 0 is the empty one.
    endings: dict[tuple[str, int], int] = {}
    queue = [(-best[lattice.end_node], 0, lattice.end_node, 0.0, 0)]
    seen: set[tuple[int, int]] = set()
    found: list[tuple[int, float]] = []
    while queue and len(found) < count and (len(seen) < MOST_STEPS or not found):
        _, depth, node, behind, ending = heapq.heappop(queue)
        if (node, ending) in seen:
            continue
        seen.add((node, ending))
        if node == lattice.start_node:
            found.append((ending, behind))
        for source, score, word in into[node]:
            if best[source] > -math.inf:
                longer = endings.setdefault((word, ending), len(endings) + 1) if word else ending
                promise = round(best[source] + score + behind, 6)  # so that ties go deepest first
                heapq.heappush(queue, (-promise, depth - 1, source, behind + score, longer))
    links = list(endings)
    return [Hypothesis(_spelt(ending, links), score) for ending, score in found]


def centre_hypothesis(hypotheses: Sequence[Hypothesis]) -> Hypothesis:
    """The one with the least expected edit distance to all: equation 11 of the topic paper."""
    top = max(score for _, score in hypotheses)

    def risk(candidate: Hypothesis) -> float:
        return sum(
            math.exp(score - top) * edit_distance(candidate.words, words)
            for words, score in hypotheses
        )

    return min(hypotheses, key=risk)


def edit_distance(left: Sequence[str], right: Sequence[str]) -> int:
    """Levenshtein's, by Myers' method, in which one integer holds a whole column of the table."""
    places: dict[str, int] = {}
    for place, symbol in enumerate(left):
        places[symbol] = places.get(symbol, 0) | 1 << place
    column = (1 << len(left)) - 1
    rising, falling = column, 0
    for symbol in right:
        matching = places.get(symbol, 0) | falling
        level = (((matching & rising) + rising) ^ rising) | matching
        gained = (falling | ~(level | rising)) << 1 | 1
        lost = (rising & level) << 1
        rising, falling = (lost | ~(level | gained)) & column, gained & level & column
    return len(right) + rising.bit_count() - falling.bit_count()


def _spelt(ending: int, links: list[tuple[str, int]]) -> tuple[str, ...]:
    words = []
    while ending:
        word, ending = links[ending - 1]
        words.append(word)
    return tuple(words)
