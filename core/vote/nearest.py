"""The LSH paper's decisions: the nearest example's label, or the commonest of the N nearest."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from latticetag.core.sparse import Rows
from latticetag.core.vote.ballot import Voter
from latticetag.core.weights.tfidf import Vectors

Label = TypeVar("Label", str, int)

UNHEARD_VOTES = 0.05  # given to every label, so that a count has a logarithm


@dataclass(frozen=True)
class Nearest:
    labels: int
    voters: int
    """N."""
    least_strength: float = 0.0

    @property
    def neighbours(self) -> int:
        return max(self.voters, 10)  # the rest may hold a correction

    def scores(self, vectors: Vectors) -> list[float]:
        return [0.0] * self.labels

    def votes(self, voters: list[Voter], importance: Mapping[str, float]) -> dict[str, float]:
        return majority(label for label, _, _ in voters[: self.voters])

    newcomer_votes = votes

    def support(self, vector: Rows, label: int) -> None:
        return None


def majority(nearest_first: Iterable[Label]) -> dict[Label, float]:
    """Log odds in proportion to each label's count. The nearer label wins a tie."""
    counts = enumerate(Counter(nearest_first).items())
    return {label: math.log1p((n - 0.001 * order) / UNHEARD_VOTES) for order, (label, n) in counts}
