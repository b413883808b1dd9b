"""Cross-validation: every example is labelled by a model that was not taught it."""

from collections.abc import Hashable, Iterator, Sequence
from zlib import crc32

from latticetag.core.errors import ModelError
from latticetag.core.index.tuning import Clock
from latticetag.core.model.model import Model
from latticetag.core.model.recipe import Recipe
from latticetag.core.results import Label
from latticetag.core.speech import Example, Segment


def assign_folds(labels: Sequence[str], groups: Sequence[Hashable], folds: int) -> list[int]:
    """Each label is spread evenly over the folds, and a group is never split."""
    label_of = dict(zip(groups, labels, strict=True))
    if len(label_of) < folds:
        raise ModelError(f"{folds} folds need at least {folds} different examples or stories")
    dealt = sorted(label_of, key=lambda group: (label_of[group], crc32(repr(group).encode())))
    fold_of = {group: place % folds for place, group in enumerate(dealt)}
    return [fold_of[group] for group in groups]


def cross_validate(
    examples: Sequence[Example], folds: Sequence[int], recipe: Recipe, clock: Clock | None = None
) -> Iterator[tuple[int, Label]]:
    """Each example's place and its label, a fold at a time."""
    for held_out in sorted(set(folds)):
        taught = (each for each, fold in zip(examples, folds, strict=True) if fold != held_out)
        model = Model.train(taught, recipe, clock)
        for place, example in enumerate(examples):
            if folds[place] == held_out:
                yield place, model.tag(Segment(example.id, example.content, example.onebest))
