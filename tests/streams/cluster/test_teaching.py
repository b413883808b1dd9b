import asyncio
import json
import time
from itertools import count, cycle

from latticetag.core import Example, Model, Recipe
from latticetag.streams import Publisher
from latticetag.streams.cluster.refit import tidy
from latticetag.streams.cluster.snapshots import publish_snapshot
from latticetag.streams.cluster.status import read_status
from tests.streams.harness import traffic
from tests.streams.harness.checker import until
from tests.streams.harness.cluster import model_bytes

OPERA = "the soprano sang an aria at the opera with the orchestra"


def table(cluster, rows):
    path = cluster.folder / "examples.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in [("id", "label", "text"), *rows]))
    return path


def teach(cluster, *examples):
    cluster.as_teacher(lambda teacher: teacher.teach(Example(*example) for example in examples))


def labels_of(model):
    return {example.id: example.label for example in model.examples()}


def test_three_workers_learn_a_new_label_forget_it_and_agree_throughout(cluster):
    cluster.teach_model()
    workers = [cluster.start() for _ in range(3)]
    cluster.shared_by(*workers)
    before = cluster.agreed(*workers)

    cluster.kafka.send(
        "examples", [(0, None, {"version": 1, "id": "o", "label": "arts", "text": OPERA})]
    )
    assert cluster.agreed(*workers) != before
    assert [worker.metric("examples") for worker in workers] == [61] * 3
    answers = [cluster.ask(OPERA, partition) for partition in range(4)]
    assert {(a["label"], a["confidence"], a["model"]) for a in answers} == {
        ("arts", answers[0]["confidence"], workers[0].model())
    }

    assert "no example 'typo'" in cluster.run("forget", "o", "typo", status=1).stderr
    assert cluster.agreed(*workers) == before
    assert cluster.ask(OPERA)["label"] != "arts"
    status = asyncio.run(read_status(cluster.product_settings()))
    assert sorted(n for worker in status.workers for n in worker.partitions) == [0, 1, 2, 3]


def test_the_correction_loop_from_an_empty_cluster_to_a_refit(cluster):
    rows = [*traffic.examples(), ("blank", "sport", "...")]
    taught = cluster.run("teach", table(cluster, rows), status=1).stderr
    assert "blank" in taught and "60 examples" in taught and "no worker is running" in taught
    worker = cluster.start(refit_after=1)
    text = "the referee stopped the league after a storm and flood and thunder and rain"
    wrong = cluster.ask(text, partition=3)
    assert wrong["label"] != "money"

    cluster.run("teach", "--heard", f"{wrong['channel']}/{wrong['id']}", "--label", "money")
    until(lambda: worker.metric("examples") == 61, "the correction")
    assert cluster.ask(text)["label"] == "money"
    until(lambda: worker.metric("refits_total", outcome="done"), "a refit")
    cluster.agreed(worker)
    assert cluster.knowledge().changes_since_fit == 0
    assert cluster.ask(text)["label"] == "money"
    assert "no segment" in cluster.run("teach", "--heard", "x/y", "--label", "z", status=1).stderr


def test_models_switch_whole_roll_back_and_keep_corrections(cluster):
    old, new = cluster.folder / "old.model", cluster.folder / "new.model"
    old.write_bytes(model_bytes())
    Model.train(Example(i, label.upper(), text) for i, label, text in traffic.examples()).save(new)
    cluster.run("teach", "--model", old)
    worker = cluster.start().ready()
    teach(cluster, ("o", "arts", OPERA))
    corrected = cluster.agreed(worker)

    assert "1 earlier lesson" in cluster.run("teach", "--model", new).stderr
    cluster.agreed(worker)
    assert [cluster.ask(text)["label"] for text in ("bank profit loan", OPERA)] == ["MONEY", "arts"]
    cluster.teach_model()
    assert cluster.agreed(worker) == corrected
    cluster.run("teach", "--model", old, "--replace")
    assert cluster.agreed(worker) == Model.load(old).version
    cluster.teach_model()
    assert "o" not in cluster.knowledge()


