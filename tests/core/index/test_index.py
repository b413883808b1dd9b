import random
from itertools import combinations

import numpy as np
import pytest

from latticetag.core.index import Index, tuning
from latticetag.core.index.minhash import MinHash
from latticetag.core.index.stable import (
    Stable,
    collision_probability,
    half_keys_needed,
    project,
    rho,
    tables_needed,
    width_from_data,
)
from latticetag.core.sparse import Rows

FAMILIES = [MinHash(), Stable(2, 2.0, 6, 28, True), Stable(1, 8.0, 4, 20, False)]


def unit(weights):
    values = np.array(list(weights.values()), np.float32)
    return np.array(list(weights), np.int32), values / np.linalg.norm(values)


def random_vector(draw, terms=12, vocabulary=600):
    return unit({2 * t + 1: draw.uniform(0.3, 1) for t in draw.sample(range(vocabulary), terms)})


def cosine(left, right):
    weights = dict(zip(*left, strict=True))
    return sum(weights.get(term, 0) * value for term, value in zip(*right, strict=True))


def index_of(vectors, family=FAMILIES[0]):
    index = Index(family)
    index.insert(dict.fromkeys(vectors, 1), Rows.stack(list(vectors.values())))
    return index


def found(index, query, wanted=5):
    neighbours = index.search(Rows.one(*query), wanted)
    pairs = zip(neighbours.rows, neighbours.similarities.tolist(), strict=True)
    return [(index.owners[row], similarity) for row, similarity in pairs]


@pytest.fixture(scope="module")
def vectors():
    draw = random.Random(0)
    return {str(number): random_vector(draw) for number in range(1000)}


def test_hashing_nearly_always_finds_what_exhaustive_search_does(vectors):
    index, draw, hits = index_of(vectors), random.Random(1), 0
    for _ in range(60):
        query = random_vector(draw)
        best = max(vectors, key=lambda name, query=query: cosine(query, vectors[name]))
        assert index.owners[index.scan(Rows.one(*query), 1).rows[0]] == best
        neighbours = found(index, query)
        assert [s for _, s in neighbours] == pytest.approx(
            sorted((cosine(query, vectors[name]) for name, _ in neighbours), reverse=True), 1e-5
        )
        hits += neighbours[0][0] == best
    assert hits >= 57


@pytest.mark.parametrize("family", FAMILIES)
def test_answers_depend_only_on_what_the_index_holds(family):
    draw, index, held = random.Random(2), Index(family), {}
    for _ in range(2500):
        name = str(draw.randrange(450))
        if name in held and draw.random() < 0.3:
            index.remove(name)
            del held[name]
        else:
            held[name] = random_vector(draw)
            index.insert({name: 1}, Rows.one(*held[name]))
    assert len(index) == len(held) > 256
    assert len(index.owners) < 1200
    rebuilt = index_of(dict(sorted(held.items())), family)
    for query in [random_vector(draw) for _ in range(30)]:
        assert found(index, query) == found(rebuilt, query) != []


def test_empty_buckets_fall_back_to_exact_search(vectors):
    related = unit({5001: 0.2, 5003: 0.98})
    index = index_of(vectors | {"related": related}, Stable(2, 0.05, 16, 3, False))
    neighbours = index.search(Rows.one(*unit({5001: 1.0})), 3)
    assert neighbours.fell_back
    assert [index.owners[row] for row in neighbours.rows] == ["related"]
    assert found(index, unit({7001: 1.0})) == []


def test_two_matching_half_keys_are_a_collision_in_one_of_the_pair_tables(vectors):
    family, rows = FAMILIES[1], Rows.stack(list(vectors.values()))
    keys, buckets = family.keys(rows), family.buckets()
    buckets.add(keys, np.arange(len(keys), dtype=np.int32))
    for query in keys[:10]:
        pairs = sorted(combinations(range(len(query)), 2), key=lambda pair: pair[1])
        tables = [
            np.flatnonzero((keys[:, pair] == query[list(pair)]).all(axis=1)) for pair in pairs
        ]
        colliding = set(np.concatenate(tables).tolist())
        assert len(tables) == family.tables
        assert set(buckets.first_matching(query, 2, len(keys)).tolist()) == colliding
        assert set(buckets.most_matching(query, len(keys)).tolist()) >= colliding
        first = family.candidates(buckets, query).tolist()
        assert len(first) == min(2 * family.tables, len(colliding))
        assert set(first) >= set(tables[0].tolist()[: len(first)])


def test_min_hashes_agree_as_often_as_squared_weight_is_shared():
    draw, agreements = random.Random(3), []
    for _ in range(100):
        terms = [2 * term + 1 for term in draw.sample(range(10**6), 15)]
        pair = Rows.stack([unit(dict.fromkeys(part, 1.0)) for part in (terms[:10], terms[5:])])
        agreements.append(np.equal(*MinHash().keys(pair)).mean())
    assert np.mean(agreements) == pytest.approx(5 / 15, abs=0.02)


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("width", [1.0, 4.0])
def test_stable_hashes_collide_as_the_formula_says(p, width):
    pair = [unit({1: 1.0, 200_003: 1.0}), unit({1: 1.0, 400_005: 1.0})]
    distance = np.linalg.norm([0.5**0.5] * 2, p)
    keys = Stable(p, width, 1, 8000, False).keys(Rows.stack(pair))
    assert np.equal(*keys).mean() == pytest.approx(
        collision_probability(p, width, distance), abs=0.02
    )


def test_the_papers_parameters():
    assert collision_probability(2, 4, 1) == pytest.approx(0.8005, abs=1e-4)
    assert rho(2, 4, 2) == pytest.approx(np.log(0.8005) / np.log(0.6095), abs=1e-3)
    tables = tables_needed(0.8, 10, 0.1)
    assert (1 - 0.8**10) ** tables <= 0.1 < (1 - 0.8**10) ** (tables - 1)
    assert [half_keys_needed(count) for count in (1, 3, 4, 276, 277)] == [2, 3, 4, 24, 25]


def test_the_width_is_the_range_of_the_projections_in_equal_parts(vectors):
    sample = Rows.stack(list(vectors.values())[:50])
    assert width_from_data(2, sample, 16) == pytest.approx(
        2 * abs(project(2, sample, 64)).max() / 16
    )


def test_the_key_length_with_the_least_measured_time_is_chosen(vectors):
    families = [Stable(2, 2.0, key_length, 5, False) for key_length in (2, 4, 6)]
    readings = iter([0, 9, 10, 12, 20, 25])
    chosen = tuning.quickest(families, Rows.stack(list(vectors.values())), lambda: next(readings))
    assert chosen.key_length == 4
