"""The default terms: expected counts of short n-grams, which survive a misheard neighbour.

Every token gives itself and its pair with the one before. A word adds its five-letter pieces, and
a syllable gives both terms with and without tone. In unspaced scripts a token is a character.
"""

from dataclasses import dataclass

import numpy as np

from latticetag.core.arrays import Floats, Ints, Longs
from latticetag.core.compiled import compiled, compiled_in_place
from latticetag.core.sparse import TERM_SPACE
from latticetag.core.speech import Network
from latticetag.core.terms.spelling import (
    CHARACTER,
    SYLLABLE,
    WORD,
    pinyin_tokens,
    split_words,
    word_tokens,
)
from latticetag.core.terms.terms import CORE, Heard, Terms

PIECE_LENGTH = 5
LEAST_COUNT = 0.02
LEAST_PAIR = 0.004
MOST_PAIRS = 16  # entries looked back at from each entry

_WORD, _CHARACTER, _SYLLABLE = map(ord, (WORD, CHARACTER, SYLLABLE))
_SPACE, _END, _NO_TONE = map(ord, " \n0")
_NOTHING = Network.from_slots([])


@dataclass(frozen=True)
class Ngrams:
    units: str
    plain: bool = False
    """Count every word of a network as if it were sure."""

    def count(self, heard: Heard) -> Terms:
        network, path = heard
        if network is None:
            network, path_share = _NOTHING, 1.0
        elif self.units == "pinyin":
            path, path_share = None, 0.0
        else:
            # A word decoder's best path is better than its lattice, and shows spelt-out names.
            path, path_share = path or split_words(" ".join(network.consensus())), 0.5
        spellings = [*network.words, *(path or ())]
        tokens = map(pinyin_tokens if self.units == "pinyin" else word_tokens, spellings)
        codes = "\n".join([*tokens, ""]).encode("utf-32-le")
        posterior = np.ones_like(network.posterior) if self.plain else network.posterior
        path_length = len(spellings) - len(network.words)
        counted = _count(
            codes, len(spellings), path_length, path_share, network.offsets, network.word, posterior
        )
        return Terms(*counted, spellings)


@compiled
def _count(
    codes: bytes,
    spellings: int,
    path_length: int,
    path_share: float,
    offsets: Ints,
    word: Ints,
    posterior: Floats,
) -> tuple[Ints, Floats, Ints]:
    own, first_own, links = _spell(np.frombuffer(codes, np.int32), spellings)

    # The path follows the network as a run of sure slots, which no pair reaches back out of.
    entries = len(word) + path_length
    said, chance = np.zeros(entries, np.int32), np.zeros(entries, np.float32)
    opens = np.zeros(entries, np.int32)  # the first entry of each entry's slot
    for slot in range(len(offsets) - 1):
        for entry in range(offsets[slot], offsets[slot + 1]):
            said[entry], chance[entry], opens[entry] = word[entry], posterior[entry], offsets[slot]
    for entry in range(len(word), entries):
        said[entry], chance[entry], opens[entry] = spellings - entries + entry, 1.0, entry
    room = 0
    for entry in range(entries):
        room += first_own[said[entry] + 1] - first_own[said[entry]] + 2 * MOST_PAIRS

    ids, origins = np.empty(room, np.int32), np.empty(room, np.int32)
    counts = np.empty(room, np.float32)
    size = 0
    for entry in range(entries):
        spelling, before = said[entry], size
        in_path = entry >= len(word)
        share = path_share if in_path else 1.0 - path_share
        if chance[entry] < LEAST_PAIR:
            continue
        for at in range(first_own[spelling], first_own[spelling + 1]):
            ids[size], counts[size] = own[at], chance[entry] * share
            size += 1
        # Walk back slot by slot, for as long as the slots between may have been silent.
        earlier, reach, looked = opens[entry], chance[entry] * 1.0, 0
        while reach >= LEAST_PAIR and earlier > in_path * len(word):
            silent = 0.0
            for other in range(opens[earlier - 1], earlier):
                joint = reach * chance[other]
                looked += 1
                if joint < LEAST_PAIR or looked > MOST_PAIRS:
                    break
                if first_own[said[other]] == first_own[said[other] + 1]:
                    silent += joint
                for fine in range(2):
                    left, right = links[said[other], 2 + fine], links[spelling, fine]
                    if left and right:
                        ids[size], counts[size] = _term(_mix(left, right), fine), joint * share
                        size += 1
            earlier, reach = opens[earlier - 1], silent
        for at in range(before, size):
            origins[at] = spelling
    return _merge(ids, counts, origins, size)


