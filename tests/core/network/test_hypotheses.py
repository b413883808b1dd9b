import math
import random
from functools import cache

import pytest

from latticetag.core.network.hypotheses import (
    Hypothesis,
    best_hypotheses,
    centre_hypothesis,
    edit_distance,
)
from tests.core.lattices import all_paths, random_lattice, words_of


@pytest.mark.parametrize("seed", range(40))
def test_the_n_best_are_those_found_by_enumeration(seed):
    lattice, best = random_lattice(seed), {}
    for path in all_paths(lattice):
        words = words_of(lattice, path)
        best[words] = max(best.get(words, -math.inf), lattice.score[path].sum())
    expected = sorted(best, key=best.get, reverse=True)[:5]
    found = best_hypotheses(lattice, 5)
    assert [words for words, _ in found] == expected
    assert [score for _, score in found] == pytest.approx([best[w] for w in expected], abs=1e-4)


def test_the_centre_has_the_least_expected_error():
    chances = {"x y z": 0.4, "a b c": 0.25, "a b d": 0.2, "a e c": 0.15}
    hypotheses = [Hypothesis(tuple(text.split()), math.log(p)) for text, p in chances.items()]
    assert centre_hypothesis(hypotheses).words == ("a", "b", "c")


@cache
def slow_distance(left, right):
    if not (left and right):
        return len(left) + len(right)
    swap = slow_distance(left[1:], right[1:]) + (left[0] != right[0])
    return min(swap, slow_distance(left[1:], right) + 1, slow_distance(left, right[1:]) + 1)


def test_edit_distance_equals_the_recursive_definition():
    draw = random.Random(0)
    for _ in range(500):
        left, right = ("".join(draw.choices("abc", k=draw.randint(0, 9))) for _ in range(2))
        assert edit_distance(left, right) == slow_distance(left, right)
