"""Judging one segment by itself, from a snapshot and the examples that are live now."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from latticetag.core.index import Index, Neighbours
from latticetag.core.model import evidence
from latticetag.core.model.facts import Facts
from latticetag.core.model.snapshot import Snapshot
from latticetag.core.terms import Terms
from latticetag.core.verdict import Lap, Verdict
from latticetag.core.vote.ballot import Voter, correction
from latticetag.core.weights.tfidf import Vectors

CORRECTION_ODDS = 100.0
FAMILIAR_COSINE = 0.45
UNSCORED_COSINE = 0.12

Scores = dict[str, float]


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
        vectors = self.snapshot.tfidf.weigh_one(terms)
        lap("terms")
        found = self.index.search(vectors.core, decider.neighbours)
        lap("search")
        voters = self._voters(found)
        scores = decider.scores(vectors)
        fitted = {
            label: max(map(scores.__getitem__, columns))
            for label, columns in self.columns.items()
            if columns
        }
        odds = self._log_odds(fitted, voters)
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
        return [
            ((fact := facts[owners[row]]).label, cosine, fact.taught_at)
            for row, cosine in zip(found.rows.tolist(), found.similarities.tolist(), strict=True)
        ]

    def _log_odds(self, fitted: Scores, voters: list[Voter]) -> Scores:
        decider = self.snapshot.decider
        votes = decider.votes(voters, self.importance)
        odds = {label: score + votes.get(label, 0.0) for label, score in fitted.items()}
        if len(odds) == len(self.columns):
            return odds
        lowest = min(fitted.values(), default=0.0)
        votes = decider.newcomer_votes(voters, self.importance)
        return {label: odds.get(label, lowest + votes.get(label, 0.0)) for label in self.columns}

    def _familiarity(self, fitted: Scores, vectors: Vectors, voters: list[Voter]) -> float:
        """The better of two signs that the segment is about something taught. 1 is just enough.

        One is its strength: the best label's fitted score, times how much was said. The other is
        a near example. It need be less near if the snapshot may not know it.
        """
        least = self.snapshot.decider.least_strength
        if not least:
            return math.inf if voters or vectors.full.terms.any() else 0.0
        strength = max(fitted.values(), default=0.0) * float(vectors.lengths[0]) / least
        if not voters:
            return strength if vectors.full.terms.any() else 0.0
        label, cosine, taught_at = voters[0]
        unscored = len(fitted) < 2 or label not in fitted or taught_at > 0
        return max(strength, (cosine / (UNSCORED_COSINE if unscored else FAMILIAR_COSINE)) ** 2)

    def _evidence(
        self, terms: Terms, vectors: Vectors, found: Neighbours, corrected: str | None, label: str
    ) -> list[str]:
        """The words that spoke most for a label: by its weights, or else by its nearest example."""
        snapshot, columns = self.snapshot, self.columns[label]
        gloss: evidence.Gloss = partial(snapshot.glossary.look_up, columns[0] if columns else -1)
        if columns and label != corrected:
            support = snapshot.decider.support(vectors.full, columns[0])
            if support is not None:
                return evidence.strongest_words(terms, support, gloss)
        for row in found.rows.tolist():
            fact = self.facts.by_id[self.index.owners[row]]
            if fact.label == label:
                support = evidence.shared_weight(terms, vectors.full, self.index.vector(row))
                if snapshot.glossary.words and isinstance(fact.content, str):
                    gloss = evidence.gloss_from(fact.content)
                return evidence.strongest_words(terms, support, gloss)
        return []