@compiled
def _spell(codes: Ints, spellings: int) -> tuple[Ints, Ints, Longs]:
    """Each spelling's own terms, and the keys by which it pairs with its neighbours.

    A row of links holds the first token's core and fine keys, then the last's. 0 pairs with none.
    """
    own, first_own = np.empty(2 * len(codes), np.int32), np.zeros(spellings + 1, np.int32)
    links = np.zeros((spellings, 4), np.int64)
    size = spelling = start = 0
    for at in range(len(codes)):
        if codes[at] == _END:
            spelling += 1
            first_own[spelling], start = size, at + 1
        elif codes[at] == _SPACE:
            kind, leads = codes[start], size == first_own[spelling]
            for fine in range(2):
                key = _hash(codes, start, at - (kind == _SYLLABLE and not fine))
                if kind == _SYLLABLE:
                    counted = pairs = not fine or codes[at - 1] != _NO_TONE
                elif kind == _CHARACTER:
                    counted = pairs = not fine
                else:  # pairs of words, and function words, are no way to find neighbours
                    counted, pairs = (kind == _WORD) != fine, fine == 1
                own[size] = _term(key, fine)
                size += counted
                key *= pairs
                if leads:
                    links[spelling, fine] = key
                elif key and links[spelling, 2 + fine]:
                    own[size] = _term(_mix(links[spelling, 2 + fine], key), fine)
                    size += 1
                links[spelling, 2 + fine] = key
            if kind == _WORD:  # the kind's letter and the space mark the word's two ends
                for piece in range(start, at + 2 - PIECE_LENGTH):
                    key = _hash(codes, piece, piece + PIECE_LENGTH) + (piece == start)
                    own[size] = _term(key, 1)
                    size += 1
            start = at + 1
    return own, first_own, links


@compiled
def _merge(ids: Ints, counts: Floats, origins: Ints, size: int) -> tuple[Ints, Floats, Ints]:
    """Add up equal terms, in place, and drop the faint ones."""
    cells = 64
    while cells < 3 * size:
        cells *= 2
    table, largest = np.zeros(cells, np.int32), np.empty(size, np.float32)
    distinct = 0
    for at in range(size):
        cell = (ids[at] >> 1) & (cells - 1)
        while table[cell] and ids[table[cell] - 1] != ids[at]:
            cell = (cell + 1) & (cells - 1)
        if table[cell] == 0:
            ids[distinct], origins[distinct] = ids[at], origins[at]
            counts[distinct] = largest[distinct] = counts[at]
            distinct += 1
            table[cell] = distinct
        else:
            same = table[cell] - 1
            counts[same] += counts[at]
            if counts[at] >= largest[same]:
                largest[same], origins[same] = counts[at], origins[at]

    kept = 0
    for at in range(distinct):
        ids[kept], counts[kept], origins[kept] = ids[at], counts[at], origins[at]
        kept += counts[at] >= LEAST_COUNT
    return ids[:kept], counts[:kept], origins[:kept]


@compiled_in_place
def _hash(codes: Ints, start: int, stop: int) -> int:
    key = 1
    for at in range(start, stop):
        key = _mix(key, codes[at] + 0)
    return key


@compiled_in_place
def _mix(left: int, right: int) -> int:
    """Keys stay below 2**31, because Numba leaves signed overflow undefined."""
    key = left * 0x2C1B3C6D + right * 0x297A2D39
    return (key ^ (key >> 31)) & 0x7FFFFFFF


@compiled_in_place
def _term(key: int, fine: int) -> int:
    return ((key * 0x5851F42D) >> 20) & (TERM_SPACE - 2) | (CORE - fine)
