"""Small lattices, and the slow and obvious way to read them."""

import math
import random

import numpy as np

from latticetag.core import Lattice


def lattice_of(arcs, times, start=0, end=None, acoustic=None):
    """Arcs are (source, target, word, log weight)."""
    words = list(dict.fromkeys(word for _, _, word, _ in arcs))
    source, target, spelt, score = zip(*arcs, strict=True)
    return Lattice(
        words,
        np.array(source, np.int32),
        np.array(target, np.int32),
        np.array([words.index(word) for word in spelt], np.int32),
        np.array(score, np.float32),
        np.array(times, np.float32),
        start,
        len(times) - 1 if end is None else end,
        None if acoustic is None else np.array(acoustic, np.float32),
    )


def sausage(slots, seconds=0.3):
    """A lattice with one step for each map of word to probability."""
    arcs = [
        (place, place + 1, word, math.log(chance))
        for place, slot in enumerate(slots)
        for word, chance in slot.items()
    ]
    return lattice_of(arcs, [seconds * node for node in range(len(slots) + 1)])


def random_lattice(seed):
    """With shuffled nodes and arcs, silence, dead ends and a node that nothing leads to."""
    draw = random.Random(seed)
    size = draw.randint(2, 7)
    steps = [(node, node + 1) for node in range(size)]
    steps += [tuple(sorted(draw.sample(range(size + 1), 2))) for _ in range(draw.randint(0, 10))]
    steps += [(draw.randrange(size), size + 1), (size + 2, draw.randint(1, size))]
    number = draw.sample(range(size + 3), size + 3)
    arcs = [
        (number[a], number[b], draw.choice(["", *"abcd"]), draw.uniform(-6, 2)) for a, b in steps
    ]
    draw.shuffle(arcs)
    times = [0.3 * number.index(node) for node in range(size + 3)]
    return lattice_of(arcs, times, number[0], number[size])


def all_paths(lattice, node=None):
    """Each path as a list of arcs."""
    node = lattice.start_node if node is None else node
    if node == lattice.end_node:
        return [[]]
    leaving = np.flatnonzero(lattice.source == node)
    return [[arc, *rest] for arc in leaving for rest in all_paths(lattice, lattice.target[arc])]


def words_of(lattice, path):
    return tuple(filter(None, (lattice.words[lattice.word[arc]] for arc in path)))


def enumerated_posteriors(lattice):
    posteriors, total = np.zeros(len(lattice.word)), 0.0
    for path in all_paths(lattice):
        weight = math.exp(lattice.score[path].astype(float).sum())
        posteriors[path] += weight
        total += weight
    return posteriors / total
