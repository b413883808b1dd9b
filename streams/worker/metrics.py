"""The worker's metrics. Recording is plain arithmetic; Prometheus's objects are made per scrape."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import get_args

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

from latticetag.core import results
from latticetag.core.pipeline import Outcome
from latticetag.core.wire import dead_letters

PREFIX = "latticetag_"
MAX_LABELS = 100
OTHER_LABELS = "(other)"
LONGEST_SEGMENT = 3600.0  # so that one event with absurd times cannot swamp the counter
TIMED_EVERY = 16
STAGES = ("decode", "network", "terms", "search", "vote", "story", "encode")

LATENCY_BOUNDS = (
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.05,
    0.1,
    0.25,
    0.5,
    1,
    2.5,
    5,
    10,
    30,
    60,
    300,
)
STAGE_BOUNDS = (1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 0.001, 0.0025, 0.01, 0.05, 0.25)
CONFIDENCE_BOUNDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)
CANDIDATE_BOUNDS = (0, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000)


class Histogram:
    def __init__(self, bounds: Sequence[float]) -> None:
        self._bounds = [float(bound) for bound in bounds]
        self._counts = [0] * (len(bounds) + 1)
        self._sum = 0.0

    def observe(self, value: float) -> None:
        self._counts[bisect_left(self._bounds, value)] += 1
        self._sum += value

    def add_to(self, family: HistogramMetricFamily, *labels: str) -> HistogramMetricFamily:
        bounds = [*map(str, self._bounds), "+Inf"]
        family.add_metric(
            labels, list(zip(bounds, accumulate(self._counts), strict=True)), self._sum
        )
        return family


class Stopwatch:
    """Call it with a stage's name as that stage ends."""

    def __init__(self, stages: Mapping[str, Histogram]) -> None:
        self._stages = stages
        self._last = time.perf_counter()

    def __call__(self, stage: str) -> None:
        now = time.perf_counter()
        self._stages[stage].observe(now - self._last)
        self._last = now


class Metrics:
    def __init__(self) -> None:
        self.events = 0
        self.stories = 0
        self.lessons = 0
        self.rebalances = 0
        self.dead_letters = dict.fromkeys(get_args(dead_letters.Reason), 0)
        self.refits = {"done": 0, "failed": 0}
        self._audio_seconds = 0.0
        self._fallbacks = 0
        self._labels: Counter[str] = Counter()
        self._nulls = dict.fromkeys(get_args(results.Reason), 0)
        self._latency = Histogram(LATENCY_BOUNDS)
        self._confidence = Histogram(CONFIDENCE_BOUNDS)
        self._candidates = Histogram(CANDIDATE_BOUNDS)
        self._stages = {stage: Histogram(STAGE_BOUNDS) for stage in STAGES}

    def count_event(self) -> Stopwatch | None:
        """Returns a stopwatch if this event is one of the few whose stages are timed."""
        self.events += 1
        return Stopwatch(self._stages) if self.events % TIMED_EVERY == 1 else None

    def count_outcome(self, outcome: Outcome, latency: float) -> None:
        self._latency.observe(latency)
        self._candidates.observe(outcome.candidates)
        self._fallbacks += outcome.fell_back
        label = outcome.label
        if not label.final:
            return
        self._audio_seconds += min(label.end - label.start, LONGEST_SEGMENT)
        if label.label is not None:
            named = label.label in self._labels or len(self._labels) < MAX_LABELS
            self._labels[label.label if named else OTHER_LABELS] += 1
            self._confidence.observe(label.confidence)
        else:
            self._nulls[label.reason] += 1

    def collect(self) -> Iterator[Metric]:
        yield counter("events", "Events taken from the lattices topic.", self.events)
        yield counter(
            "audio_seconds", "Length of the final segments labelled.", self._audio_seconds
        )
        yield counter("labels", "Final labels given.", self._labels, by="label")
        yield counter("null_labels", "Final segments given no label.", self._nulls, by="reason")
        yield counter("stories", "Stories closed.", self.stories)
        yield counter("dead_letters", "Dead letters written.", self.dead_letters, by="reason")
        yield counter("search_fallbacks", "Searches that had to be exact.", self._fallbacks)
        yield counter("lessons", "Lessons checked and kept.", self.lessons)
        yield counter(
            "refits", "Snapshots that this worker set out to fit.", self.refits, "outcome"
        )
        yield counter("rebalances", "Times that partitions were assigned.", self.rebalances)
        yield self._latency.add_to(_histogram("latency_seconds", "From producer to label."))
        yield self._confidence.add_to(_histogram("confidence", "Confidence of final labels."))
        yield self._candidates.add_to(_histogram("search_candidates", "Candidates per search."))
        stages = _histogram(
            "stage_seconds", f"Time per stage, of 1 event in {TIMED_EVERY}.", "stage"
        )
        for stage, histogram in self._stages.items():
            histogram.add_to(stages, stage)
        yield stages


def counter(name: str, text: str, values: float | Mapping[str, float], by: str = "") -> Metric:
    return _filled(CounterMetricFamily(PREFIX + name, text, labels=[by] if by else []), values)


def gauge(name: str, text: str, values: float | Mapping[str, float], by: str = "") -> Metric:
    return _filled(GaugeMetricFamily(PREFIX + name, text, labels=[by] if by else []), values)


def _filled(
    family: CounterMetricFamily | GaugeMetricFamily, values: float | Mapping[str, float]
) -> Metric:
    if isinstance(values, Mapping):
        for label, value in values.items():
            family.add_metric([label], value)
    else:
        family.add_metric([], values)
    return family


def _histogram(name: str, text: str, *labels: str) -> HistogramMetricFamily:
    return HistogramMetricFamily(PREFIX + name, text, labels=labels)
