"""Any number of passages that are related as real ones are, and are not copies of each other.

Each story is a bag of words drawn afresh: mostly from one label's word frequencies in the English
corpus, some being names of its own, and with the repeats that real articles have. A passage is a
few words from one story's bag. A query is one more passage, with some words misheard.
"""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from latticetag.core.sparse import TERM_SPACE, Rows
from latticetag.core.terms.spelling import WORD, word_tokens

PASSAGES_PER_STORY = 10
STORY_WORDS = 400
PASSAGE_WORDS = 20  # without function words, so about 40 as spoken
NAME_SHARE = 0.05
REPEAT_SHARE = 0.3
MISHEARD_SHARE = 0.3


def passages(corpus, count, queries):
    """Term counts of the passages and of the queries."""
    draw, stories = np.random.default_rng(0), count // PASSAGES_PER_STORY
    by_label = _word_frequencies(corpus)
    bags = np.concatenate(
        [
            draw.choice(words, (-(-stories // len(by_label)), STORY_WORDS), p=shares)
            for words, shares in by_label
        ]
    )
    names = draw.random(bags.shape) < NAME_SHARE
    bags[names] = draw.integers(0, min(2 * count, TERM_SPACE // 2), names.sum())
    for place in range(1, STORY_WORDS):
        repeats = np.flatnonzero(draw.random(len(bags)) < REPEAT_SHARE)
        bags[repeats, place] = bags[repeats, draw.integers(0, place, len(repeats))]

    def drawn(size):
        story = draw.integers(0, stories, (size, 1))
        return bags[story, draw.integers(0, STORY_WORDS, (size, PASSAGE_WORDS))]

    heard = drawn(queries)
    heard = np.where(draw.random(heard.shape) < MISHEARD_SHARE, drawn(queries), heard)
    return _counted(drawn(count)), _counted(heard)


def _word_frequencies(corpus):
    numbers, by_label = {}, {}
    for example in corpus.texts:
        tokens = "".join(map(word_tokens, example.content.split())).split()
        words = (numbers.setdefault(token, len(numbers)) for token in tokens if token[0] == WORD)
        by_label.setdefault(example.label, Counter()).update(words)
    return [
        (np.array(list(counts), np.int32), np.array(list(counts.values())) / counts.total())
        for counts in by_label.values()
    ]


def _counted(words):
    terms = (words.astype(np.int64) * 1_000_003 % (TERM_SPACE // 2)) * 2 + 1
    offsets = np.arange(0, words.size + 1, PASSAGE_WORDS)
    matrix = csr_array((np.ones(words.size, np.float32), terms.ravel(), offsets))
    matrix.sum_duplicates()
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)
