"""From pairs of syllables back to the Chinese words that a person can read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from latticetag.core.arrays import Ints, Longs
from latticetag.core.sparse import TERM_SPACE
from latticetag.core.terms.ngrams import Ngrams
from latticetag.core.terms.spelling import HAN
from latticetag.core.terms.terms import Heard, Terms

_BREAK = "xx"  # no syllable, so no pair forms across it


@dataclass(frozen=True)
class Glossary:
    """For each label and pair, the commonest word in that label's texts that holds the pair."""

    keys: Longs
    """Label number times TERM_SPACE plus term, rising."""
    words: list[str]

    @classmethod
    def fit(cls, words_by_label: Sequence[Counter[str]]) -> "Glossary":
        entries: dict[int, str] = {}
        for label, counts in enumerate(words_by_label):
            words = [word for word, _ in counts.most_common() if len(word) > 1 and HAN.match(word)]
            terms = _count_apart(reversed(words))
            pairs = ~np.isin(terms.ids, _count_apart(sorted(set("".join(words)))).ids)
            for term, origin in zip(terms.ids[pairs].tolist(), terms.origins[pairs], strict=True):
                entries[label * TERM_SPACE + term] = terms.spellings[origin]
        keys = sorted(entries)
        return cls(np.array(keys, np.int64), [entries[key] for key in keys])

    def of_label(self, label: int) -> "Glossary":
        """That label's entries, as label 0."""
        first, last = self.keys.searchsorted((label * TERM_SPACE, (label + 1) * TERM_SPACE))
        return Glossary(self.keys[first:last] % TERM_SPACE, self.words[first:last])

    def look_up(self, label: int, terms: Ints) -> list[str]:
        """The words of those terms that have one."""
        if not self.words:
            return []
        keys = terms + np.int64(label * TERM_SPACE)
        places = self.keys.searchsorted(keys)
        known = self.keys.take(places, mode="clip") == keys
        return [self.words[place] for place in places[known].tolist()]


def _count_apart(words: Iterable[str]) -> Terms:
    """A term's origin is the last of the words that holds it."""
    return Ngrams("pinyin").count(Heard(None, [each for word in words for each in (word, _BREAK)]))
