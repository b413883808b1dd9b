"""The snapshot: all that is fitted on the examples as a whole, and then never changes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from latticetag.core.arrays import Doubles, Floats, Ints
from latticetag.core.index import Index
from latticetag.core.index.index import HashFamily
from latticetag.core.index.minhash import MinHash
from latticetag.core.index.tuning import Clock
from latticetag.core.model import stages
from latticetag.core.model.facts import Fact, Facts
from latticetag.core.model.recipe import Recipe
from latticetag.core.sparse import Rows
from latticetag.core.terms import Heard, TermCounter
from latticetag.core.terms.glossary import Glossary
from latticetag.core.terms.ngrams import Ngrams
from latticetag.core.vote.ballot import Voter, label_importance
from latticetag.core.vote.decider import Decider, TrainingSet
from latticetag.core.vote.fused import LEAST_STRENGTH, Fused
from latticetag.core.weights.frequencies import DocumentFrequencies
from latticetag.core.weights.tfidf import TfIdf


@dataclass(frozen=True)
class Snapshot:
    id: str
    labels: list[str]
    counter: TermCounter
    tfidf: TfIdf
    hashing: HashFamily
    decider: Decider
    glossary: Glossary


def blank_snapshot(recipe: Recipe) -> Snapshot:
    """For a model that was never fitted: all terms weigh the same, and the neighbours decide."""
    tfidf = TfIdf(np.zeros(0, np.int32), np.ones(1, np.float32), damped=True)
    decider = Fused(np.zeros((1, 0), np.float32), np.zeros(0, np.float32), 1.0, LEAST_STRENGTH)
    glossary = Glossary.fit([])
    return Snapshot(recipe.units, [], Ngrams(recipe.units), tfidf, MinHash(), decider, glossary)


def passage_counts(counter: TermCounter, heard: Iterable[Heard]) -> tuple[list[int], Rows]:
    """How many passages each example has, and the term counts of them all."""
    heights: list[int] = []

    def counts() -> Iterator[tuple[Ints, Floats]]:
        for example in heard:
            passages = list(example.passages())
            heights.append(len(passages))
            for passage in passages:
                yield counter.count(passage)[:2]

    return heights, Rows.stack(counts())


def fit_snapshot(
    recipe: Recipe, facts: Facts, common_on_air: Doubles | None, clock: Clock | None
) -> tuple[Snapshot, Index]:
    """The result depends on the set of facts, not on the order in which they were taught."""
    ids, ordered = zip(*facts, strict=True)
    names = sorted(facts.label_counts)
    written: dict[str, Counter[str]] = {name: Counter() for name in names}
    glossed = (recipe.units, recipe.terms) == ("pinyin", "ngrams")

    def heard(fact: Fact) -> Heard:
        said = fact.heard()
        if glossed and said.network is None:
            written[fact.label].update(said.path)
        return said

    counter = stages.fit_counter(recipe, map(Fact.heard, ordered))
    heights, counts = passage_counts(counter, map(heard, ordered))

    frequencies = DocumentFrequencies()
    frequencies.add(counts)
    if common_on_air is not None:
        frequencies.blend(common_on_air)
    tfidf = stages.fit_weights(recipe, frequencies)
    vectors = tfidf.weigh(counts)

    hashing = stages.fit_hashing(recipe, vectors.core, clock)
    index = Index(hashing)
    index.insert(dict(zip(ids, heights, strict=True)), vectors.core)

    number = {name: place for place, name in enumerate(names)}
    examples = np.repeat(np.arange(len(ids), dtype=np.int32), heights)
    labels = np.array([number[fact.label] for fact in ordered], np.int32)[examples]

    def voters(row: int, wanted: int) -> list[Voter]:
        own = examples[row]
        found = index.search(vectors.core.row(row), wanted + heights[own])
        others = examples[found.rows] != own
        pairs = zip(labels[found.rows[others]], found.similarities[others].tolist(), strict=True)
        return [(names[label], similarity, 0.0) for label, similarity in pairs][:wanted]

    importance = label_importance(dict(zip(names, np.bincount(labels).tolist(), strict=True)))
    training = TrainingSet(vectors, len(tfidf.idf), names, labels, examples, importance, voters)
    decider = stages.fit_decider(recipe, training)

    identity = hashlib.blake2b(f"{recipe}{facts.digest}".encode() + tfidf.idf.tobytes())
    fitted = (counter, tfidf, hashing, decider, Glossary.fit(list(written.values())))
    return Snapshot(identity.hexdigest()[:16], names, *fitted), index
