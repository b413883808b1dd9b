import numpy as np
import pytest

from latticetag.core import InputError
from latticetag.core.network.posteriors import arc_posteriors
from tests.core.lattices import enumerated_posteriors, lattice_of, random_lattice, sausage


@pytest.mark.parametrize("seed", range(60))
def test_posteriors_equal_those_of_enumerated_paths(seed):
    lattice = random_lattice(seed)
    assert arc_posteriors(lattice) == pytest.approx(enumerated_posteriors(lattice), abs=1e-5)


def test_huge_scores_and_countless_paths_do_not_overflow():
    arcs = [(n, n + 1, word, -9000.0) for n in range(3000) for word in "ab"]
    assert np.allclose(arc_posteriors(lattice_of(arcs, range(3001))), 0.5, atol=1e-3)


def test_other_scores_can_be_given():
    lattice = sausage([{"a": 0.9, "b": 0.1}])
    assert arc_posteriors(lattice, np.zeros(2, np.float32)) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([(0, 1), (1, 0), (1, 2)], "cycle"),
        ([(0, 1), (1, 1), (1, 2)], "cycle"),
        ([(0, 1)], "no path"),
    ],
)
def test_a_broken_graph_is_refused(steps, message):
    with pytest.raises(InputError, match=message):
        arc_posteriors(lattice_of([(a, b, "w", 0.0) for a, b in steps], [0, 1, 2]))
