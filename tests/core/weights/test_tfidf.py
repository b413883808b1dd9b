import numpy as np
import pytest

from latticetag.core.sparse import Rows
from latticetag.core.weights.frequencies import DocumentFrequencies
from latticetag.core.weights.tfidf import INDEXED_TERMS, TfIdf
from latticetag.core.weights.traffic import common_on_air, read_traffic


def rows_of(*documents):
    return Rows.stack(
        [(np.array(list(d), np.int32), np.array(list(d.values()), np.float32)) for d in documents]
    )


def test_weights_follow_equation_2_whether_documents_come_together_or_singly():
    documents = [{1: 2.0, 3: 0.5}, {1: 1.0, 5: 1.0}, {1: 1.0, 3: 1.0}]
    together, singly = DocumentFrequencies(), DocumentFrequencies()
    together.add(rows_of(*documents))
    for document in documents:
        singly.add(rows_of(document))
    counts, holding = np.array([0.9, 0.2, 1.5]), np.array([3, 1.5, 1])
    expected = counts / counts.sum() * np.log(4 / holding + 0.01)
    for frequencies in (together, singly):
        vectors = TfIdf.fit(frequencies, damped=False).weigh(rows_of({1: 0.9, 3: 0.2, 7: 1.5}))
        assert vectors.full.values == pytest.approx(expected / np.linalg.norm(expected), 1e-5)
        assert vectors.full.terms.tolist() == [1, 2, 0]


def test_the_index_gets_the_heaviest_core_terms():
    counts = rows_of({term: 1 + term / 50 for term in range(600)})
    frequencies = DocumentFrequencies()
    frequencies.add(counts)
    core = TfIdf.fit(frequencies, damped=False).weigh(counts).core
    assert INDEXED_TERMS <= len(core.terms) < INDEXED_TERMS + 8
    assert core.terms.tolist() == list(range(601 - 2 * len(core.terms), 600, 2))
    assert np.linalg.norm(core.values) == pytest.approx(1)


def test_traffic_makes_common_only_what_several_subjects_share():
    habit, subjects = 1, {"election": 3, "football": 5}
    segments = [[habit, 3, 101 + 2 * n] for n in range(900)] + [
        [habit, 5, 9001 + 2 * n] for n in range(30)
    ]
    traffic = read_traffic(np.array(terms, np.int32).tobytes() for terms in segments * 2)
    assert traffic.height == len(segments)
    shares = common_on_air(
        traffic, lambda row: next(s for s in subjects if subjects[s] in row.terms)
    )
    assert {term: shares[term] for term in np.flatnonzero(shares)} == {habit: 1.0}
