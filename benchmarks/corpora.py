"""The corpora that the benchmarks read. docs/accuracy.md describes their layout."""

import csv
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from latticetag.core import Example, Recipe
from latticetag.core.network import to_network
from latticetag.core.readers import ReadOptions, read_symbols
from latticetag.streams.files import on_air, read_examples, read_rows

ACOUSTIC_SCALE = 0.0625


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@dataclass(frozen=True)
class Corpus:
    """One with words.txt is Mandarin, in Kaldi archives. The other kind is English, in SLF."""

    folder: Path

    @property
    def name(self):
        return self.folder.name

    @property
    def units(self):
        return "pinyin" if (self.folder / "words.txt").exists() else "words"

    @cached_property
    def options(self):
        if self.units == "words":
            return ReadOptions()
        with (self.folder / "words.txt").open("rb") as file:
            return ReadOptions(symbols=read_symbols(file, "words"), acoustic_scale=ACOUSTIC_SCALE)

    def recipe(self, preset="default"):
        return Recipe.of(preset, self.units)

    def archive(self, part):
        return self.folder / f"{part}.lat.txt.gz" if self.units == "pinyin" else None

    @cached_property
    def texts(self):
        name = "text.tsv" if self.units == "pinyin" else "train.tsv"
        return list(read_examples([self.folder / name]))

    def training_lattices(self):
        if self.units == "words":
            return iter(())
        tables = [self.folder / "train.tsv"]
        return read_examples(tables, self.options, lattices=self.archive("train"))

    @cached_property
    def examples(self):
        """All the training data, as the default recipe hears it."""
        heard = (replace(e, content=to_network(e.content)) for e in self.training_lattices())
        return [*self.texts, *heard]

    @cached_property
    def transcribed(self):
        """All the training data, with the 1-best in place of each lattice."""
        spoken = table(self.folder / "train.tsv") if self.units == "pinyin" else []
        return [*self.texts, *(Example(r["id"], r["label"], r["onebest"]) for r in spoken)]

    @cache  # noqa: B019 (a corpus lives as long as the benchmark)
    def rows(self, part):
        tables = [self.folder / f"{part}.tsv"]
        return list(read_rows(tables, self.options, lattices=self.archive(part)))

    def references(self, part):
        return [line["reference"].split() for line in table(self.folder / f"{part}.tsv")]

    def running_order(self, part):
        """The rows of a broadcast, with their stories, on one clock."""
        by_id = {row.segment.id: row for row in self.rows(part)}
        order = table(self.folder / f"{part}.broadcast.tsv")
        return on_one_clock([replace(by_id[line["id"]], story=line["story"]) for line in order])


def on_one_clock(rows):
    aired = on_air((row.segment for row in rows), "benchmark", aired_at=1.7e9)
    return [replace(row, segment=segment) for row, segment in zip(rows, aired, strict=True)]


def both(folder):
    return [Corpus(Path(folder) / name) for name in ("en", "zh")]
