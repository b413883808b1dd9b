"""Judging one segment by itself, from a snapshot and the examples that are live now."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from latticetag.core.arrays import Floats, Ints
from latticetag.core.index import Index, Neighbours
from latticetag.core.model.facts import Facts
from latticetag.core.model.snapshot import Snapshot
from latticetag.core.sparse import Rows
from latticetag.core.terms import Terms
from latticetag.core.terms.glossary import Glossary
from latticetag.core.terms.spelling import readable
from latticetag.core.verdict import Lap, Verdict
from latticetag.core.vote.ballot import Voter, correction
from latticetag.core.weights.tfidf import Vectors

EVIDENCE_WORDS = 5
EVIDENCE_TERMS = 16
CORRECTION_ODDS = 100.0
FAMILIAR_COSINE = 0.45
UNSCORED_COSINE = 0.12

Gloss = Callable[[Ints], list[str]]


@dataclass(frozen=True)
class Judge:
    snapshot: Snapshot
    index: Index
    facts: Facts
    columns: Mapping[str, list[int]]
    """Each live label's places in the snapshot: none if it is new, several after a merge."""
    importance: Mapping[str, float]

    def verdict(self, terms: Terms, lap: Lap) -> Verdict:
        if not (self.columns and len(terms.ids)):
            return Verdict({})
        decider = self.snapshot.decider
        vectors = self.snapshot.tfidf.weigh(Rows.one(terms.ids, terms.counts))
        lap("terms")
        found = self.index.search(vectors.core, decider.neighbours)
        lap("search")
        voters = self._voters(found)
        fitted = decider.scores(vectors)
        odds = self._log_odds(fitted, decider.votes(voters, self.importance))
        if corrected := correction(voters):
            odds[corrected] = max(odds.values()) + math.log(CORRECTION_ODDS * len(odds))
        best = max(odds.values())
        chances = {label: math.exp(value - best) for label, value in odds.items()}
        total = sum(chances.values())
        verdict = Verdict(
            scores={label: chance / total for label, chance in chances.items()},
            familiarity=self._familiarity(fitted, vectors, voters),
            corrected=corrected is not None,
            evidence=partial(self._evidence, terms, vectors, found, corrected),
            candidates=found.candidates,
            fell_back=found.fell_back,
        )
        lap("vote")
        return verdict

    def _voters(self, found: Neighbours) -> list[Voter]:
        owners, facts = self.index.owners, self.facts.by_id
        precedents = [facts[owners[row]] for row in found.rows.tolist()]
        pairs = zip(precedents, found.similarities.tolist(), strict=True)
        return [Voter(fact.label, similarity, fact.taught_at) for fact, similarity in pairs]

    def _log_odds(self, scores: list[float], votes: dict[str, float]) -> dict[str, float]:
        odds = {}
        for label, columns in self.columns.items():
            vote = votes.get(label, 0.0)
            if columns:
                odds[label] = max(map(scores.__getitem__, columns)) + vote
            else:
                odds[label] = min(scores, default=0.0) + self.snapshot.decider.newcomer_boost * vote
        return odds

    def _familiarity(self, fitted: list[float], vectors: Vectors, voters: list[Voter]) -> float:
        """The better of two signs that the segment is about something taught. 1 is just enough.

        One is its strength: the best label's fitted score, times how much was said. The other is
        a near example. It need be less near if the snapshot may not know it.
        """
        least = self.snapshot.decider.least_strength
        if not least:
            return math.inf if voters or vectors.full.terms.any() else 0.0
        strength = max(fitted, default=0.0) * float(vectors.lengths[0]) / least
        if not voters:
            return strength if vectors.full.terms.any() else 0.0
        label, cosine, taught_at = voters[0]
        unscored = len(fitted) < 2 or not self.columns[label] or taught_at > 0
        return max(strength, (cosine / (UNSCORED_COSINE if unscored else FAMILIAR_COSINE)) ** 2)

    def _evidence(
        self, terms: Terms, vectors: Vectors, found: Neighbours, corrected: str | None, label: str
    ) -> list[str]:
        """The words that spoke most for a label: by its weights, or else by its nearest example."""
        columns = self.columns.get(label)
        glossary, column, support = self.snapshot.glossary, 0, None
        if columns and label != corrected:
            column = columns[0]
            support = self.snapshot.decider.support(vectors.full, column)
        if support is None:
            support, glossary = self._shared_with_precedent(terms, found, label)
            support, column = support * vectors.full.values, 0
        strongest = np.argsort(-support)[:EVIDENCE_TERMS]
        strongest = strongest[support[strongest] > 0]
        return _words(terms, strongest, partial(glossary.look_up, column))

    def _shared_with_precedent(
        self, terms: Terms, found: Neighbours, label: str
    ) -> tuple[Floats, Glossary]:
        for row in found.rows.tolist():
            fact = self.facts.by_id[self.index.owners[row]]
            if fact.label == label:
                _, ids, values = self.index.vector(row)
                weights = dict(zip(ids.tolist(), values.tolist(), strict=True))
                shared = np.array([weights.get(term, 0) for term in terms.ids.tolist()], np.float32)
                return shared, self._glossary_of(fact.heard().path, label)
        return np.zeros_like(terms.counts), self.snapshot.glossary

    def _glossary_of(self, path: list[str] | None, label: str) -> Glossary:
        own = Glossary.fit([Counter(path if self.snapshot.glossary.words else ())])
        columns = self.columns[label]
        return own if own.words or not columns else self.snapshot.glossary.of_label(columns[0])


def _words(terms: Terms, strongest: NDArray[np.intp], gloss: Gloss) -> list[str]:
    spellings = [terms.spellings[origin] for origin in terms.origins[strongest].tolist()]
    # Syllables, lone characters and whole clauses read better as the glossary's words.
    if not any(1 < len(each) <= 4 and not each.isascii() for each in spellings):
        spellings = gloss(terms.ids[strongest]) or spellings
    words = [word for word in dict.fromkeys(map(readable, spellings)) if word]
    return ([word for word in words if len(word) > 1] or words)[:EVIDENCE_WORDS]
