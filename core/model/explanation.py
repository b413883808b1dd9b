"""What a model finds in a segment, for a person to look at."""

from typing import NamedTuple

import numpy as np

from latticetag.core.model.judge import Judge
from latticetag.core.terms import CORE, Heard
from latticetag.core.terms.spelling import readable

SHOWN_WORDS = 20
SHOWN_NEIGHBOURS = 5


class Precedent(NamedTuple):
    id: str
    label: str
    similarity: float
    text: str


class Explanation(NamedTuple):
    words: dict[str, float]
    """The words extracted, each with its tf-idf weight, heaviest first."""
    neighbours: list[Precedent]


def explain(judge: Judge, heard: Heard) -> Explanation:
    snapshot = judge.snapshot
    terms = snapshot.counter.count(heard)
    vectors = snapshot.tfidf.weigh_one(terms)
    scores = snapshot.decider.scores(vectors)
    likeliest = int(np.argmax(scores)) if scores else 0

    words: dict[str, float] = {}
    for place in np.argsort(-vectors.full.values):
        if terms.ids[place] & CORE:
            glossed = snapshot.glossary.look_up(likeliest, terms.ids[place : place + 1])
            word = glossed[0] if glossed else readable(terms.spellings[terms.origins[place]])
            words.setdefault(word, round(float(vectors.full.values[place]), 4))

    precedents: dict[str, Precedent] = {}
    found = judge.index.search(vectors.core, 4 * SHOWN_NEIGHBOURS)
    for row, similarity in zip(found.rows.tolist(), found.similarities.tolist(), strict=True):
        example_id = judge.index.owners[row]
        fact = judge.facts.by_id[example_id]
        precedent = Precedent(example_id, fact.label, round(similarity, 4), fact.text())
        precedents.setdefault(example_id, precedent)
    words.pop("", None)
    shown = dict(list(words.items())[:SHOWN_WORDS])
    return Explanation(shown, list(precedents.values())[:SHOWN_NEIGHBOURS])
