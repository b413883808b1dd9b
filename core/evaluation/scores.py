"""Precision, recall, F1 and calibration. A null answer is a miss for the true label."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from latticetag.core.results import Label

CONFIDENCE_BINS = 10

Answers = Sequence[str | None]


class LabelScore(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int

    @classmethod
    def of(cls, right: int, answered: int, true: int) -> "LabelScore":
        f1 = 2 * right / (answered + true) if right else 0.0
        return cls(right / (answered or 1), right / (true or 1), f1, true)


class ConfidenceBin(NamedTuple):
    confidence: float
    accuracy: float
    segments: int


def label_scores(truth: Sequence[str], answers: Answers) -> dict[str, LabelScore]:
    """For each label that is true of some segment."""
    true, answered = Counter(truth), Counter(answers)
    right = Counter(label for label, answer in zip(truth, answers, strict=True) if label == answer)
    return {name: LabelScore.of(right[name], answered[name], true[name]) for name in sorted(true)}


def macro_f1(truth: Sequence[str], answers: Answers) -> float:
    return fmean(score.f1 for score in label_scores(truth, answers).values())


def reliability(truth: Sequence[str], labels: Sequence[Label]) -> list[ConfidenceBin]:
    """How often the likeliest label is right, in equal ranges of confidence."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for true, label in zip(truth, labels, strict=True):
        if label.scores:
            place = min(int(label.confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)
            likeliest = max(label.scores, key=label.scores.__getitem__)
            bins.setdefault(place, []).append((label.confidence, likeliest == true))
    return [
        ConfidenceBin(fmean(c for c, _ in held), fmean(right for _, right in held), len(held))
        for _, held in sorted(bins.items())
    ]


def calibration_error(bins: Sequence[ConfidenceBin]) -> float:
    """The expected gap between confidence and accuracy."""
    gaps = sum(abs(each.confidence - each.accuracy) * each.segments for each in bins)
    return gaps / (sum(each.segments for each in bins) or 1)
