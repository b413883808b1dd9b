"""A cache for functions of one word."""

from collections.abc import Callable

MOST_WORDS = 1 << 16


class _Answers(dict[str, str]):
    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        answer = self._function(word)
        if len(self) >= MOST_WORDS:
            self.clear()
        if len(word) < 100:
            self[word] = answer
        return answer


def remembered(function: Callable[[str], str]) -> Callable[[str], str]:
    """A segment asks about a hundred words, and a plain look-up is twice as quick as lru_cache."""
    return _Answers(function).__getitem__
