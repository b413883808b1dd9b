"""Weighing several scorers against each other, so that the result is a true probability."""

import numpy as np

from latticetag.core.arrays import Doubles, Ints

PRIOR_STRENGTH = 8.0  # in rows: how much evidence it takes to double or erase a weight
NEWTON_STEPS = 8
FACTOR_RANGE = (0.25, 1.4)
"""The floor lets later lessons be heard. The ceiling stops a few easy examples from making the
model sure of speech that is like none of them."""


def fit_mixture(scores: Doubles, labels: Ints, importance: Doubles, prior: Doubles) -> Doubles:
    """The weights w under which softmax(scores @ w) predicts the labels best, kept near `prior`.

    `scores` has the shape (rows, labels, scorers).
    """
    scores = scores * prior
    truth = importance @ scores[np.arange(len(labels)), labels]
    factors = np.ones(len(prior))
    for _ in range(NEWTON_STEPS):
        chances = softmax(scores @ factors)
        expected = np.einsum("rl,rls->rs", chances, scores)
        spread = (scores - expected[:, None]) * np.sqrt(chances * importance[:, None])[..., None]
        spread = spread.reshape(-1, len(prior))
        gradient = importance @ expected - truth + PRIOR_STRENGTH * (factors - 1)
        curvature = spread.T @ spread + PRIOR_STRENGTH * np.eye(len(prior))
        step = np.linalg.solve(curvature, gradient)
        factors = factors - step / max(1.0, 2 * np.abs(step).max())
    return np.clip(factors, *FACTOR_RANGE) * prior


def softmax(scores: Doubles) -> Doubles:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]
