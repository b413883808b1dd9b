"""The acoustic scale. Kaldi does not record it, and a wrong one turns doubt into certainty.

The size of the costs tells two kinds of lattice apart. A chain model's come to a few units a
frame and are meant as they are. A GMM's come to tens or hundreds and are meant to be scaled by
about 0.1, as are a chain model's after the usual `--post-decode-acwt 10`.

A cross-entropy network's are as small as a chain model's, yet meant to be scaled. Pruning gives
them away: unscaled, they leave arcs much further behind than any decoder's beam would keep.
"""

import warnings
from collections.abc import Callable

import numpy as np

from latticetag.core.arrays import Doubles
from latticetag.core.readers.options import OptionError
from latticetag.core.readers.records import InputWarning

USUAL_SCALE = 0.1
LARGE_COST = 12.0  # per frame
LARGE_UNTIMED_COST = 500.0  # per utterance, where there are no frames to count
WIDEST_BEAM = 50.0  # decoders keep about 8
FRAMES_TO_JUDGE = 50
SLF_FRAMES_PER_SECOND = 100


def for_kaldi(
    cost: float, frames: float, beam: Callable[[float], float], given: float | None
) -> float:
    """From the unscaled acoustic cost of one whole path, and the beam that a scale implies."""
    is_large = abs(cost) > (LARGE_COST * frames if frames else LARGE_UNTIMED_COST)
    if given is None:
        if not is_large and ((wide := beam(1.0)) < WIDEST_BEAM or wide < 3 * beam(USUAL_SCALE)):
            return 1.0
        _warn(f"assuming --acoustic-scale {USUAL_SCALE}: give the decoder's, if you know it")
        return USUAL_SCALE
    if frames >= FRAMES_TO_JUDGE:
        per_frame = abs(cost) / frames
        too_sure = is_large and given >= 0.5
        too_deaf = cost < 0 and not is_large and given < 0.07 and beam(1.0) < WIDEST_BEAM
        if too_sure or too_deaf:
            raise OptionError(
                f"--acoustic-scale {given:g} does not fit acoustic costs of {per_frame:.3g} a "
                f"frame, which call for about {USUAL_SCALE if is_large else 1}: give the scale "
                "that the decoder used, or none"
            )
    return given


def doubt_slf(acoustic: Doubles, seconds: Doubles) -> None:
    """SLF defines its scale, 1 if it states none, so scores that look unscaled are only flagged."""
    frames = np.abs(seconds).sum() * SLF_FRAMES_PER_SECOND
    if frames >= FRAMES_TO_JUDGE and np.abs(acoustic).sum() > 2 * LARGE_COST * frames:
        _warn(
            "SLF acoustic scores look unscaled, so the posteriors will be too sure: "
            f"give --acoustic-scale (often about {USUAL_SCALE})"
        )


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)
