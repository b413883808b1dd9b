"""The linear scorers: a support vector machine and naive Bayes. A weight row is a term's."""

import numpy as np

from latticetag.core.arrays import Floats, Ints, Longs
from latticetag.core.compiled import compiled, compiled_in_place
from latticetag.core.sparse import Rows

SVM_COST = 0.5
BAYES_SMOOTHING = 0.3


class Svm:
    """One-against-the-rest with squared hinge loss, by dual coordinate descent.

    This is the method of Hsieh et al. (ICML 2008) that LIBLINEAR uses, but every label is updated
    in the same pass over a row, and a few passes are enough.
    """

    def __init__(self, vectors: Rows, labels: Ints, importance: Floats, columns: int) -> None:
        self._problem = (*vectors, labels, np.float32(SVM_COST) * importance)
        shape = int(labels.max()) + 1
        self._duals = np.zeros((vectors.height, shape), np.float32)
        self.weights = np.zeros((columns, shape), np.float32)
        self.bias = np.zeros(shape, np.float32)

    def fit(self, rows: Longs, passes: int) -> None:
        shuffler = np.random.RandomState(0)  # unlike Generator, the same in every NumPy
        for _ in range(passes):
            order = shuffler.permutation(rows)
            _descend(*self._problem, order, self._duals, self.weights, self.bias)


def bayes_weights(
    vectors: Rows, labels: Ints, importance: Floats, columns: int, rows: Longs
) -> Floats:
    """Multinomial naive Bayes on tf-idf: each term's log probability, less its mean over labels."""
    mass = np.zeros((columns, labels.max() + 1), np.float32)
    _add_mass(*vectors, labels, importance, rows, mass)
    _to_log_ratios(mass)
    return mass


@compiled
def linear_scores(offsets: Longs, columns: Ints, values: Floats, weights: Floats) -> Floats:
    scores = np.zeros((len(offsets) - 1, weights.shape[1]), np.float32)
    for row in range(len(scores)):
        for at in range(offsets[row], offsets[row + 1]):
            column, value = np.uint32(columns[at]), values[at]
            for label in range(weights.shape[1]):
                scores[row, label] += value * weights[column, label]
    return scores


@compiled
def label_support(columns: Ints, values: Floats, weights: Floats, label: int) -> Floats:
    """Each term's part in one label's score."""
    support = np.empty(len(columns), np.float32)
    for at in range(len(columns)):
        support[at] = values[at] * weights[np.uint32(columns[at]), label]
    return support


@compiled
def _descend(
    offsets: Longs,
    columns: Ints,
    values: Floats,
    labels: Ints,
    costs: Floats,
    order: Longs,
    duals: Floats,
    weights: Floats,
    bias: Floats,
) -> None:
    margins = np.empty(len(bias), np.float32)
    for row in order:
        span = range(np.uint64(offsets[row]), np.uint64(offsets[row + 1]))
        for label in range(len(bias)):
            margins[label] = bias[label]
        for at in span:
            column, value = np.uint32(columns[at]), values[at]
            for label in range(len(bias)):
                margins[label] += value * weights[column, label]
        for label in range(len(bias)):
            sign = 1.0 if label == labels[row] else -1.0
            ridge = 0.5 / (costs[row] if sign > 0 else SVM_COST)
            gradient = sign * margins[label] - 1.0 + ridge * duals[row, label]
            dual = max(duals[row, label] - gradient / (1.1 + ridge), 0.0)  # rows have length 1
            step = np.float32(sign * (dual - duals[row, label]))
            if step != 0:
                duals[row, label] = dual
                bias[label] += 0.1 * step  # a weaker feature than the row, so that passes settle
                for at in span:
                    weights[np.uint32(columns[at]), label] += step * values[at]
                weights[0, label] = 0


@compiled_in_place
def _add_mass(
    offsets: Longs,
    columns: Ints,
    values: Floats,
    labels: Ints,
    importance: Floats,
    rows: Longs,
    mass: Floats,
) -> None:
    for row in rows:
        for at in range(offsets[row], offsets[row + 1]):
            mass[columns[at], labels[row]] += importance[row] * values[at]


def _to_log_ratios(mass: Floats) -> None:
    ones = np.ones(mass.shape[1], np.float32)
    mass[0] = 0
    seen = (mass @ ones > 0).astype(np.float32)
    mass += BAYES_SMOOTHING
    mass /= np.maximum(seen @ mass, 1e-9)
    np.log(mass, out=mass)
    mass -= (mass @ ones / len(ones))[:, None]
    mass *= seen[:, None]
