import math
import random
from collections import Counter
from itertools import product

import pytest

from latticetag.core import Network
from latticetag.core.terms import CORE, Heard
from latticetag.core.terms.ngrams import LEAST_COUNT, Ngrams
from latticetag.core.terms.spelling import split_words


def counts(heard, units="words", plain=False):
    terms = Ngrams(units, plain).count(heard)
    return dict(zip(terms.ids.tolist(), terms.counts.tolist(), strict=True))


def of_text(text, units="words"):
    return counts(Heard(None, split_words(text)), units)


def core(found):
    return {term for term in found if term & CORE}


@pytest.mark.parametrize(
    ("written", "decoded"),
    [
        ("The UK's Economy.", "the u k economy"),
        ("BBC news", "b. b. c. NEWS"),
        ("U.S. troops", "u s troops"),
        ("read it", "<s> read(2) [noise] um it </s>"),
        ("an all-star team", "an all star team"),
        ("$1.5bn", "one point five billion dollars"),
        ("25% in 1999", "twenty five percent in nineteen ninety nine"),
        ("the 21st of 2,300", "the twenty first of two thousand three hundred"),
        ("don’t", "don't"),
        ("Ｇ７ ＣＡＦÉ", "g seven cafe\u0301"),
        ("经济建设", "经 济 建 设"),
    ],
)
def test_written_and_decoded_words_meet(written, decoded):
    assert of_text(written) == of_text(decoded) != {}


@pytest.mark.parametrize(
    ("written", "decoded"),
    [
        ("经济建设。", "jing1 ji4 jian4 she4"),
        ("银行", "yin2 hang2"),
        ("绿的", "LÜ4 de5"),
        ("2018年", "er4 ling2 yi1 ba1 nian2"),
        ("25%", "bai3 fen1 zhi1 er4 shi2 wu3"),
        ("105", "yi1 bai3 ling2 wu3"),
    ],
)
def test_chinese_text_and_syllables_meet(written, decoded):
    assert core(of_text(written, "pinyin")) == core(of_text(decoded, "pinyin")) != set()


def test_a_wrong_or_missing_tone_changes_only_the_fine_terms():
    right, wrong, none = (of_text(text, "pinyin") for text in ("jing1 ji4", "jing1 ji2", "jing ji"))
    assert core(right) == core(wrong) == set(none)
    assert right != wrong


def test_spelt_out_letters_in_a_network_meet_the_written_name():
    network = Network.from_slots({word: 0.9} for word in ("a", "b.", "b.", "c.", "film"))
    assert core(of_text("BBC")) < core(counts(Heard(network, None)))


def test_a_misheard_ending_keeps_some_terms():
    assert of_text("elections").keys() & of_text("electioneer").keys()


@pytest.mark.parametrize("seed", range(30))
def test_expected_counts_equal_those_of_enumerated_paths(seed):
    draw, slots = random.Random(seed), []
    for _ in range(4):
        words = draw.sample(["", "ma1", "ma3", "shi4", "经济", "ji4"], 2)
        chance = draw.choice([0.5, 0.6, 0.7])
        slots.append(dict(zip(words, (chance, 1 - chance), strict=True)))
    expected = Counter()
    for path in product(*(slot.items() for slot in slots)):
        chance = math.prod(p for _, p in path)
        for term, count in counts(Heard(None, [word for word, _ in path]), "pinyin").items():
            expected[term] += chance * count
    likely = {term: count for term, count in expected.items() if count >= LEAST_COUNT}
    assert counts(Heard(Network.from_slots(slots), None), "pinyin") == pytest.approx(likely, 1e-4)


def test_the_best_path_and_the_network_share_a_word_equally():
    network = Network.from_slots([{"goal": 0.6, "gold": 0.4}])
    (goal,), (gold,) = core(of_text("goal")), core(of_text("gold"))
    found = counts(Heard(network, ["gold"]))
    assert (found[goal], found[gold]) == pytest.approx((0.3, 0.7))


def test_plain_counts_ignore_posteriors():
    network = Network.from_slots([{"ma1": 0.9, "shi4": 0.1}])
    assert set(counts(Heard(network, None), "pinyin", plain=True).values()) == {1.0}


def test_a_long_text_is_learnt_whole_and_in_passages():
    words = [f"w{number}" for number in range(125)]
    whole, *pieces = (passage.path for passage in Heard(None, words).passages())
    assert whole == words == [word for piece in pieces for word in piece]
    assert len(pieces) == 3
    network = Network.from_slots({word: 1.0} for word in words)
    assert [p.network.consensus() for p in Heard(network, None).passages()] == [whole, *pieces]
