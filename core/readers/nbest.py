"""An N-best list, aligned into slots."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from latticetag.core.readers.slots import UNSPACED, Slot, phrase, probability, share

MAX_HYPOTHESES = 100
MIN_WEIGHT = 0.001  # a hypothesis that the recogniser thought worth listing is never nothing

_CHARACTERS = re.compile(f"[{UNSPACED}]|[^{UNSPACED}]+")
_PUNCTUATION = '.,!?;:"，。！？；：、'

Place = tuple[int, int]  # a word of the best hypothesis, and 0; or before it, and below 0


def weights_from_scores(scores: Sequence[Any]) -> list[float]:
    """From log scores, by a softmax."""
    best = max(map(float, scores), default=0.0)
    if not all(math.isfinite(float(score)) for score in scores):
        raise ValueError("a score is not a number")
    return [math.exp(float(score) - best) for score in scores]


def weights_from_confidences(confidences: Sequence[Any]) -> list[float]:
    """Each counts half the one before, times its odds if all have a confidence.

    The order matters, as a service ranks by more than the confidence, which judges each alone.
    """
    sure = [min(probability(given), 0.999) if all(confidences) else 0.5 for given in confidences]
    return [0.5**rank * chance / (1 - chance) for rank, chance in enumerate(sure)]


def align(hypotheses: Sequence[Sequence[Slot]], weights: Sequence[float]) -> list[Slot]:
    """Each hypothesis is aligned with the first, the best, and votes by its weight in each slot."""
    if len(hypotheses) < 2:
        return phrase(slot for words in hypotheses for slot in words)
    heaviest = max(weights)
    shares = [max(weight / heaviest, MIN_WEIGHT) for weight in weights[:MAX_HYPOTHESES]]
    paths = [[p for slot in words for p in _parts(slot)] for words in hypotheses[:MAX_HYPOTHESES]]
    votes: defaultdict[Place, dict[int, Slot]] = defaultdict(dict)
    for rank, path in enumerate(paths):
        for place, slot in zip(_places(paths[0], path), path, strict=True):
            votes[place][rank] = slot
    return phrase(_tally(votes[place], shares) for place in sorted(votes))


def _parts(slot: Slot) -> list[Slot]:
    """Chinese is aligned by character, as hypotheses differ in where its words end."""
    parts = [part for part in _CHARACTERS.findall(slot.best) if _plain(part)]
    return share([Slot(part, {part: slot.confidence}) for part in parts], slot.span)


def _plain(word: str) -> str:
    return word.strip(_PUNCTUATION).casefold()


def _places(best: list[Slot], path: list[Slot]) -> Iterator[Place]:
    matcher = SequenceMatcher(None, [_plain(s.best) for s in best], [_plain(s.best) for s in path])
    for _, first, last, path_first, path_last in matcher.get_opcodes():
        extra = (path_last - path_first) - (last - first)
        yield from ((word, 0) for word in range(first, last + min(extra, 0)))
        yield from ((last, step) for step in range(-extra, 0))


def _tally(votes: dict[int, Slot], shares: list[float]) -> Slot:
    """Votes are by rank. The recogniser's confidence in the words scales the whole slot."""
    voted = sum(shares[rank] for rank in votes)
    scale = sum(shares[rank] * slot.confidence for rank, slot in votes.items()) / voted
    spellings: dict[str, str] = {}
    posteriors: defaultdict[str, float] = defaultdict(float)
    for rank, weight in enumerate(shares):
        word = votes[rank].best if rank in votes else ""
        posteriors[spellings.setdefault(_plain(word), word)] += scale * weight / sum(shares)
    span = next((slot.span for slot in votes.values() if slot.span), None)
    return Slot(votes[0].best if 0 in votes else "", dict(posteriors), span)
