"""How Chinese characters are read, by pypinyin's dictionaries.

Its own code holds them in 58 MB, for all readings in all styles. A worker needs a fifth of that.
"""

import json
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_TONES = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0300": "4"}


def read_aloud(word: str) -> list[str]:
    """Such as ["yin2", "hang2"]. Only a known phrase changes how a character is read."""
    readings = _readings()
    return (readings.get(word) or " ".join(readings.get(each, "") for each in word)).split()


@cache
def _readings() -> dict[str, str]:
    # Made anew, or its keys would pin the memory in which the whole dictionaries were parsed.
    readings: dict[str, str] = json.loads(json.dumps(_usual_readings()))
    return readings


def _usual_readings() -> dict[str, str]:
    """Of every character, and of each phrase that does not sound like its characters."""
    numbered = cache(_numbered)
    readings = {
        chr(int(code)): numbered(sounds.partition(",")[0])
        for code, sounds in _dictionary("pinyin_dict.json").items()
    }
    for phrase, sounds in _dictionary("phrases_dict.json").items():
        syllables = [numbered(choices[0]) for choices in sounds]
        if syllables != list(map(readings.get, phrase)):
            readings[phrase] = " ".join(syllables)
    return readings


def _dictionary(name: str) -> Any:
    package = find_spec("pypinyin")
    assert package and package.origin
    return json.loads(Path(package.origin).with_name(name).read_bytes())


def _numbered(syllable: str) -> str:
    """From "lǜ" to "lv4". The neutral tone is 5."""
    letters = unicodedata.normalize("NFD", syllable).replace("u\u0308", "v")
    tone = next((number for mark, number in _TONES.items() if mark in letters), "5")
    return "".join(letter for letter in letters if letter not in _TONES) + tone
