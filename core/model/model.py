"""The model, as programs use it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import Any

from latticetag.core.errors import InputError, ModelError
from latticetag.core.index import Index
from latticetag.core.index.tuning import Clock
from latticetag.core.model import file, stages
from latticetag.core.model.explanation import Explanation, explain
from latticetag.core.model.facts import Fact, Facts, as_heard
from latticetag.core.model.judge import Judge
from latticetag.core.model.recipe import Recipe
from latticetag.core.model.snapshot import Snapshot, blank_snapshot, fit_snapshot, passage_counts
from latticetag.core.results import Label
from latticetag.core.sparse import Rows
from latticetag.core.speech import Content, Example, Network, Segment, limits
from latticetag.core.terms import Terms
from latticetag.core.terms.spelling import has_words
from latticetag.core.verdict import no_lap
from latticetag.core.vote.ballot import label_importance
from latticetag.core.weights.traffic import common_on_air, read_traffic

LEAST_STORED_POSTERIOR = 0.01
AFTER_TRAINING = 1.0  # `taught_at` for an example that comes by `learn` without one


class Model:
    """Labels segments, and learns as it goes. Not safe to share between threads.

    What is learnt or forgotten acts at once, through the index. `refit` brings it into the
    linear scorer, the idf and the calibration too.
    """

    def __init__(self, recipe: Recipe | None = None) -> None:
        self.recipe = recipe or Recipe()
        self.notes: dict[str, str] = {}
        """Free metadata, saved with the model."""
        self.changes_since_fit = 0
        self._facts = Facts()
        self._snapshot = blank_snapshot(self.recipe)
        self._index = Index(self._snapshot.hashing)
        self._now_called: list[str | None] = []  # the snapshot's labels, after any relabelling
        self._rows: Counter[str] = Counter()  # of the index, by label
        self._current: tuple[str, Judge] | None = None

    @classmethod
    def train(
        cls, examples: Iterable[Example], recipe: Recipe | None = None, clock: Clock | None = None
    ) -> "Model":
        """A model of these examples. Those in which nothing was said are passed over.

        Only a recipe with `key_length=timed` needs a clock, such as `time.perf_counter`.
        """
        model = cls(recipe)
        for example in examples:
            example = model._heard(example)
            if has_words(example.content):
                model._facts.put(example.id, Fact.of(example))
        if not model:
            raise ModelError("there are no examples with words to train on")
        return model.refit(clock=clock)

    def refit(self, traffic: Iterable[bytes] = (), clock: Clock | None = None) -> "Model":
        """A new model with a fresh snapshot. `traffic` is recent segments' `Outcome.terms`."""
        model = Model(self.recipe)
        model.notes = dict(self.notes)
        model._facts = Facts(dict(self._facts.by_id), self._facts.digest)
        if self:
            heard = read_traffic(traffic)
            common = common_on_air(heard, self._subject_of) if heard.height else None
            model._adopt(*fit_snapshot(self.recipe, model._facts, common, clock))
            model.recipe = stages.settled(self.recipe, model._snapshot.hashing)
        return model

    def learn(self, *examples: Example) -> None:
        """Add examples, or replace those with their ids. Each corrects its near-duplicates.

        If one is refused, none is learnt.
        """
        facts = {
            example.id: Fact.of(replace(example, taught_at=example.taught_at or AFTER_TRAINING))
            for example in map(self.compact, examples)
        }
        heard = (fact.heard() for fact in facts.values())
        heights, counts = passage_counts(self._snapshot.counter, heard)
        for (example_id, fact), height in zip(facts.items(), heights, strict=True):
            self.forget(example_id)
            self._facts.put(example_id, fact)
            self._rows[fact.label] += height
            self._changed()
        vectors = self._snapshot.tfidf.weigh(counts).core
        self._index.insert(dict(zip(facts, heights, strict=True)), vectors)

    def forget(self, example_id: str) -> bool:
        """Whether there was such an example."""
        fact = self._facts.drop(example_id)
        if fact is None:
            return False
        self._rows[fact.label] -= self._index.remove(example_id)
        self._changed()
        return True

    def relabel(self, old: str, new: str | None) -> int:
        """Rename a label, merge it into another or, with None, forget it. Counts its examples."""
        if new is not None:
            limits.check_name("label", new)
        facts = [(name, fact) for name, fact in self._facts.by_id.items() if fact.label == old]
        for example_id, fact in facts:
            if new is None:
                self.forget(example_id)
            else:
                self._facts.put(example_id, fact._replace(label=new))
                self._changed()
        rows = self._rows.pop(old, 0)
        if new is not None:
            self._rows[new] += rows
        self._now_called = [new if label == old else label for label in self._now_called]
        self._current = None
        return len(facts)

    def tag(self, speech: Segment | Content) -> Label:
        """The label of a segment, lattice, network or text, judged alone."""
        from latticetag.core.pipeline import Pipeline  # which imports this module

        return Pipeline(self).process(_as_segment(speech)).label

    def explain(self, speech: Segment | Content) -> Explanation:
        segment = _as_segment(speech)
        heard = as_heard(*stages.hear(self.recipe, segment.content, segment.onebest))
        return explain(self.judge, heard)

    def compact(self, example: Example) -> Example:
        """The example as it is stored, with a small network in place of a lattice."""
        example = self._heard(example)
        if not has_words(example.content):
            raise InputError(f"example {example.id!r}: there are no words to learn")
        return example

    @property
    def version(self) -> str:
        """The same input gives the same output under the same version."""
        return self._state()[0]

    @property
    def judge(self) -> Judge:
        """The model as the pipeline uses it. Valid until the model next changes."""
        return self._state()[1]

    @property
    def index_rows(self) -> int:
        return self._rows.total()

    def label_counts(self) -> dict[str, int]:
        return dict(sorted(self._facts.label_counts.items()))

    def examples(self) -> Iterator[Example]:
        return (fact.example(example_id) for example_id, fact in self._facts)

    def __len__(self) -> int:
        return len(self._facts.by_id)

    def __contains__(self, example_id: str) -> bool:
        return example_id in self._facts.by_id

    def save(self, path: str | PathLike[str]) -> None:
        file.write_atomically(Path(path), self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Model":
        try:
            return cls.from_bytes(Path(path).read_bytes())
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from None

    def to_bytes(self) -> bytes:
        heights, vectors = self._index.contents()
        return file.encode(
            {
                "recipe": asdict(self.recipe),
                "notes": list(self.notes.items()),
                "changes_since_fit": self.changes_since_fit,
                "ids": list(heights),
                "facts": [self._facts.by_id[example_id] for example_id in heights],
                "digest": self._facts.digest,
                "heights": list(heights.values()),
                "vectors": vectors,
                "snapshot": self._snapshot,
                "now_called": self._now_called,
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        try:
            return cls._restore(file.decode(data))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ModelError(f"the model is malformed: {error!r}") from None

    @classmethod
    def _restore(cls, contents: dict[str, Any]) -> "Model":
        recipe = Recipe(**contents["recipe"])
        model = cls(replace(recipe, dictionary=recipe.dictionary and tuple(recipe.dictionary)))
        model.notes = dict(contents["notes"])
        model.changes_since_fit = contents["changes_since_fit"]
        ids, snapshot = contents["ids"], contents["snapshot"]
        facts = dict(zip(ids, starmap(Fact.shared, contents["facts"]), strict=True))
        model._facts = Facts(facts, contents["digest"])
        heights, vectors = contents["heights"], Rows(*contents["vectors"])
        file.check_bounds(snapshot, heights, vectors)
        index = Index(snapshot.hashing)
        index.insert(dict(zip(ids, heights, strict=True)), vectors)
        model._adopt(snapshot, index)
        model._now_called = contents["now_called"]
        return model

    def _adopt(self, snapshot: Snapshot, index: Index) -> None:
        self._snapshot, self._index = snapshot, index
        self._now_called = list(snapshot.labels)
        self._rows = Counter(self._facts.by_id[owner].label for owner in index.owners)

    def _changed(self) -> None:
        self.changes_since_fit += 1
        self._current = None

    def _state(self) -> tuple[str, Judge]:
        if self._current is None:
            columns: dict[str, list[int]] = {label: [] for label in self.label_counts()}
            for column, label in enumerate(self._now_called):
                if label in columns:
                    columns[label].append(column)
            state = f"{self._snapshot.id}{self._facts.digest}{columns}".encode()
            importance = label_importance(+self._rows)
            judge = Judge(self._snapshot, self._index, self._facts, columns, importance)
            self._current = hashlib.blake2b(state, digest_size=6).hexdigest(), judge
        return self._current

    def _heard(self, example: Example) -> Example:
        if isinstance(example.content, str) and example.onebest is None:
            return example
        try:
            content, onebest = stages.hear(self.recipe, example.content, example.onebest)
        except InputError as error:
            raise error.within(f"example {example.id!r}") from None
        if isinstance(content, Network):
            content = content.pruned(LEAST_STORED_POSTERIOR)
        return replace(example, content=content, onebest=onebest)

    def _subject_of(self, counts: Rows) -> str | None:
        terms = Terms(counts.terms, counts.values, counts.terms[:0], [])
        return self.judge.verdict(terms, no_lap).choice()


def _as_segment(speech: Segment | Content) -> Segment:
    return speech if isinstance(speech, Segment) else Segment("segment", speech)
