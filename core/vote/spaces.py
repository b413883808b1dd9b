"""Decisions in a space of few dimensions: the topic paper's SVD and NMF, and the KD-tree.

They answer from the snapshot alone. The index still finds corrections and evidence.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from latticetag.core.arrays import Floats, Ints
from latticetag.core.extras import needs_extra
from latticetag.core.sparse import Rows
from latticetag.core.vote.ballot import Voter
from latticetag.core.vote.decider import TrainingSet
from latticetag.core.vote.linear import linear_scores
from latticetag.core.vote.nearest import majority
from latticetag.core.weights.tfidf import Vectors

SHARPNESS = 5.0  # turns scores into log odds that keep their order but are not calibrated
NMF_ITERATIONS = 30


class _FromSnapshot:
    neighbours = 10
    least_strength = 0.0

    def votes(self, voters: list[Voter], importance: Mapping[str, float]) -> dict[str, float]:
        return {}

    newcomer_votes = votes

    def support(self, vector: Rows, label: int) -> None:
        return None


@dataclass(frozen=True)
class LabelSpaces(_FromSnapshot):
    """The label towards whose centre the segment's image reaches furthest.

    The paper takes the least distance to the centre and names no metric. Under Euclid's the wrong
    label nearly always wins, since a foreign segment's image is small, and so near every centre.
    """

    basis: Floats
    """A row per term. Either one space for all labels, or each label's side by side."""
    centres: Floats
    """A row per label, of length 1."""

    @classmethod
    def by_svd(cls, training: TrainingSet, rank: int) -> "LabelSpaces":
        """Equations 5 and 6: a segment's image is q'U/S, with U and S those of one label."""
        matrix = _matrix(training)
        bases, centres = [], []
        for label in range(len(training.names)):
            rows = matrix[training.labels == label]
            terms, strengths = _singular_vectors(rows, rank)
            bases.append(terms / strengths * rows.shape[0] ** 0.5)  # alike for any label size
            centres.append(np.asarray(rows.mean(axis=0)).ravel() @ bases[-1])
        return cls(np.hstack(bases, dtype=np.float32), _unit(np.array(centres)))

    @classmethod
    def by_nmf(cls, training: TrainingSet, rank: int) -> "LabelSpaces":
        """Equations 7 to 9: X = BH under the Kullback-Leibler divergence, and the image is B'q."""
        matrix = _matrix(training)
        from sklearn.decomposition import NMF

        rank = min(rank, *matrix.shape)
        options = {"solver": "mu", "init": "nndsvda", "max_iter": NMF_ITERATIONS, "tol": 0}
        with warnings.catch_warnings(action="ignore"):  # that the iterations ran out
            fitted = NMF(rank, beta_loss="kullback-leibler", random_state=0, **options).fit(matrix)
        basis = np.ascontiguousarray(_unit(fitted.components_).T)
        images = _unit(matrix @ basis)
        centres = [images[training.labels == n].mean(axis=0) for n in range(len(training.names))]
        return cls(basis, _unit(np.array(centres)))

    def scores(self, vectors: Vectors) -> list[float]:
        images = linear_scores(*vectors.full, self.basis).reshape(-1, self.centres.shape[1])
        reach = (images * self.centres).sum(axis=1)
        reach /= np.abs(reach).max() + 1e-12
        scores: list[float] = (SHARPNESS * (reach - reach.mean())).tolist()
        return scores


@dataclass(frozen=True)
class KdTree(_FromSnapshot):
    """A KD-tree needs dense points, so it holds the rows' leading singular components."""

    basis: Floats
    points: Floats
    labels: Ints
    voters: int

    @classmethod
    def fit(cls, training: TrainingSet, rank: int, voters: int) -> "KdTree":
        matrix = _matrix(training)
        basis = np.ascontiguousarray(_singular_vectors(matrix, rank)[0], np.float32)
        return cls(basis, _unit(matrix @ basis), training.labels, min(voters, matrix.shape[0]))

    def scores(self, vectors: Vectors) -> list[float]:
        point = _unit(linear_scores(*vectors.full, self.basis))
        rows = self._tree.query(point, self.voters, return_distance=False)[0]
        odds = majority(self.labels[rows].tolist())
        return [odds.get(label, 0.0) for label in range(self.labels.max() + 1)]

    @cached_property
    def _tree(self) -> Any:
        with needs_extra("papers", "the KD-tree"):
            from sklearn.neighbors import KDTree
        return KDTree(self.points)


def _matrix(training: TrainingSet) -> Any:
    with needs_extra("papers", "this preset"):
        import sklearn  # noqa: F401
        from scipy.sparse import csr_matrix
    offsets, columns, values = training.vectors.full
    shape = (len(training.labels), training.columns)
    return csr_matrix((values * (columns > 0), columns, offsets), shape, copy=True)


def _singular_vectors(matrix: Any, rank: int) -> tuple[Floats, Floats]:
    """U and S, with a column per dimension. Dimensions that the rows do not fill are zero."""
    from sklearn.utils.extmath import randomized_svd

    _, strengths, terms = randomized_svd(matrix, min(rank, *matrix.shape), random_state=0)
    missing = rank - len(strengths)
    terms = np.pad(terms.T * (strengths > 1e-4), ((0, 0), (0, missing)))
    return terms, np.pad(np.maximum(strengths, 1e-4), (0, missing), constant_values=1)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12), np.float32)
