"""A hidden Markov model of what a channel is about.

The hidden state is a subject (a label, or none of them) and a stage. Stages come in chains, one
for each pace at which a channel may change subject, and a story ends when it leaves the last stage
of its chain. A chain of several stages says that stories have a usual length, where a single one
would make the shortest the likeliest. The belief over paces is how a channel learns its own rhythm,
so that quick headlines are not smoothed as long features are.
"""

from functools import lru_cache

import numpy as np

from latticetag.core.arrays import Doubles
from latticetag.core.compiled import compiled, compiled_in_place

PACES = ((1, 1.3, 0.05), (1, 2.5, 0.1), (2, 4.0, 0.2), (4, 9.0, 0.4), (3, 30.0, 0.25))
"""Each pace's stages, its mean story length in segments, and its chance on a new channel."""
PACE_CHANGE = 0.03  # per story
NONE_SHARE = 0.1  # of stories are about none of the labels


def stage_chains() -> tuple[Doubles, Doubles, Doubles]:
    """Where a channel opens, and the moves between stages as a story goes on or ends."""
    firsts = np.cumsum([0, *(stages for stages, _, _ in PACES)])
    size = firsts[-1]
    opening, going_on, ending = np.zeros(size), np.zeros((size, size)), np.zeros((size, size))
    opening[firsts[:-1]] = [chance for _, _, chance in PACES]
    for first, (stages, length, _) in zip(firsts, PACES, strict=False):
        advance, last = stages / length, first + stages - 1
        for stage in range(first, last + 1):
            going_on[stage, stage] = 1 - advance
            going_on[stage, min(stage + 1, last)] += advance * (stage < last)
        ending[last] = advance * PACE_CHANGE * opening
        ending[last, first] += advance * (1 - PACE_CHANGE)
    return opening, going_on, ending


_OPENING, _GOING_ON, _ENDING = stage_chains()
STAGES = len(_OPENING)


def opening_belief(labels: int) -> Doubles:
    """Over (stage, subject), for a channel's next segment. The last subject is "none"."""
    return np.outer(_OPENING, _subject_prior(labels + 1))


def after_break(belief: Doubles) -> Doubles:
    """A new story begins for certain, at the pace that the channel has shown."""
    firsts = np.flatnonzero(_OPENING)
    stages = np.zeros(STAGES)
    stages[firsts] = np.add.reduceat(belief.sum(axis=1), firsts)
    return np.outer(0.9 * stages / stages.sum() + 0.1 * _OPENING, _subject_prior(belief.shape[1]))


def infer(belief: Doubles, likelihoods: Doubles) -> tuple[Doubles, Doubles]:
    """Each segment's subject given them all, and the belief for the segment after the first.

    `likelihoods` has a row per segment and a column per subject.
    """
    return _infer(belief, likelihoods, _GOING_ON, _ENDING, _subject_prior(belief.shape[1]))


@lru_cache
def _subject_prior(subjects: int) -> Doubles:
    return np.array([(1 - NONE_SHARE) / (subjects - 1)] * (subjects - 1) + [NONE_SHARE])


@compiled
def _infer(
    belief: Doubles, likelihoods: Doubles, going_on: Doubles, ending: Doubles, prior: Doubles
) -> tuple[Doubles, Doubles]:
    steps, subjects = likelihoods.shape
    expected = np.zeros((steps + 1, STAGES, subjects), np.float64)  # before hearing each segment
    for stage in range(STAGES):
        for subject in range(subjects):
            expected[0, stage, subject] = belief[stage, subject]
    for step in range(steps):
        _move(expected[step], likelihoods[step], going_on, ending, prior, expected[step + 1], True)

    future = np.zeros((steps, STAGES, subjects), np.float64)  # the chance of what came after
    marginals = np.zeros((steps, subjects), np.float64)
    for step in range(steps - 1, -1, -1):
        if step < steps - 1:
            _move(
                future[step + 1],
                likelihoods[step + 1],
                going_on,
                ending,
                prior,
                future[step],
                False,
            )
        total = 0.0
        for stage in range(STAGES):
            for subject in range(subjects):
                future[step, stage, subject] += step == steps - 1
                joint = expected[step, stage, subject] * future[step, stage, subject]
                marginals[step, subject] += joint * likelihoods[step, subject]
                total += joint * likelihoods[step, subject]
        for subject in range(subjects):
            marginals[step, subject] /= total
    return marginals, expected[1].copy()


@compiled_in_place
def _move(
    known: Doubles,
    likelihood: Doubles,
    going_on: Doubles,
    ending: Doubles,
    prior: Doubles,
    result: Doubles,
    forwards: bool,
) -> None:
    """Weigh by one segment, then take one step in time. A new story has a new subject."""
    subjects, total = len(prior), 0.0
    for stage in range(STAGES):
        pooled = 0.0
        for subject in range(subjects):
            share = 1 / (1 - prior[subject]) if forwards else prior[subject]
            pooled += known[stage, subject] * likelihood[subject] * share
        for other in range(STAGES):
            edge = (stage, other) if forwards else (other, stage)
            if going_on[edge] or ending[edge]:
                for subject in range(subjects):
                    own = known[stage, subject] * likelihood[subject]
                    if forwards:
                        changed = prior[subject] * (pooled - own / (1 - prior[subject]))
                    else:
                        changed = (pooled - own * prior[subject]) / (1 - prior[subject])
                    chance = going_on[edge] * own + ending[edge] * max(changed, 0.0)
                    result[other, subject] += chance
                    total += chance
    for stage in range(STAGES):
        for subject in range(subjects):
            result[stage, subject] = result[stage, subject] / total + 1e-12