def test_an_export_is_right_with_no_worker_and_can_be_taught_back(cluster):
    cluster.teach_model()
    cluster.run("relabel", "sport", "games")
    with Publisher(cluster.product_settings()) as publisher:
        publisher.relabel("weather", "sport")  # applied twice, these two would give another result
        publisher.relabel("money", "health")
        publisher.teach(Example("o", "arts", OPERA))
    cluster.run("forget", "--label", "arts")
    cluster.run("export", "-o", cluster.folder / "backup.model")
    backup = Model.load(cluster.folder / "backup.model")
    assert backup.label_counts() == {"games": 15, "sport": 15, "health": 30}

    cluster.teach_model(backup)
    assert cluster.knowledge().version == backup.version
    assert "no label 'arts'" in cluster.run("relabel", "arts", "x", status=1).stderr


def test_nothing_changes_when_lessons_are_compacted_and_their_events_deleted(cluster):
    cluster.teach_model()
    early = cluster.start().ready()
    with Publisher(cluster.product_settings()) as publisher:
        for number in range(30):
            publisher.teach(Example(f"o{number % 7}", f"arts{number % 3}", f"{OPERA} {number}"))
            publisher.relabel("arts1", "music")
            publisher.forget(f"o{number % 5}")
            publisher.forget(f"ex{number}")
    cluster.kafka.send("examples", [(0, None, b"\xc1")])
    version = cluster.agreed(early)
    until(lambda: cluster.kafka.lag("examples") == 0, "the lessons to be kept")
    assert cluster.kafka.values("dead-letters")[0]["topic"].endswith(".examples")

    async def tidy_everything(teacher):
        await tidy(teacher.reader, await teacher.publisher.connect(), time.time() + 60)

    cluster.as_teacher(tidy_everything)
    cluster.kafka.compact("lessons")
    assert len(cluster.kafka.records("examples", afresh=True)) == 1
    assert len(cluster.kafka.table("lessons")) == 7 + 30 + 30
    late = cluster.start()
    cluster.shared_by(early, late)
    assert late.model() == version
    assert len({json.dumps(cluster.ask(OPERA, n)["scores"]) for n in range(4)}) == 1


def test_a_late_refit_never_replaces_a_newer_model(cluster):
    cluster.teach_model()
    teach(cluster, ("o", "arts", OPERA))
    stale = cluster.as_teacher(lambda teacher: teacher.knowledge())
    cluster.teach_model(Model.train([Example("new", "music", "violin and cello")]))

    async def finish_late(teacher):
        producer = await teacher.publisher.connect()
        await publish_snapshot(
            producer, teacher.reader.settings, stale.model.refit(), stale.lineage
        )
        await tidy(teacher.reader, producer, time.time() + 60)

    cluster.as_teacher(finish_late)
    assert labels_of(cluster.knowledge()) == {"new": "music", "o": "arts"}
    cluster.kafka.compact("snapshots")
    assert labels_of(cluster.knowledge()) == {"new": "music", "o": "arts"}
    assert len(cluster.kafka.table("snapshots")) == 1
    assert len(cluster.kafka.records("snapshot-chunks", afresh=True)) == 2


def test_two_who_teach_an_empty_cluster_at_once_both_count(cluster):
    async def race(teacher):
        await teacher.found([Example("a", "arts", OPERA)], Recipe.of())
        await teacher.found([Example("b", "music", "violin")], Recipe.of())  # it saw no snapshot

    cluster.as_teacher(race)
    assert labels_of(cluster.knowledge()) == {"a": "arts", "b": "music"}


def test_a_word_that_is_on_air_in_every_subject_moves_the_snapshot(cluster):
    cluster.teach_model()
    worker = cluster.start(refit_interval=0.5).ready()
    texts = cycle(f"{text} goal" for _, _, text in traffic.examples(400, seed=2))
    numbers = count()

    def moved():
        events = [traffic.event("one", next(numbers), text=next(texts)) for _ in range(100)]
        cluster.kafka.send("lattices", [(0, "one", event) for event in events])
        until(lambda: cluster.kafka.lag() == 0, "the events")
        return worker.metric("refits_total", outcome="done")

    until(moved, "a refit")
    assert cluster.agreed(worker) != Model.from_bytes(model_bytes()).refit().version


def test_another_recipe_is_refused_with_the_remedy(cluster):
    cluster.teach_model()
    refused = cluster.run(
        "teach", table(cluster, traffic.examples(2)), "--units", "pinyin", status=1
    )
    assert "teach --model" in refused.stderr
