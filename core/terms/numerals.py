"""Numbers as a newsreader says them, because decoders write words and editors write digits."""

import re

_SMALL = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
]
_TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SCALES = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "yen"}
_SUFFIXES = {"%": "percent", "m": "million", "bn": "billion", "k": "thousand"}
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_SCALES = ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十"))
_LONGEST = 12  # digits; a longer run is a code and is read digit by digit

_NUMBER = r"(?P<whole>[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.(?P<fraction>[0-9]+))?"
_ENGLISH = re.compile(rf"(?P<currency>[$£€¥])?{_NUMBER}(?P<suffix>%|(?:m|bn|k|st|nd|rd|th)\b)?")
_CHINESE = re.compile(rf"{_NUMBER}(?P<suffix>[%年])?")


def say_in_english(text: str) -> str:
    """Lower-case text with "$1.5bn" as "one point five billion dollars", and so on."""
    return _ENGLISH.sub(_english_number, text)


def say_in_chinese(text: str) -> str:
    """The text with "2018年" as "二零一八年", "25%" as "百分之二十五", and so on."""
    return _CHINESE.sub(_chinese_number, text)


def _english_number(match: re.Match[str]) -> str:
    digits, suffix = match["whole"].replace(",", ""), match["suffix"]
    if len(digits) > _LONGEST:
        words = [_SMALL[int(digit)] for digit in digits]
    elif re.fullmatch("1[1-9][1-9].|20[1-9].", match[0]):  # a year
        words = _english(int(digits[:2])) + _english(int(digits[2:]))
    else:
        words = _english(int(digits))
    if match["fraction"]:
        words += ["point", *(_SMALL[int(digit)] for digit in match["fraction"])]
    if suffix in _SUFFIXES:
        words.append(_SUFFIXES[suffix])
    elif suffix:
        words[-1] = _ORDINALS.get(words[-1], re.sub("y$", "ie", words[-1]) + "th")
    if match["currency"]:
        words.append(_CURRENCIES[match["currency"]])
    return f" {' '.join(words)} "


def _english(number: int) -> list[str]:
    for size, name in _SCALES:
        if number >= size:
            count, rest = divmod(number, size)
            return [*_english(count), name, *(_english(rest) if rest else [])]
    if number < 20:
        return [_SMALL[number]]
    return [_TENS[number // 10], *(_english(number % 10) if number % 10 else [])]


def _chinese_number(match: re.Match[str]) -> str:
    digits, suffix = match["whole"].replace(",", ""), match["suffix"] or ""
    if len(digits) > _LONGEST or (suffix == "年" and len(digits) == 4):
        said = _han_digits(digits)
    else:
        said = re.sub("^一十", "十", _chinese(int(digits)))
    if match["fraction"]:
        said += "点" + _han_digits(match["fraction"])
    return f"百分之{said}" if suffix == "%" else said + suffix


def _chinese(number: int) -> str:
    for size, name in _HAN_SCALES:
        if number >= size:
            count, rest = divmod(number, size)
            gap = "零" if rest < size // 10 else ""
            return _chinese(count) + name + (gap + _chinese(rest) if rest else "")
    return _HAN_DIGITS[number]


def _han_digits(digits: str) -> str:
    return "".join(_HAN_DIGITS[int(digit)] for digit in digits)
