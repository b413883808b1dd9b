"""From pairs of syllables back to the Chinese words that a person can read."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticetag.core.arrays import Longs
from latticetag.core.sparse import TERM_SPACE
from latticetag.core.terms.ngrams import Ngrams
from latticetag.core.terms.spelling import HAN
from latticetag.core.terms.terms import CORE, Heard, Terms

_BREAK = "xx"  # no syllable, so no pair forms across it


@dataclass(frozen=True)
class Glossary:
    """For each label and pair, the commonest word in that label's texts that holds the pair."""

    keys: Longs
    """Label number times TERM_SPACE plus term."""
    words: str
    """A line for each key."""

    @classmethod
    def fit(cls, words_by_label: Sequence[Counter[str]]) -> "Glossary":
        entries: dict[int, str] = {}
        for label, counts in enumerate(words_by_label):
            words = [word for word, _ in counts.most_common() if len(word) > 1 and HAN.match(word)]
            terms = _count_apart(reversed(words))
            pairs = ~np.isin(terms.ids, _count_apart(sorted(set("".join(words)))).ids)
            pairs &= terms.ids & CORE == CORE
            for term, origin in zip(terms.ids[pairs].tolist(), terms.origins[pairs], strict=True):
                entries[label * TERM_SPACE + term] = terms.spellings[origin]
        return cls(np.array(list(entries), np.int64), "\n".join(entries.values()))

    def look_up(self, label: int, terms: Iterable[int]) -> list[str]:
        """The words of those terms that have one."""
        known, offset = self._by_key, label * TERM_SPACE
        return [word for term in terms if (word := known.get(offset + term))]

    @cached_property
    def _by_key(self) -> dict[int, str]:
        return dict(zip(self.keys.tolist(), map(sys.intern, self.words.splitlines()), strict=True))


def _count_apart(words: Iterable[str]) -> Terms:
    """A term's origin is the last of the words that holds it."""
    return Ngrams("pinyin").count(Heard(None, [each for word in words for each in (word, _BREAK)]))
