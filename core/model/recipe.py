"""The choices that a model is built with. They travel with it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from latticetag.core.errors import ModelError

UNITS = ("words", "pinyin")


@dataclass(frozen=True)
class Recipe:
    preset: str = "default"
    units: str = "words"
    dictionary: tuple[str, ...] | None = None

    @classmethod
    def of(
        cls, preset: str = "default", units: str = "words", dictionary: Iterable[str] | None = None
    ) -> "Recipe":
        for field, value, known in (("preset", preset, PRESETS), ("units", units, UNITS)):
            if value.lower() not in known:
                raise ModelError(f"{field}: expected one of {', '.join(known)}, got {value!r}")
        words = None if dictionary is None else tuple(dictionary)
        return replace(PRESETS[preset.lower()], units=units.lower(), dictionary=words)


PRESETS = {"default": Recipe()}
