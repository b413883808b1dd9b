"""Data unlike the main corpora: many labels, few or unequal examples, articles, human speech."""

import csv
import random
import re
from collections import Counter
from functools import partial
from itertools import groupby
from typing import NamedTuple

from benchmarks.corpora import Corpus, table
from benchmarks.peers import linear_svm
from latticetag.core import Network

SEPARATOR = "\t<=>\t"
WINDOW_WORDS = 100


class Case(NamedTuple):
    label: str
    content: Network | str
    onebest: str | None = None

    @property
    def text(self):
        if isinstance(self.content, str):
            return self.content
        return self.onebest or " ".join(self.content.consensus())


def cases(folder, part):
    """Each is a name, what to teach, what to ask, and the peers. Dev and test ask other rows."""
    half = slice(part == "test", None, 2)
    for name in ("toutiao", "thucnews"):
        rows = table(folder / "zh-many-labels" / f"{name}.tsv")
        headlines = [Case(row["label"], row["text"]) for row in rows]
        random.Random(0).shuffle(headlines)
        taught, asked = headlines[6000:36000], headlines[:6000][half]
        yield f"{name}, {len(_by_label(taught))} labels", taught, asked, _svms("char")
        yield f"{name}, 5 examples a label", _first(taught, [5] * 15), asked, _svms("char")

    english = Corpus(folder / "en")
    articles = [Case(example.label, example.content) for example in english.texts]
    spoken = [Case(r.label, r.segment.content, r.segment.onebest) for r in english.rows(part)]
    yield "en, whole articles", articles, spoken, _svms("word")
    yield "en, 5 articles a label", _first(articles, [5] * 5), spoken, _svms("word")
    yield "en, 170 to 3 articles", _first(articles, [170, 60, 20, 8, 3]), spoken, _svms("word")

    calls = _restaurant_calls(folder)
    middle = len(calls) // 2
    yield "restaurant calls", calls[:middle], calls[middle:][half], _svms("word")
    taught, asked = _earnings_calls(folder)
    yield "earnings calls", taught, asked[half], _svms("word")


def call_transcripts(folder):
    """The recogniser's best guess at each turn of the restaurant calls."""
    lines = (folder / "human/dstc2/valid.nbest.txt").read_text().splitlines()
    turns = (line.split(SEPARATOR) for line in lines)
    return [(heard.split("[USR]")[1].split("[SEP]")[0].strip(), acts) for heard, _, acts in turns]


def _svms(analyzer):
    svms = [
        linear_svm(class_weight=weights, analyzer=analyzer, ngram_range=(1, longest))
        for longest in (1, 2)
        for weights in (None, "balanced")
    ]
    if analyzer == "char":  # punctuation shows a headline's style, but is never spoken
        unpunctuated = partial(re.sub, r"[\W_]", "")
        svms.append(linear_svm(analyzer="char", ngram_range=(1, 2), preprocessor=unpunctuated))
    return svms


def _by_label(cases):
    ordered = sorted(cases, key=lambda case: case.label)
    return [list(group) for _, group in groupby(ordered, key=lambda case: case.label)]


def _first(cases, counts):
    groups = zip(_by_label(cases), counts, strict=False)
    return [case for group, count in groups for case in group[:count]]


def _restaurant_calls(folder):
    """Networks, labelled with their set of dialogue acts if at least 20 turns have that set."""
    turns = []
    for line in (folder / "human/dstc2/valid.wcn.txt").read_text().splitlines():
        _, network, acts = line.split(SEPARATOR)
        slots = {}
        for word, slot, posterior in (entry.split(":") for entry in network.split()[1:-1]):
            slots.setdefault(slot, {})[word] = float(posterior)
        filled = (slot | {"": max(1 - sum(slot.values()), 0)} for slot in slots.values())
        if acts and slots:
            label = "+".join(sorted({act.split("-")[0] for act in acts.split(";")}))
            turns.append(Case(label, Network.from_slots(filled)))
    sizes = Counter(turn.label for turn in turns)
    return [turn for turn in turns if sizes[turn.label] >= 20]


def _earnings_calls(folder):
    """Windows of scored words. A sector's first three calls are taught and the rest asked."""
    folder, taught, asked, seen = folder / "human/earnings21", [], [], Counter()
    with (folder / "earnings21-file-metadata.csv").open() as file:
        for call in csv.DictReader(file):
            lines = (folder / "ctm" / f"{call['file_id']}.ctm").read_text().splitlines()
            slots = [{fields[4]: float(fields[5])} for fields in map(str.split, lines)]
            seen[call["sector"]] += 1
            for first in range(0, len(slots), WINDOW_WORDS):
                window = Network.from_slots(slots[first : first + WINDOW_WORDS])
                (taught if seen[call["sector"]] <= 3 else asked).append(
                    Case(call["sector"], window)
                )
    return taught, asked
