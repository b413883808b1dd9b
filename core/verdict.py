"""What the model makes of one segment by itself, before its channel has a say."""

from collections.abc import Callable
from typing import NamedTuple

Lap = Callable[[str], None]
"""Told the name of each stage as it ends, so that a caller with a clock can time them."""


def no_lap(stage: str) -> None:
    pass


def _no_evidence(label: str) -> list[str]:
    return []


class Verdict(NamedTuple):
    scores: dict[str, float]
    """A probability for each label. Empty if there were no words, or are no labels."""
    familiarity: float = 0.0
    """Below 1, the segment says too little about any label to be given one."""
    corrected: bool = False
    """A near-duplicate was taught, and its label overrides the scorer and the context."""
    evidence: Callable[[str], list[str]] = _no_evidence
    """The words that speak for a label. Valid until the model next changes."""
    candidates: int = 0
    fell_back: bool = False

    def choice(self) -> str | None:
        if self.familiarity < 1 and not self.corrected:
            return None
        return max(self.scores, key=self.scores.__getitem__)
