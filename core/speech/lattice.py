"""A recogniser's lattice, held as columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from latticetag.core.arrays import Floats, Ints, frozen
from latticetag.core.errors import InputError
from latticetag.core.speech import limits

_COLUMNS = ("source", "target", "word", "score", "times", "acoustic")


@dataclass(frozen=True, slots=True, eq=False)
class Lattice:
    """An acyclic graph with a word on each arc. Nodes and arcs may come in any order.

    Only paths from `start_node` to `end_node` count. Sizes, indices and numbers are checked
    here; a cycle is found when the posteriors are computed.
    """

    words: Sequence[str]
    """The spellings that `word` points into. Silence, fillers and markers are ""."""
    source: Ints
    target: Ints
    word: Ints
    score: Floats
    """Each arc's whole natural-log weight, already scaled. Higher is better."""
    times: Floats
    """Each node's seconds from the segment's start; all zero if the recogniser gave none."""
    start_node: int
    end_node: int
    acoustic: Floats | None = None
    """The acoustic part of `score`, where known. The rest is the language model's."""

    def __post_init__(self) -> None:
        for field in _COLUMNS:
            column = getattr(self, field)
            if column is not None and (fixed := frozen(column)) is not column:
                object.__setattr__(self, field, fixed)
        limits.check_size("arcs", self.score, limits.MAX_ARCS)
        limits.check_size("nodes", self.times, limits.MAX_NODES)
        limits.check_size("words", self.words, limits.MAX_WORDS)
        arcs, nodes = len(self.score), len(self.times)
        limits.check_indices("source", self.source, arcs, nodes)
        limits.check_indices("target", self.target, arcs, nodes)
        limits.check_indices("word", self.word, arcs, len(self.words))
        limits.check_finite("score", self.score, arcs)
        limits.check_finite("times", self.times, nodes)
        if self.acoustic is not None:
            limits.check_finite("acoustic", self.acoustic, arcs)
        for field, node in (("start_node", self.start_node), ("end_node", self.end_node)):
            if not 0 <= node < nodes:
                raise InputError(f"{field}: {node} is outside 0 to {nodes - 1}")
