import csv

from latticetag.streams.demo import CHANNELS, SAMPLE
from tests.commands import json_lines, latticetag


def test_the_demo_finds_the_stories_and_gives_the_adverts_no_label():
    truth = {}
    for channel in CHANNELS:
        with (SAMPLE / f"{channel}.tsv").open() as table:
            truth |= {
                row["id"]: row["label"] or None for row in csv.DictReader(table, delimiter="\t")
            }
    records = json_lines(latticetag("demo", "--json").stdout)
    live = {record["id"]: record["label"] for record in records if "id" in record}
    settled = {id: story["label"] for story in records for id in story.get("segments", ())}
    assert live.keys() == truth.keys()
    assert sum(live[id] == truth[id] for id in truth) >= 0.85 * len(truth)
    assert sum(settled.get(id) == truth[id] for id in truth) >= 0.9 * len(truth)
    nulls = [id for id in live if live[id] is None]
    assert len(nulls) >= 2 and all(truth[id] is None for id in nulls)


def test_the_sample_is_small():
    assert sum(path.stat().st_size for path in SAMPLE.rglob("*")) < 3_000_000


def test_export_copies_the_sample_but_never_over_changes(tmp_path):
    latticetag("demo", "--export", tmp_path / "sample")
    latticetag("demo", "--export", tmp_path / "sample")
    assert len(list((tmp_path / "sample").rglob("*"))) == len(list(SAMPLE.rglob("*")))
    (tmp_path / "sample/examples.tsv").write_text("mine")
    done = latticetag("demo", "--export", tmp_path / "sample", status=1)
    assert "examples.tsv would be overwritten" in done.stderr
    assert (tmp_path / "sample/examples.tsv").read_text() == "mine"
