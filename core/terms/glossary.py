"""From pairs of syllables back to the Chinese words that a person can read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from latticetag.core.arrays import Ints, Longs
from latticetag.core.compiled import compiled
from latticetag.core.sparse import TERM_SPACE
from latticetag.core.terms.ngrams import Ngrams
from latticetag.core.terms.spelling import HAN
from latticetag.core.terms.terms import CORE, Heard, Terms

_BREAK = "xx"  # no syllable, so no pair of syllables forms across it


@dataclass(frozen=True)
class Glossary:
    """For each label and pair, the commonest word in that label's texts that holds the pair."""

    keys: Longs
    """Label number times TERM_SPACE plus term, rising."""
    meanings: Ints
    """Each key's place in `words`."""
    words: list[str]

    @classmethod
    def fit(cls, words_by_label: Sequence[Counter[str]]) -> "Glossary":
        entries: dict[int, int] = {}
        places: dict[str, int] = {}
        for label, counts in enumerate(words_by_label):
            words = [word for word, _ in counts.most_common() if len(word) > 1 and HAN.match(word)]
            terms = _count_apart(reversed(words))
            syllables = _count_apart(set("".join(words))).ids
            pairs = (terms.ids & CORE == CORE) & ~np.isin(terms.ids, syllables)
            for term, origin in zip(terms.ids[pairs].tolist(), terms.origins[pairs], strict=True):
                place = places.setdefault(terms.spellings[origin], len(places))
                entries[label * TERM_SPACE + term] = place
        keys = sorted(entries)
        meanings = np.array([entries[key] for key in keys], np.int32)
        return cls(np.array(keys, np.int64), meanings, list(places))

    def look_up(self, label: int, terms: Ints) -> list[str]:
        """The words of those terms that have one."""
        if not self.words:
            return []
        places = _meanings(self.keys, self.meanings, label * TERM_SPACE, terms)
        return [self.words[place] for place in places.tolist()]


def _count_apart(words: Iterable[str]) -> Terms:
    """A term's origin is the last of the words that holds it."""
    return Ngrams("pinyin").count(Heard(None, [each for word in words for each in (word, _BREAK)]))


@compiled
def _meanings(keys: Longs, meanings: Ints, offset: int, terms: Ints) -> Ints:
    found, count = np.empty(len(terms), np.int32), 0
    for term in terms:
        place, span = 0, min(len(keys), len(meanings)) * (term & CORE)
        while span > 1:
            place += (span >> 1) * (keys[place + (span >> 1)] <= offset + term)
            span -= span >> 1
        if span and keys[place] == offset + term:
            found[count] = meanings[place]
            count += 1
    return found[:count]
