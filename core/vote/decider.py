"""What every way of deciding has in common."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from latticetag.core.arrays import Floats, Ints
from latticetag.core.sparse import Rows
from latticetag.core.vote.ballot import Voter
from latticetag.core.weights.tfidf import Vectors


class TrainingSet(NamedTuple):
    """A row for each passage."""

    vectors: Vectors
    columns: int
    names: list[str]
    labels: Ints
    """Each row's place in `names`."""
    examples: Ints
    """Each row's example. An example's rows are adjacent, and the first is the whole of it."""
    importance: Mapping[str, float]
    voters: Callable[[int, int], list[Voter]]
    """So many neighbours of a row, among other examples' rows."""


class Decider(Protocol):
    """A label's log odds are its score from the snapshot plus its votes from the live index."""

    @property
    def neighbours(self) -> int:
        """How many voters it wants."""

    @property
    def least_strength(self) -> float:
        """Speech that says less than this about its best label is about none of them."""

    def scores(self, vectors: Vectors) -> list[float]:
        """For one vector, a score for each label of the snapshot, with mean 0."""

    def votes(self, voters: list[Voter], importance: Mapping[str, float]) -> dict[str, float]:
        """What the neighbours add to their labels."""

    def newcomer_votes(
        self, voters: list[Voter], importance: Mapping[str, float]
    ) -> dict[str, float]:
        """The same for labels that the snapshot lacks, and so has no score for."""

    def support(self, vector: Rows, label: int) -> Floats | None:
        """What each term of the vector gave to that label's score, if that can be said."""
