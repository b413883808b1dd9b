"""Which implementation a recipe chooses at each stage of the one pipeline."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from latticetag.core.errors import ModelError
from latticetag.core.index import tuning
from latticetag.core.index.index import HashFamily
from latticetag.core.index.minhash import MinHash
from latticetag.core.index.stable import MOST_TABLES, Stable, width_from_data
from latticetag.core.model.recipe import TIMED, Recipe
from latticetag.core.network import to_network
from latticetag.core.network.hypotheses import best_hypotheses, centre_hypothesis
from latticetag.core.network.three_stage import drop_insertions, three_stage_network
from latticetag.core.sparse import Rows
from latticetag.core.speech import Content, Lattice, Network
from latticetag.core.terms import Heard, TermCounter
from latticetag.core.terms.dictionary import Dictionary
from latticetag.core.terms.ngrams import Ngrams
from latticetag.core.terms.spelling import HAN
from latticetag.core.vote.decider import Decider, TrainingSet
from latticetag.core.vote.fused import Fused
from latticetag.core.vote.nearest import Nearest
from latticetag.core.vote.spaces import KdTree, LabelSpaces
from latticetag.core.weights.frequencies import DocumentFrequencies
from latticetag.core.weights.tfidf import TfIdf

FITTED_PARTS = (Ngrams, Dictionary, TfIdf, MinHash, Stable, Fused, Nearest, KdTree, LabelSpaces)
"""The dataclasses that a model file may hold. Their names and fields are part of its format."""


def hear(recipe: Recipe, content: Content, onebest: str | None) -> tuple[Network | str, str | None]:
    """What is kept of a recogniser's output, and its 1-best. Hearing that again changes nothing."""
    if isinstance(content, str):
        return content, None
    if recipe.hypothesis != "network":
        return _transcript(recipe, content, onebest), None
    if recipe.clustering == "three-stage" and isinstance(content, Lattice):
        content = three_stage_network(content, recipe.acoustic_share)
    network = to_network(content)
    return drop_insertions(network) if recipe.insertions == "drop" else network, onebest


def fit_counter(recipe: Recipe, heard: Iterable[Heard]) -> TermCounter:
    plain = recipe.weights == "plain"
    if recipe.terms == "ngrams":
        return Ngrams(recipe.units, plain)
    if recipe.units == "words":
        return Dictionary([], plain)
    if recipe.dictionary is not None:
        return Dictionary.of(recipe.dictionary, plain)
    written = Counter(word for _, path in heard for word in path or () if HAN.match(word))
    return Dictionary.of((word for word, _ in written.most_common()), plain)


def fit_weights(recipe: Recipe, frequencies: DocumentFrequencies) -> TfIdf:
    return TfIdf.fit(frequencies, damped=recipe.weights == "damped")


def fit_hashing(recipe: Recipe, vectors: Rows, clock: tuning.Clock | None) -> HashFamily:
    if recipe.hashing == "min-hash" or not len(vectors.terms):
        return MinHash.for_rows(vectors.height)
    p = 1 if recipe.hashing == "1-stable" else 2
    width = recipe.width or width_from_data(p, tuning.sample_of(vectors), recipe.width_parts)
    radius = tuning.neighbour_distance(p, vectors)

    def family(key_length: int) -> Stable:
        paired = recipe.tables == "pairs"
        return tuning.stable_family(p, width, radius, key_length, recipe.miss_rate, paired)

    if recipe.key_length != TIMED:
        return family(recipe.key_length)
    if clock is None:
        raise ModelError("key_length=timed: needs `latticetag train`, or a clock for Model.train")
    shortest, *longer = map(family, tuning.KEY_LENGTHS)
    within_limit = [each for each in longer if each.tables < MOST_TABLES]
    return tuning.quickest([shortest, *within_limit], vectors, clock)


def settled(recipe: Recipe, hashing: HashFamily) -> Recipe:
    """With the key length that timing chose, so that later fits do not depend on a clock."""
    return replace(recipe, key_length=hashing.key_length) if isinstance(hashing, Stable) else recipe


def fit_decider(recipe: Recipe, training: TrainingSet) -> Decider:
    match recipe.decision:
        case "nearest":
            return Nearest(len(training.names), recipe.neighbours)
        case "kd-tree":
            return KdTree.fit(training, recipe.rank, recipe.neighbours)
        case "svd":
            return LabelSpaces.by_svd(training, recipe.rank)
        case "nmf":
            return LabelSpaces.by_nmf(training, recipe.rank)
    return Fused.fit(training, recipe.units)


def _transcript(recipe: Recipe, content: Lattice | Network, onebest: str | None) -> str:
    if isinstance(content, Network):
        return onebest or " ".join(content.consensus())
    if recipe.hypothesis == "1-best":
        return onebest or " ".join(best_hypotheses(content, 1)[0].words)
    return " ".join(centre_hypothesis(best_hypotheses(content, recipe.n_best)).words)
