"""Evaluations of the rows of tables."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from latticetag.core import Model, Recipe
from latticetag.core.errors import InputError
from latticetag.core.evaluation.broadcast import follow, score_broadcast
from latticetag.core.evaluation.folds import assign_folds, cross_validate
from latticetag.core.evaluation.summary import Evaluation
from latticetag.core.model import stages
from latticetag.streams.cli.output import with_progress
from latticetag.streams.files.airing import on_air
from latticetag.streams.files.reading import Row


def heard_rows(rows: Iterable[Row], recipe: Recipe) -> Iterator[Row | InputError]:
    """Each lattice as its network, which is small enough to keep and is then made only once."""
    for row in rows:
        try:
            content, onebest = stages.hear(recipe, row.segment.content, row.segment.onebest)
        except InputError as error:
            yield error.within(f"{row.table}:{row.line}")
        else:
            yield replace(row, segment=replace(row.segment, content=content, onebest=onebest))


def evaluate_model(model: Model, rows: Sequence[Row]) -> Evaluation:
    """Rows that name their story are also played as one broadcast."""
    truth, lattices = _truth(rows)
    labels = [model.tag(row.segment) for row in with_progress(rows, "Tagging", len(rows))]
    if not any(row.story for row in rows):
        return Evaluation(truth, labels, lattices)
    followed = follow(model, on_air((row.segment for row in rows), "evaluation"))
    stories = [(row.table, row.story) for row in rows]
    return Evaluation(truth, labels, lattices, score_broadcast(truth, stories, followed))


def evaluate_in_folds(recipe: Recipe, rows: Sequence[Row], folds: int) -> Evaluation:
    """The rows of one story, or of one id, stay together, so that none gives another away."""
    truth, lattices = _truth(rows)
    groups = [(row.table, row.story) if row.story else row.segment.id for row in rows]
    examples, dealt = [row.example() for row in rows], assign_folds(truth, groups, folds)
    found = cross_validate(examples, dealt, recipe, time.perf_counter)
    labels = dict(with_progress(found, "Cross-validating", len(rows)))
    return Evaluation(truth, [labels[place] for place in range(len(rows))], lattices)


def _truth(rows: Sequence[Row]) -> tuple[list[str], int]:
    if not rows:
        raise InputError("there are no labelled rows to evaluate")
    return [row.label for row in rows], sum(row.is_lattice for row in rows)
