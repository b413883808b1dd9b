"""Which implementation a recipe chooses at each stage of the one pipeline."""

from collections.abc import Iterable

from latticetag.core.index.index import HashFamily
from latticetag.core.index.minhash import MinHash
from latticetag.core.model.recipe import Recipe
from latticetag.core.network import to_network
from latticetag.core.sparse import Rows
from latticetag.core.speech import Content, Network
from latticetag.core.terms import Heard, TermCounter
from latticetag.core.terms.ngrams import Ngrams
from latticetag.core.vote.decider import Decider, TrainingSet
from latticetag.core.vote.fused import Fused
from latticetag.core.weights.frequencies import DocumentFrequencies
from latticetag.core.weights.tfidf import TfIdf

FITTED_PARTS: dict[str, type] = {part.__name__: part for part in (Ngrams, TfIdf, MinHash, Fused)}
"""The dataclasses that a model file may hold. Their names and fields are part of its format."""


def hear(recipe: Recipe, content: Content, onebest: str | None) -> tuple[Network | str, str | None]:
    """What is kept of a recogniser's output, and its 1-best. Hearing that again changes nothing."""
    return (content, None) if isinstance(content, str) else (to_network(content), onebest)


def fit_counter(recipe: Recipe, heard: Iterable[Heard]) -> TermCounter:
    return Ngrams(recipe.units)


def fit_weights(recipe: Recipe, frequencies: DocumentFrequencies) -> TfIdf:
    return TfIdf.fit(frequencies, damped=True)


def fit_hashing(recipe: Recipe, vectors: Rows) -> HashFamily:
    return MinHash()


def fit_decider(recipe: Recipe, training: TrainingSet) -> Decider:
    return Fused.fit(training)
