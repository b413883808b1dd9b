import math

import pytest

from latticetag.core import ModelError, Network
from latticetag.core.terms import Heard
from latticetag.core.terms.dictionary import Dictionary, Found, compete


def words_found(entries, slots, plain=False):
    terms = Dictionary.of(entries, plain).count(Heard(Network.from_slots(slots), None))
    return {terms.spellings[at]: n for at, n in zip(terms.origins, terms.counts, strict=True)}


def test_a_word_is_recovered_when_its_last_syllable_is_second_in_its_slot():
    slots = [{"jing1": 0.9}, {"ji4": 0.8}, {"jian4": 0.7}, {"she3": 0.6, "she4": 0.4}]
    found = words_found(["经济", "建设", "经济建设"], slots)
    assert found == pytest.approx({"经济建设": math.exp(-1e-6), "经济": 0.72, "建设": 0.28})


def test_a_long_word_needs_one_top_arc():
    slots = [{"a1": 0.6, syllable: 0.4} for syllable in ("he2", "nan2", "ren2")]
    assert words_found(["河南人"], slots) == {}
    assert list(words_found(["河南人"], [*slots[:2], {"ren2": 1.0}])) == ["河南人"]


def test_the_competition_of_the_papers_figure_5():
    listed = [
        ("he2 nan2 ren2", 2, -0.000001),
        ("san1 shi2 si4", 5, -0.000001),
        ("you2 guan4 che1", 11, -0.000001),
        ("shen2 me5", 1, -0.023803),
        ("guan4 che4", 12, -0.107507),
        ("san1 shi2", 5, -0.272582),
        ("zhe4 yang4", 9, -0.276518),
        ("shi2 si4", 6, -0.282238),
        ("si4 qian1", 7, -0.442879),
        ("zhe4 zhong3", 9, -0.481976),
        ("nan2 ren2", 3, -0.483192),
    ]
    kept = compete(Found(tuple(word.split()), slot, score) for word, slot, score in listed[::-1])
    lost = {word for word, _, _ in listed} - {" ".join(word.syllables) for word in kept}
    assert lost == {"shen2 me5", "guan4 che4", "zhe4 zhong3"}


def test_counts_add_up_by_posterior_or_plainly():
    slots = [{"jing1": 0.5}, {"": 0.9, "a1": 0.1}, {"ji4": 0.6}, {"jing1": 1.0}, {"ji4": 0.2}]
    assert words_found(["经济"], slots) == pytest.approx({"经济": 0.5})
    assert words_found(["经济"], slots, plain=True) == {"经济": 2}


def test_entries_may_be_pinyin_or_carry_counts():
    assert Dictionary.of(["经济 120 n", "Jian4 she4", "", "的"], False).words == [
        "经济",
        "jian4 she4",
    ]
    with pytest.raises(ModelError, match="no words of 2 to 4 syllables"):
        Dictionary.of(["的"], False)
