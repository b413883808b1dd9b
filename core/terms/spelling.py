"""Bringing written text and decoder output to one spelling.

A token is a letter for its kind, then its spelling, then a space: "wtennis ", "c经 ", "sjing1 ".
"""

import re
import unicodedata

from latticetag.core.speech import Content
from latticetag.core.terms.empty_words import FUNCTION_WORDS, HESITATIONS
from latticetag.core.terms.numerals import say_in_chinese, say_in_english
from latticetag.core.terms.pinyin import read_aloud
from latticetag.core.terms.remembered import remembered

WORD, FUNCTION_WORD, CHARACTER, SYLLABLE = "w", "f", "c", "s"
LONGEST_SPELLING = 64

HAN = re.compile("[〇㐀-鿿]")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff〇ぁ-ゖァ-ヺー㐀-鿿"  # Thai to Chinese
_MARKS = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"  # vowel signs, which \w leaves out
_PIECE = re.compile(rf"([{_UNSPACED}])|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)")
_UNSPOKEN = re.compile(r"^<.*>$|^\[.*\]$|(?<=\w)\(\d+\)$|['’]s\b|['’]|(?<=\b[a-z])\.")
_SYLLABLE = re.compile(r"([bcdfghjklmnpqrstwxyz]?h?[aeiouv]{1,3}(?:ng?|r)?|ng?)([0-5]?)")
_SPELT_OUT = re.compile(r" [a-zA-Z]\.?(?: [a-zA-Z]\.?(?:'[sS])?(?![^\s,;:!?]))+")


def split_words(text: str) -> list[str]:
    """The words of a text as written. Letters said one by one are joined: "u k" is "uk"."""
    if not text.isascii() and HAN.search(text):
        import rjieba

        text = say_in_chinese(unicodedata.normalize("NFKC", text))
        text = " ".join(rjieba.cut(text.encode(errors="replace").decode()))
    words = text.split()
    joined, changes = _SPELT_OUT.subn(_join_letters, f" {' '.join(words)}")
    return joined.split() if changes else words


@remembered
def word_tokens(spelling: str) -> str:
    """The tokens of one written or decoded word, for a model of words."""
    plain = _plain(spelling)
    if plain.isascii() and plain.isalpha():
        return _word(plain)
    pieces = _PIECE.findall(say_in_english(plain))
    return "".join(f"{CHARACTER}{char} " if char else _word(word) for char, word in pieces)


@remembered
def pinyin_tokens(spelling: str) -> str:
    """The tokens of a syllable or a Chinese word. A syllable without a tone gets tone 0."""
    plain = _plain(spelling).replace("ü", "v").replace("u:", "v")
    if not re.search("[a-z][0-5]", plain):
        plain = say_in_chinese(plain)
    tokens = []
    for piece in re.findall(rf"{HAN.pattern}+|[a-z]+[0-5]?", plain):
        for sound in read_aloud(piece) if HAN.match(piece) else [piece]:
            if match := _SYLLABLE.fullmatch(sound):
                tone = {"": "0", "0": "5"}.get(match[2], match[2])
                tokens.append(f"{SYLLABLE}{match[1]}{tone} ")
            else:
                tokens.append(_word(sound))
    return "".join(tokens)


def has_words(content: Content) -> bool:
    """Whether there is more than silence, hesitation and punctuation."""
    words = content.split() if isinstance(content, str) else content.words
    return any(map(word_tokens, words))


@remembered
def readable(spelling: str) -> str:
    """A word as evidence shows it, in lower case and without punctuation. "" if it says little."""
    word = re.sub(r"^\W+|\(\d+\)$|\W+$", "", spelling[:LONGEST_SPELLING]).lower()
    return "" if _plain(word) in FUNCTION_WORDS or (len(word) == 1 and word.isascii()) else word


def _plain(spelling: str) -> str:
    folded = unicodedata.normalize("NFKC", spelling[:LONGEST_SPELLING]).casefold().strip('.,"')
    return folded if folded.isalpha() else _UNSPOKEN.sub("", folded)


def _word(word: str) -> str:
    kind = FUNCTION_WORD if word in FUNCTION_WORDS else WORD
    return "" if word in HESITATIONS else f"{kind}{word} "


def _join_letters(match: re.Match[str]) -> str:
    letters = match[0].replace(" ", "").replace(".", "")
    # "a b b c report" may start with the article, and "a b c" may not.
    return f" {letters} {letters[1:] if letters[0] in 'aA' and len(letters) > 2 else ''}"
