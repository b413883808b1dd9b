"""One made-up utterance of any length, as each recogniser would write it.

The readers' benchmark times these files, and the tests read them back.
"""

import json
import math
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

VOCABULARY = ("rain", "floods", "café", "markets", "fell", "o'clock", "goal", "late", "vote", "tax")
SYMBOLS = {0: "<eps>"} | dict(enumerate(VOCABULARY, 1))
SURE = 0.75  # each word's posterior; its rival has the rest
FRAMES = 25  # of 10 ms, a word


class Word(NamedTuple):
    symbol: int
    rival: int
    start: float
    end: float

    @property
    def text(self) -> str:
        return SYMBOLS[self.symbol]


Words = Sequence[Word]


def speech(length: int) -> list[Word]:
    symbols = [n * (n + 1) // 2 % len(VOCABULARY) + 1 for n in range(length)]
    pace = FRAMES / 100
    return [
        Word(s, s % len(VOCABULARY) + 1, n * pace, (n + 1) * pace) for n, s in enumerate(symbols)
    ]


def _arcs(words: Words) -> Iterator[tuple[int, int, float]]:
    """Source, symbol and posterior."""
    for node, word in enumerate(words):
        yield node, word.symbol, SURE
        yield node, word.rival, 1 - SURE


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _json(document: Any) -> bytes:
    return json.dumps(document, ensure_ascii=False, indent=1).encode()


def _transcript(words: Words) -> str:
    return " ".join(word.text for word in words)


def _phrases(words: Words) -> list[Words]:
    return [words[at : at + 8] for at in range(0, len(words), 8)]


def slf(words: Words) -> bytes:
    links = (
        f"J={n} S={at} E={at + 1} W={SYMBOLS[symbol]} a={12 * math.log(p):.6f} l=-1.5"
        for n, (at, symbol, p) in enumerate(_arcs(words))
    )
    nodes = (f"I={n} t={n * FRAMES / 100}" for n in range(len(words) + 1))
    return _lines(
        "VERSION=1.0", "lmscale=12", f"N={len(words) + 1} L={2 * len(words)}", *nodes, *links
    )


def kaldi_text(words: Words, key: str = "news") -> bytes:
    ids = "_".join(["1234"] * FRAMES)
    arcs = (f"{at}\t{at + 1}\t{s}\t{-math.log(p):.6f},-60.5,{ids}" for at, s, p in _arcs(words))
    return _lines(f"{key} ", *arcs, str(len(words)), "")


def kaldi_binary(words: Words, key: str = "news") -> bytes:
    parts = [key.encode(), b" \xd6\xfd\xb2\x7e\6\0\0\0vector\x10\0\0\0compactlattice44"]
    parts.append(struct.pack("<iiQqqq", 2, 0, 0, 0, len(words) + 1, 0))
    for at, symbol, p in _arcs(words):
        if p == SURE:
            parts.append(struct.pack("<ffiq", math.inf, math.inf, 0, 2))
        weight = (-math.log(p), -60.5, FRAMES, *[1234] * FRAMES)
        parts.append(struct.pack(f"<iiffi{FRAMES}ii", symbol, symbol, *weight, at + 1))
    return b"".join([*parts, struct.pack("<ffiq", 0, 0, 0, 0)])


def sausage_text(words: Words) -> bytes:
    bins = (f"[ 0 1 ] [ {w.symbol} {SURE} {w.rival} {1 - SURE} ]" for w in words)
    return _lines(f"news {' '.join(bins)} ")


def sausage_binary(words: Words) -> bytes:
    layout = struct.Struct("<bibibfbibf")
    bins = (layout.pack(4, 2, 4, w.symbol, 4, SURE, 4, w.rival, 4, 1 - SURE) for w in words)
    return b"news \0B" + struct.pack("<bi", 4, len(words)) + b"".join(bins)


def mesh(words: Words) -> bytes:
    slots = (
        f"align {n} {w.text} {SURE / 2} {SYMBOLS[w.rival]} {(1 - SURE) / 2}\n"
        f"info {n} {w.text} {w.start} {w.end - w.start} -80 -2 : :"
        for n, w in enumerate(words)
    )
    return _lines("name news", f"numaligns {len(words)}", "posterior 0.5", *slots)


def ctm(words: Words) -> bytes:
    return _lines(*(f"news A {w.start:.2f} {w.end - w.start:.2f} {w.text} {SURE}" for w in words))


def _timed(words: Words, confidence: str, space: str = "") -> list[dict[str, Any]]:
    return [
        {"word": space + w.text, "start": w.start, "end": w.end, confidence: SURE} for w in words
    ]


def vosk(words: Words) -> bytes:
    return _json({"result": _timed(words, "conf"), "text": _transcript(words)})


def whisper(words: Words) -> bytes:
    segments = [
        {"start": p[0].start, "end": p[-1].end, "text": _transcript(p), "avg_logprob": -0.1}
        | {"words": _timed(p, "probability", " ")}
        for p in _phrases(words)
    ]
    return _json({"text": _transcript(words), "segments": segments})


def whisper_cpp(words: Words) -> bytes:
    def entry(text: str, run: Words) -> dict[str, Any]:
        return {"text": text, "offsets": {"from": run[0].start * 1000, "to": run[-1].end * 1000}}

    entries = [
        entry(_transcript(p), p) | {"tokens": [entry(f" {w.text}", [w]) | {"p": SURE} for w in p]}
        for p in _phrases(words)
    ]
    return _json({"result": {"language": "en"}, "transcription": entries})


def sherpa_onnx(words: Words) -> bytes:
    return _json(
        {
            "text": _transcript(words),
            "tokens": [piece for w in words for piece in (f" {w.text[:2]}", w.text[2:])],
            "timestamps": [time for w in words for time in (w.start, w.start + 0.1)],
            "ys_log_probs": [math.log(SURE) / 2] * (2 * len(words)),
        }
    )


def aws(words: Words) -> bytes:
    items = [
        {"start_time": str(w.start), "end_time": str(w.end), "type": "pronunciation"}
        | {"alternatives": [{"content": w.text, "confidence": str(SURE)}]}
        for w in words
    ]
    stop = {"type": "punctuation", "alternatives": [{"content": ".", "confidence": "0.0"}]}
    return _json({"jobName": "news", "results": {"items": [*items, stop]}})


def google(words: Words) -> bytes:
    def result(phrase: Words) -> dict[str, Any]:
        timed = [
            {"word": w.text, "startTime": f"{w.start}s", "endTime": f"{w.end}s"} for w in phrase
        ]
        best = {"transcript": _transcript(phrase), "confidence": SURE, "words": timed}
        return {"alternatives": [best]}

    return _json({"results": [result(phrase) for phrase in _phrases(words)]})


def azure(words: Words) -> bytes:
    def ticks(run: Words) -> dict[str, Any]:
        seconds = run[-1].end - run[0].start
        return {"offsetInTicks": run[0].start * 1e7, "durationInTicks": seconds * 1e7}

    def phrase(run: Words) -> dict[str, Any]:
        timed = [ticks([w]) | {"word": w.text} for w in run]
        best = {"confidence": SURE, "lexical": _transcript(run), "words": timed}
        return ticks(run) | {"recognitionStatus": "Success", "nBest": [best] * 3}

    return _json({"recognizedPhrases": [phrase(run) for run in _phrases(words)]})


def deepgram(words: Words) -> bytes:
    best = {"transcript": _transcript(words), "words": _timed(words, "confidence")}
    return _json({"metadata": {}, "results": {"channels": [{"alternatives": [best]}]}})


def srt(words: Words) -> bytes:
    def clock(time: float) -> str:
        return f"{time // 3600:02.0f}:{time // 60 % 60:02.0f}:{time % 60:06.3f}".replace(".", ",")

    cues = enumerate(_phrases(words), 1)
    return _lines(
        *(f"{n}\n{clock(p[0].start)} --> {clock(p[-1].end)}\n{_transcript(p)}\n" for n, p in cues)
    )


def webvtt(words: Words) -> bytes:
    return b"WEBVTT\n\n" + srt(words).replace(b",", b".")


def whisper_tsv(words: Words) -> bytes:
    rows = (
        f"{p[0].start * 1000:.0f}\t{p[-1].end * 1000:.0f}\t{_transcript(p)}"
        for p in _phrases(words)
    )
    return _lines("start\tend\ttext", *rows)


def text(words: Words) -> bytes:
    return _lines(*map(_transcript, _phrases(words)))


WRITERS: dict[str, Callable[[Words], bytes]] = {
    writer.__name__: writer
    for writer in (
        *(slf, kaldi_text, kaldi_binary, sausage_text, sausage_binary, mesh, ctm),
        *(vosk, whisper, whisper_cpp, sherpa_onnx, aws, google, azure, deepgram),
        *(srt, webvtt, whisper_tsv, text),
    )
}
