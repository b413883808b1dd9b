"""The default decision: a linear SVM, naive Bayes and the neighbours' vote, weighed together."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from latticetag.core.arrays import Doubles, Floats, Longs
from latticetag.core.sparse import Rows
from latticetag.core.vote.ballot import Voter, vote_shares
from latticetag.core.vote.calibration import fit_mixture
from latticetag.core.vote.decider import TrainingSet
from latticetag.core.vote.linear import Svm, bayes_weights, label_support, linear_scores
from latticetag.core.weights.tfidf import Vectors

NEIGHBOURS = 10
PRIOR_MIXTURE = np.array([2.0, 0.8, 2.5])  # SVM, Bayes, vote
FAINT = 0.3  # further neighbours only repeat, less well, what the scorers know
NEWCOMER_ODDS = 12.0  # for the whole vote, to a label that has no score
NEWCOMER_FAINT = 0.08
FOLDS = 8
HELD_OUT_ROWS = 1000
SVM_PASSES = 3
NULL_SHARE = 0.03  # of held-out passages fall under the least strength
LEAST_STRENGTH = 0.4
ENOUGH_STRENGTH = {"words": 2.0, "pinyin": 3.2}
"""Held-out text is cleaner and longer than live speech, so it may not set the bar above this."""


@dataclass(frozen=True)
class Fused:
    weights: Floats
    """The two linear scorers in one, a row per term, each row with mean 0."""
    bias: Floats
    vote_weight: float
    least_strength: float
    neighbours: int = NEIGHBOURS

    @classmethod
    def fit(cls, training: TrainingSet, units: str) -> "Fused":
        fitting = _Fitting(training)
        mixture, least_strength = fitting.calibrate()
        svm, bayes = fitting.scorers(np.arange(len(training.labels)))
        weights = np.float32(mixture[0]) * svm.weights + np.float32(mixture[1]) * bayes
        weights -= (weights @ np.full(len(svm.bias), 1 / len(svm.bias), np.float32))[:, None]
        bias = np.float32(mixture[0]) * (svm.bias - svm.bias.mean())
        return cls(weights, bias, float(mixture[2]), min(least_strength, ENOUGH_STRENGTH[units]))

    def scores(self, vectors: Vectors) -> list[float]:
        (scores,) = linear_scores(*vectors.full, self.weights).tolist()
        return list(map(operator.add, scores, self.bias.tolist()))

    def votes(self, voters: list[Voter], importance: Mapping[str, float]) -> dict[str, float]:
        shares = vote_shares(voters, importance, FAINT)
        return {label: self.vote_weight * share for label, share in shares.items()}

    def newcomer_votes(
        self, voters: list[Voter], importance: Mapping[str, float]
    ) -> dict[str, float]:
        shares = vote_shares(voters, importance, NEWCOMER_FAINT)
        return {label: NEWCOMER_ODDS * share for label, share in shares.items()}

    def support(self, vector: Rows, label: int) -> Floats:
        return label_support(vector.terms, vector.values, self.weights, label)


class _Fitting:
    def __init__(self, training: TrainingSet) -> None:
        self.training = training
        by_label = np.array([training.importance[name] for name in training.names], np.float32)
        importance = by_label[training.labels]
        self.problem = (training.vectors.full, training.labels, importance, training.columns)

    def scorers(self, rows: Longs) -> tuple[Svm, Floats]:
        svm = Svm(*self.problem)
        svm.fit(rows, SVM_PASSES)
        return svm, bayes_weights(*self.problem, rows)

    def calibrate(self) -> tuple[Doubles, float]:
        """The mixture and the least strength, from passages that the scorers were not fitted on."""
        folds = list(self._folds())
        if not folds:
            return PRIOR_MIXTURE, LEAST_STRENGTH
        rows = np.concatenate([held for _, held in folds])
        scores = np.concatenate([self._held_out_scores(*fold) for fold in folds])
        mixture = fit_mixture(scores, self.training.labels[rows], PRIOR_MIXTURE)
        odds = scores[..., :2] @ mixture[:2]
        strength = (odds.max(axis=1) - odds.mean(axis=1)) * self.training.vectors.lengths[rows]
        return mixture, max(float(np.quantile(strength, NULL_SHARE)), LEAST_STRENGTH)

    def _folds(self) -> Iterator[tuple[Longs, Longs]]:
        """Rows to fit on and rows to hold out, split by example, until enough were held out."""
        labels, examples = self.training.labels, self.training.examples
        wholes = np.flatnonzero(np.diff(examples, prepend=-1))
        shuffled = np.random.RandomState(0).permutation(len(wholes))
        by_label = shuffled[np.argsort(labels[wholes][shuffled], kind="stable")]
        fold_of = (np.argsort(by_label) % FOLDS)[examples]
        fold_of[np.bincount(labels[wholes])[labels] == 1] = -1  # a label's only example stays in
        like_live = np.ones(len(labels), bool)  # an article's pieces are, and the whole is not
        like_live[wholes] = np.bincount(examples) == 1
        wanted = HELD_OUT_ROWS
        for fold in range(FOLDS):
            out = fold_of == fold
            held = np.flatnonzero(out & like_live)
            if len(held) and wanted > 0:
                yield np.flatnonzero(~out), held[:: max(1, len(held) // HELD_OUT_ROWS)]
                wanted -= len(held)

    def _held_out_scores(self, rows: Longs, held: Longs) -> Doubles:
        svm, bayes = self.scorers(rows)
        training, vectors = self.training, self.training.vectors.full.take(held)
        voters = (training.voters(row, NEIGHBOURS) for row in held)
        ballots = (vote_shares(each, training.importance, FAINT) for each in voters)
        votes = [[shares.get(name, 0.0) for name in training.names] for shares in ballots]
        margins = linear_scores(*vectors, svm.weights) + svm.bias
        return np.stack((margins, linear_scores(*vectors, bayes), votes), axis=-1, dtype=np.float64)
