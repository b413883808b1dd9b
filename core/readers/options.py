"""What a file cannot say about itself."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from latticetag.core.errors import InputError


class OptionError(InputError):
    """An option is missing or wrong for a whole file, so none of the file is read."""


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is judged from the content."""

    format: str | None = None
    symbols: Mapping[int, str] | None = None
    """The word for each number, as `read_symbols` gives it."""
    acoustic_scale: float | None = None
    frame_shift: float | None = None
    """Seconds per frame of a Kaldi lattice."""

    def __post_init__(self) -> None:
        for name, value in (
            ("--acoustic-scale", self.acoustic_scale),
            ("--frame-shift", self.frame_shift),
        ):
            if value is not None and not (math.isfinite(value) and value > 0):
                raise OptionError(f"{name}: expected a number above 0, got {value}")
        if self.frame_shift is not None and self.frame_shift >= 1:
            raise OptionError(f"--frame-shift: expected seconds, as 0.03, got {self.frame_shift}")

    def spell(self, tokens: list[str]) -> list[str]:
        """Kaldi writes every word as a number, or none. Word 0 is silence either way."""
        if not re.fullmatch("[0-9]*", "".join(tokens)) or set(tokens) <= {"", "0"}:
            return ["" if token == "0" else token for token in tokens]
        if self.symbols is None:
            raise OptionError("the words are numbers: name their table with --symbols words.txt")
        try:
            return list(map(self._spellings.__getitem__, tokens))
        except KeyError as error:
            remedy = "give the words.txt that the decoder used"
            raise InputError(f"word {error.args[0][:20]} is not in --symbols: {remedy}") from None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        written = {str(number): word for number, word in (self.symbols or {}).items()}
        return written | {"0": "", "": ""}
