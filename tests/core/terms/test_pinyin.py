import random

from pypinyin import Style, lazy_pinyin
from pypinyin.constants import PHRASES_DICT

from latticetag.core.terms.pinyin import read_aloud


def by_pypinyin(word):
    return lazy_pinyin([word], Style.TONE3, "ignore", neutral_tone_with_five=True)


def test_a_phrase_changes_how_its_characters_are_read():
    assert read_aloud("银行") == ["yin2", "hang2"]
    assert read_aloud("行绿的") == ["xing2", "lv4", "de5"]


def test_characters_and_phrases_are_read_as_pypinyin_reads_them():
    characters = ["〇", *map(chr, range(ord("㐀"), ord("鿿") + 1))]
    for word in characters + random.Random(0).sample(sorted(PHRASES_DICT), 10_000):
        assert read_aloud(word) == by_pypinyin(word), word
