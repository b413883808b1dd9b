"""Scoring a whole broadcast: live labels, settled stories, and where those begin."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from latticetag.core.evaluation.scores import Answers, LabelScore, macro_f1
from latticetag.core.model.model import Model
from latticetag.core.pipeline import Pipeline
from latticetag.core.results import Label, Story
from latticetag.core.speech import Segment
from latticetag.core.stories import Channel


class Followed(NamedTuple):
    live: list[Label]
    stories: list[Story | None]
    """The story that each segment ended up in."""


class BroadcastScores(NamedTuple):
    live_f1: float
    settled_f1: float
    boundary_f1: float
    """Stories that begin at exactly the right segment."""
    near_boundary_f1: float
    """Or one away from it."""
    delay: float | None
    """Segments from the start of a story to its first right live label, on average."""
    unnoticed: int
    """Stories that never got a right live label."""
    flicker: float
    """Changes of the live label for each true change. 1 is ideal."""


def follow(model: Model, segments: Iterable[Segment]) -> Followed:
    """Play segments, which are on one clock, as a channel."""
    pipeline, channel = Pipeline(model), Channel("evaluation")
    numbered = (replace(segment, id=str(place)) for place, segment in enumerate(segments))
    outcomes = [pipeline.process(segment, channel) for segment in numbered]
    closed = [story for outcome in outcomes for story in outcome.stories] + channel.close()
    story_of = {member: story for story in closed for member in story.segments}
    live = [outcome.label for outcome in outcomes]
    return Followed(live, [story_of.get(label.id) for label in live])


def score_broadcast(
    truth: Sequence[str], true_stories: Sequence[Hashable], followed: Followed
) -> BroadcastScores:
    live = [label.label for label in followed.live]
    settled = [story.label if story else None for story in followed.stories]
    true, found = _changes(true_stories), _changes([s and s.story for s in followed.stories])
    delays = _delays(truth, true_stories, live)
    noticed = [delay for delay in delays if delay is not None]
    return BroadcastScores(
        live_f1=macro_f1(truth, live),
        settled_f1=macro_f1(truth, settled),
        boundary_f1=_boundary_f1(true, found, tolerance=0),
        near_boundary_f1=_boundary_f1(true, found, tolerance=1),
        delay=fmean(noticed) if noticed else None,
        unnoticed=len(delays) - len(noticed),
        flicker=len(_changes(live)) / (len(_changes(truth)) or 1),
    )


def _changes(values: Sequence[Hashable]) -> list[int]:
    return [place for place, (before, now) in enumerate(pairwise(values), 1) if before != now]


def _boundary_f1(true: list[int], found: list[int], tolerance: int) -> float:
    unmatched = set(found)
    for place in true:
        near = unmatched.intersection(range(place - tolerance, place + tolerance + 1))
        unmatched.discard(min(near, default=-1))
    return LabelScore.of(len(found) - len(unmatched), len(found), len(true)).f1


def _delays(truth: Sequence[str], stories: Sequence[Hashable], live: Answers) -> list[int | None]:
    runs = groupby(range(len(truth)), key=stories.__getitem__)
    return [
        next((delay for delay, at in enumerate(run) if live[at] == truth[at]), None)
        for _, run in runs
    ]
