"""A matrix of CTC posteriors, from wav2vec 2.0, NeMo, k2 and the like."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from latticetag.core.arrays import Doubles
from latticetag.core.errors import InputError
from latticetag.core.readers.cutting import cut
from latticetag.core.readers.pieces import join, piece_text
from latticetag.core.readers.records import expecting
from latticetag.core.readers.slots import Slot
from latticetag.core.speech import Segment

RIVALS = 5
FAINTEST = 0.01
FAINTEST_PEAK = 0.1  # for a token that the blank outweighs in every frame
BLANKS = ("<blank>", "<blk>", "<pad>", "[pad]", "<b>", "<eps>")


def from_ctc(
    matrix: ArrayLike,
    vocabulary: Sequence[str],
    name: str,
    *,
    frame_shift: float = 0.02,
    blank: int | None = None,
) -> list[Segment]:
    """Segments from a row per frame of probabilities, log probabilities or logits.

    The blank is the last column if the vocabulary is one short, else the token with a usual name
    for it, else the first. A word starts at "▁", " " or "|"; with none of them, at every token.
    """
    with expecting("a matrix of numbers with a row per frame"):
        posteriors = _posteriors(np.asarray(matrix, np.float64))
    tokens = [" " if token in ("|", "<space>") else piece_text(token) for token in vocabulary]
    columns = posteriors.shape[1]
    if columns == len(tokens) + 1:
        blank = len(tokens) if blank is None else blank
        tokens.insert(blank, "")
    if blank is None:
        blank = next((n for n, token in enumerate(vocabulary) if token.lower() in BLANKS), 0)
    if columns != len(tokens) or not -columns <= blank < columns or not 0 < frame_shift < 1:
        raise InputError(
            f"expected a column for each of {len(vocabulary)} tokens, the blank among them, and "
            f"seconds as frame_shift; got {columns} columns, blank {blank}, {frame_shift}"
        )
    tokens[blank] = ""
    pieces = list(_peaks(posteriors, tokens, blank % columns, frame_shift))
    return cut(name, join(pieces, spaced=any(token.startswith(" ") for token in tokens)))


def _posteriors(matrix: Doubles) -> Doubles:
    if matrix.ndim == 3 and len(matrix) == 1:
        matrix = matrix[0]
    if matrix.ndim != 2 or not np.isfinite(matrix.max(axis=1)).all():
        raise ValueError(f"got the shape {matrix.shape}, or values that are not finite")
    if matrix.min(initial=0) < 0 or not np.allclose(matrix.sum(axis=1), 1, atol=0.05):
        matrix = np.exp(matrix - matrix.max(axis=1, keepdims=True))
    return np.asarray(matrix / matrix.sum(axis=1, keepdims=True))


def _peaks(posteriors: Doubles, tokens: list[str], blank: int, shift: float) -> Iterator[Slot]:
    """A slot for each run of one token, with its rivals in the frame where it peaks."""
    leaders = posteriors.argmax(axis=1)
    seconds = np.delete(posteriors, blank, axis=1)
    runner_up = seconds.argmax(axis=1)
    runner_up += runner_up >= blank
    # A faint token counts too, unless it is only the tail of its neighbour.
    beside = np.pad(leaders, 1, constant_values=blank)
    is_faint = (leaders == blank) & (seconds.max(axis=1) >= FAINTEST_PEAK)
    is_faint &= (runner_up != beside[:-2]) & (runner_up != beside[2:])
    heard = np.where(is_faint, runner_up, leaders).tolist()
    for token, run in groupby(range(len(heard)), heard.__getitem__):
        frames = list(run)
        if not tokens[token] or (tokens[token] == " " and is_faint[frames].all()):
            continue
        peak = posteriors[frames[posteriors[frames, token].argmax()]]
        rivals: dict[str, float] = {}
        likely = np.flatnonzero(peak >= min(FAINTEST, peak[token]))
        for rival in likely[np.argsort(-peak[likely], kind="stable")[:RIVALS]]:
            rivals[tokens[rival]] = rivals.get(tokens[rival], 0) + float(peak[rival])
        if tokens[token] == " ":
            rivals = {" ": 1.0}
        best = max(rivals, key=rivals.__getitem__)
        yield Slot(best, rivals, (frames[0] * shift, (frames[-1] + 1) * shift))
