"""From the terms that decided a label to words that a person can read."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from latticetag.core.arrays import Floats, Ints
from latticetag.core.compiled import compiled
from latticetag.core.sparse import Rows
from latticetag.core.terms import Terms
from latticetag.core.terms.glossary import Glossary
from latticetag.core.terms.spelling import readable, split_words

EVIDENCE_WORDS = 5
EVIDENCE_TERMS = 14

Gloss = Callable[[Ints], list[str]]
"""The Chinese words for those terms that have one."""


def strongest_words(terms: Terms, support: Floats, gloss: Gloss) -> list[str]:
    strongest = _strongest(support, terms.ids, terms.origins)
    spellings = [terms.spellings[origin] for origin in strongest[1].tolist()]
    # Syllables, lone characters and whole clauses read better as the glossary's words.
    if "".join(spellings).isascii() or not any(1 < len(each) <= 4 for each in spellings):
        spellings = gloss(strongest[0]) or spellings
    words = list(filter(None, dict.fromkeys(map(readable, spellings))))
    return ([word for word in words if len(word) > 1] or words)[:EVIDENCE_WORDS]


def shared_weight(terms: Terms, vector: Rows, precedent: Rows) -> Floats:
    """What each term adds to the cosine with an example."""
    weights = dict(zip(precedent.terms.tolist(), precedent.values.tolist(), strict=True))
    return (
        np.array([weights.get(term, 0) for term in terms.ids.tolist()], np.float32) * vector.values
    )


def gloss_from(text: str) -> Gloss:
    """By the words of one example, which the snapshot's glossary may not have."""
    return partial(Glossary.fit([Counter(split_words(text))]).look_up, 0)


@compiled
def _strongest(support: Floats, ids: Ints, origins: Ints) -> Ints:
    """The ids, and below them the origins, of the terms with most support, strongest first."""
    order, found = np.zeros(EVIDENCE_TERMS + 1, np.int32), 0
    for at in range(len(support)):
        if support[at] > 0:
            place = found
            while place and support[order[place - 1]] < support[at]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = at
            found = min(found + 1, EVIDENCE_TERMS)
    strongest = np.empty((2, found), np.int32)
    for place in range(found):
        strongest[0, place], strongest[1, place] = ids[order[place]], origins[order[place]]
    return strongest
