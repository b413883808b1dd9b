import math
from collections import Counter

import pytest

from latticetag.core import Network
from latticetag.core.network.greedy import greedy_network
from latticetag.core.network.three_stage import (
    drop_insertions,
    phonetic_similarity,
    three_stage_network,
)
from tests.core.lattices import enumerated_posteriors, lattice_of, random_lattice, sausage

either = pytest.mark.parametrize("cluster", [greedy_network, three_stage_network])
log = math.log


@either
def test_a_sausage_comes_back_as_it_was(cluster):
    slots = [{"a": 0.7, "b": 0.3}, {"c": 1.0}, {"": 0.6, "d": 0.4}, {"c": 0.55, "a": 0.45}]
    network = cluster(sausage(slots))
    assert network.slots() == [pytest.approx(slot, abs=1e-5) for slot in slots]
    assert network.consensus() == ["a", "c", "c"]
    assert network.starts.tolist() == pytest.approx([0, 0.3, 0.6, 0.9])


@pytest.mark.parametrize("seed", range(60))
def test_the_network_is_sound_and_keeps_each_words_expected_count(seed):
    lattice = random_lattice(seed)
    expected, found = Counter(), Counter()
    for word, posterior in zip(lattice.word, enumerated_posteriors(lattice), strict=True):
        expected[lattice.words[word]] += posterior
    for slot in greedy_network(lattice).check().slots():
        assert sum(slot.values()) == pytest.approx(1, abs=0.004)
        found.update(slot)
    for word in "abcd":
        assert found[word] == pytest.approx(expected[word], rel=0.025, abs=0.01)
    assert all(sum(slot.values()) < 1.001 for slot in three_stage_network(lattice).slots())


@either
def test_the_consensus_can_beat_the_best_path(cluster):
    arcs = [(0, 1, "x", log(0.4)), (1, 4, "y", 0), (0, 2, "a", log(0.3)), (2, 4, "b", 0)]
    arcs += [(0, 3, "a", log(0.3)), (3, 4, "c", 0)]
    assert cluster(lattice_of(arcs, [0, 0.3, 0.28, 0.33, 0.6])).consensus() == ["a", "y"]


@either
@pytest.mark.parametrize("seconds", [0.3, 0.0])
def test_a_repeated_word_stays_repeated_with_or_without_times(cluster, seconds):
    assert cluster(sausage([{"ye2": 1.0}] * 40, seconds)).consensus() == ["ye2"] * 40


@either
def test_words_that_overlap_by_a_frame_are_not_chained(cluster):
    arcs = [(0, 1, "a", log(0.5)), (0, 2, "a", log(0.5)), (1, 3, "b", 0), (2, 4, "b", 0)]
    arcs += [(3, 5, "c", 0), (4, 5, "c", 0)]
    assert cluster(lattice_of(arcs, [0, 0.3, 0.31, 0.6, 0.61, 0.9])).consensus() == list("abc")


def test_an_insertion_does_not_keep_its_neighbour_out_of_the_slot():
    """The paper's figure 1: on one path a short ji2 comes before ji4."""
    arcs = [(0, 2, "ji2", log(0.8)), (0, 1, "ji2", log(0.2)), (1, 2, "ji4", 0)]
    (slot,) = three_stage_network(lattice_of(arcs, [0, 0.05, 0.3])).slots()
    assert list(slot) == ["ji2", "ji4"]


def test_a_word_between_two_slots_joins_the_one_that_it_sounds_like():
    def slots_with(word):
        arcs = [(0, 1, "shang4", log(0.8)), (1, 4, "hui4", 0)]
        arcs += [(0, 2, "", log(0.2)), (2, 3, word, 0), (3, 4, "", 0)]
        lattice = lattice_of(arcs, [0, 0.4, 0.25, 0.55, 0.8])
        return [word in slot for slot in three_stage_network(lattice).slots()]

    assert phonetic_similarity("ji2", "ji4") > phonetic_similarity("ji2", "shang4")
    assert (slots_with("shang1"), slots_with("hui2")) == ([True, False], [False, True])


@pytest.mark.parametrize("share", [0.0, 0.3, 1.0])
def test_lambda_mixes_the_acoustic_and_language_posteriors(share):
    acoustic, language = (0.9, 0.1), (0.2, 0.8)
    arcs = [(0, 1, word, log(a * b)) for word, a, b in zip("xy", acoustic, language, strict=True)]
    lattice = lattice_of(arcs, [0, 0.3], acoustic=list(map(log, acoustic)))
    x, y = (a**share * b ** (1 - share) for a, b in zip(acoustic, language, strict=True))
    assert three_stage_network(lattice, share).slots()[0]["x"] == pytest.approx(x / (x + y), 1e-4)


def test_a_lattice_with_one_score_keeps_its_posteriors_under_lambda():
    (slot,) = three_stage_network(sausage([{"a": 0.7, "b": 0.3}]), 0.5).slots()
    assert slot == pytest.approx({"a": 0.7, "b": 0.3}, 1e-4)


def test_only_a_lone_short_improbable_word_is_an_insertion():
    faint = {"": 0.96, "a": 0.04}
    slots = [faint, faint, {"": 0.94, "a": 0.06}, {"": 0.94, "a": 0.04, "b": 0.02}]
    network = Network.from_slots(slots, [(0, 0.09), (1, 1.11), (2, 2.05), (3, 3.05)])
    assert drop_insertions(network).starts.tolist() == [1, 2, 3]
