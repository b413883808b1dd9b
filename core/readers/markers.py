"""What recognisers write that is not a word."""

import re
from functools import lru_cache

_MARKER = re.compile(
    r"""
    !\w+                      # !NULL, !SENT_END, !SIL
    | <[^<>]*>                # <s>, <eps>, <unk>
    | \[.*\] | \{.*\}         # [noise], {breath}
    | \*.+\* | \+\+.+\+\+     # *DELETE*, *noevent*, ++UH++
    | %[^\W\d]+               # %HESITATION
    | -pau- | @reject@ | @ | SIL | SPN | NSN
    """,
    re.VERBOSE,
)
_VARIANT = re.compile(r"(?<=.)\([0-9]+\)$")
_MARKER_IN_TEXT = re.compile(r"(?<!\S)(?:![A-Z_]+|\*\w+\*|\+\+\w+\+\+|%[A-Z]+)(?!\S)")
_BRACKETED = re.compile(r"<[^<>\s]{1,40}>|\[[^\[\]]{1,40}\]|(?<=\w)\([0-9]\)")


@lru_cache(maxsize=1 << 16)
def spoken(token: str) -> str:
    """The word without its pronunciation variant, or "" for silence, noise and markers."""
    word = _VARIANT.sub("", token.strip())
    return "" if _MARKER.fullmatch(word) else word


def spoken_text(transcript: str) -> str:
    """A recogniser's transcript without its markers."""
    return " ".join(_MARKER_IN_TEXT.sub(" ", _BRACKETED.sub(" ", transcript)).split())
