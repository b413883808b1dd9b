import numpy as np
import pytest

from latticetag.core.stories import context


@pytest.mark.parametrize("seed", range(10))
def test_inference_equals_the_textbook_one_on_the_full_transition_matrix(seed):
    draw = np.random.default_rng(seed)
    labels, steps = draw.integers(1, 5), draw.integers(1, 5)
    likelihoods, belief = draw.uniform(0.01, 4, (steps, labels + 1)), context.opening_belief(labels)
    prior = belief.sum(axis=0)
    change = prior * (1 - np.eye(labels + 1)) / (1 - prior[:, None])
    _, going_on, ending = context.stage_chains()
    moves = np.kron(going_on, np.eye(labels + 1)) + np.kron(ending, change)
    assert moves.sum(axis=1) == pytest.approx(1)

    seen = np.tile(likelihoods, context.STAGES)
    forward, backward = [belief.ravel() * seen[0]], [np.ones(len(moves))]
    for step in range(1, steps):
        forward.append(forward[-1] @ moves * seen[step])
        backward.insert(0, moves @ (seen[-step] * backward[0]))
    joint = (np.array(forward) * backward).reshape(steps, context.STAGES, -1).sum(axis=1)

    marginals, following = context.infer(belief, likelihoods)
    assert marginals == pytest.approx(joint / joint.sum(axis=1, keepdims=True), abs=1e-8)
    assert following.ravel() == pytest.approx(forward[0] @ moves / forward[0].sum(), abs=1e-8)
