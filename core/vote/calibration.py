"""Weighing several scorers against each other, so that the result is a true probability."""

import numpy as np

from latticetag.core.arrays import Doubles, Ints

PRIOR_STRENGTH = 8.0  # in rows: how much evidence it takes to double or erase a weight
NEWTON_STEPS = 8
LEAST_FACTOR = 0.1  # so that later lessons can always be heard


def fit_mixture(scores: Doubles, labels: Ints, prior: Doubles) -> Doubles:
    """The weights w under which softmax(scores @ w) predicts the labels best, kept near `prior`.

    `scores` has the shape (rows, labels, scorers).
    """
    scores = scores * prior
    truth = scores[np.arange(len(labels)), labels].sum(axis=0)
    factors = np.ones(len(prior))
    for _ in range(NEWTON_STEPS):
        chances = softmax(scores @ factors)
        expected = np.einsum("rl,rls->rs", chances, scores)
        spread = (scores - expected[:, None]) * np.sqrt(chances)[..., None]
        spread = spread.reshape(-1, len(prior))
        gradient = expected.sum(axis=0) - truth + PRIOR_STRENGTH * (factors - 1)
        curvature = spread.T @ spread + PRIOR_STRENGTH * np.eye(len(prior))
        step = np.linalg.solve(curvature, gradient)
        factors = factors - step / max(1.0, 2 * np.abs(step).max())
    # A few easy examples must not make the model sure of speech that is like none of them.
    return np.clip(factors, LEAST_FACTOR, 1.3 + len(labels) / 400) * prior


def softmax(scores: Doubles) -> Doubles:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]
