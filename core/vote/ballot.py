"""The neighbours' vote."""

from collections.abc import Iterable, Mapping

NEAR_DUPLICATE = 0.6  # a lattice and its own transcript are this near; other speech rarely 0.4
LEAST_LABEL_SIZE = 0.1  # of the mean; a smaller label is not lifted further

Voter = tuple[str, float, float]
"""A neighbour's label, its cosine with the segment, and when it was taught."""


def vote_shares(
    voters: Iterable[Voter], importance: Mapping[str, float], faint: float
) -> dict[str, float]:
    """Each label's share of the vote. A lone neighbour at the cosine `faint` gets half of it."""
    votes: dict[str, float] = {}
    for label, similarity, _ in voters:
        votes[label] = votes.get(label, 0.0) + similarity**3 * importance[label]
    total = sum(votes.values()) + faint**3
    return {label: vote / total for label, vote in votes.items()}


def label_importance(sizes: Mapping[str, int]) -> dict[str, float]:
    """Weights that give large and small labels an equal say."""
    mean = sum(sizes.values()) / max(len(sizes), 1)
    return {label: 1 / max(size / mean, LEAST_LABEL_SIZE) for label, size in sizes.items()}


def correction(voters: list[Voter]) -> str | None:
    """The label of the near-duplicate taught last, if one was taught after training."""
    if not voters or voters[0][1] < NEAR_DUPLICATE:
        return None
    rivals = [voter for voter in voters if voter[1] >= 0.9 * voters[0][1]]
    label, _, taught_at = max(rivals, key=lambda voter: voter[2])
    return label if taught_at > 0 else None
