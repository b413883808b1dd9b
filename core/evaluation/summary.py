"""All that an evaluation found."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from latticetag.core.evaluation import scores
from latticetag.core.evaluation.broadcast import BroadcastScores
from latticetag.core.results import Label


@dataclass(frozen=True)
class Evaluation:
    truth: list[str]
    labels: list[Label]
    """Each segment judged alone."""
    lattices: int
    """How many of them were a recogniser's output. The rest were text."""
    broadcast: BroadcastScores | None = None

    @property
    def answers(self) -> list[str | None]:
        return [label.label for label in self.labels]

    def confusions(self) -> Counter[tuple[str, str | None]]:
        return Counter(zip(self.truth, self.answers, strict=True))

    def worst_mistakes(self, count: int) -> list[tuple[str, Label]]:
        """The wrong labels given with most confidence, each with the right one."""
        pairs = zip(self.truth, self.labels, strict=True)
        wrong = [(true, label) for true, label in pairs if label.label not in (true, None)]
        return sorted(wrong, key=lambda mistake: -mistake[1].confidence)[:count]

    def to_record(self) -> dict[str, Any]:
        by_label = scores.label_scores(self.truth, self.answers)
        right = sum(count for (true, answer), count in self.confusions().items() if true == answer)
        bins = scores.reliability(self.truth, self.labels)
        return {
            "rows": len(self.truth),
            "lattices": self.lattices,
            "texts": len(self.truth) - self.lattices,
            "nulls": self.answers.count(None),
            "labels": {name: score._asdict() for name, score in by_label.items()},
            "macro_f1": scores.macro_f1(self.truth, self.answers),
            "accuracy": right / len(self.truth),
            "calibration_error": scores.calibration_error(bins),
            "broadcast": self.broadcast._asdict() if self.broadcast else None,
        }
