"""The choices that a model is built with, one at each stage. They travel with it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from latticetag.core.errors import ModelError

TIMED = 0
"""As a key length: choose the one whose queries are measured to be quickest."""

CHOICES = {
    "units": ("words", "pinyin"),
    "hypothesis": ("network", "1-best", "n-best"),
    "clustering": ("greedy", "three-stage"),
    "insertions": ("keep", "drop"),
    "terms": ("ngrams", "dictionary"),
    "weights": ("damped", "posterior", "plain"),
    "hashing": ("min-hash", "1-stable", "2-stable"),
    "tables": ("pairs", "independent"),
    "decision": ("fused", "nearest", "kd-tree", "svd", "nmf"),
}
RANGES: dict[str, tuple[type, float, float]] = {
    "n_best": (int, 1, 100),
    "acoustic_share": (float, 0, 1),
    "key_length": (int, 1, 32),
    "miss_rate": (float, 0.001, 0.999),
    "width": (float, 0.01, 1000),
    "width_parts": (int, 1, 1000),
    "neighbours": (int, 1, 200),
    "rank": (int, 1, 500),
}


@dataclass(frozen=True)
class Recipe:
    """Make one with `Recipe.of`, which checks the choices."""

    preset: str = "default"
    units: str = "words"
    dictionary: tuple[str, ...] | None = None
    """For `terms=dictionary`. Without one, the words of the training text serve."""
    hypothesis: str = "network"
    n_best: int = 10
    clustering: str = "greedy"
    acoustic_share: float | None = None
    """The papers' λ, for three-stage networks. None keeps the decoder's own posteriors."""
    insertions: str = "keep"
    terms: str = "ngrams"
    weights: str = "damped"
    hashing: str = "min-hash"
    tables: str = "pairs"
    key_length: int = 8
    """k. This and the next three are for the p-stable families."""
    miss_rate: float = 0.1
    """δ, from which the number of tables follows."""
    width: float | None = None
    """l. None takes it from the data, as 2·hm / `width_parts`."""
    width_parts: int = 4
    decision: str = "fused"
    neighbours: int = 1
    """N, for `nearest` and `kd-tree`."""
    rank: int = 50
    """R, for `svd` and `nmf`, and the dimensions of `kd-tree`."""

    @classmethod
    def of(
        cls, preset: str = "default", units: str = "words", dictionary: Iterable[str] | None = None
    ) -> "Recipe":
        """`preset` is a name, then any changes to it: "paper-lsh,weights=plain,neighbours=7"."""
        name, *changes = (part.strip() for part in preset.lower().split(","))
        if name not in PRESETS:
            raise ModelError(f"preset: expected one of {', '.join(PRESETS)}, got {name!r}")
        choices = dict(map(_parse, [f"units={units.lower()}", *changes]))
        words = None if dictionary is None else tuple(dictionary)
        return replace(PRESETS[name], preset=name, dictionary=words, **choices)._checked()

    def _checked(self) -> "Recipe":
        if self.dictionary is not None and (self.terms, self.units) != ("dictionary", "pinyin"):
            raise ModelError("dictionary: is used only with pinyin units and terms=dictionary")
        if self.tables == "independent" and self.hashing == "min-hash":
            raise ModelError("tables=independent: needs hashing=1-stable or hashing=2-stable")
        if self.tables == "pairs" and self.key_length % 2:
            raise ModelError("key_length: must be even with tables=pairs, which halves each key")
        if self.acoustic_share is not None and self.clustering != "three-stage":
            raise ModelError("acoustic_share: needs clustering=three-stage")
        return self


def _parse(change: str) -> tuple[str, Any]:
    field, _, value = (part.strip() for part in change.partition("="))
    field = field.replace("-", "_")
    if field in CHOICES:
        if value not in CHOICES[field]:
            raise ModelError(f"{field}: expected one of {', '.join(CHOICES[field])}, got {value!r}")
        return field, value
    if field not in RANGES:
        raise ModelError(f"preset: expected one of {', '.join(CHOICES | RANGES)}, got {field!r}")
    if (field, value) in _NAMED_VALUES:
        return field, _NAMED_VALUES[field, value]
    kind, least, most = RANGES[field]
    try:
        if least <= kind(value) <= most:
            return field, kind(value)
    except ValueError:
        pass
    raise ModelError(f"{field}: expected {kind.__name__} from {least} to {most}, got {value!r}")


_NAMED_VALUES = {("key_length", "timed"): TIMED, ("acoustic_share", "none"): None}
_PAPERS = Recipe(
    clustering="three-stage",
    acoustic_share=0.5,
    insertions="drop",
    terms="dictionary",
    weights="posterior",
)
PRESETS = {
    "default": Recipe(),
    "paper-lsh": replace(_PAPERS, hashing="2-stable", tables="independent", decision="nearest"),
    "paper-fast-lsh": replace(_PAPERS, hashing="2-stable", decision="nearest"),
    "paper-kd-tree": replace(_PAPERS, decision="kd-tree"),
    "paper-svd": replace(_PAPERS, decision="svd"),
    "paper-nmf": replace(_PAPERS, decision="nmf"),
}
