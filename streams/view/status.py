"""The state of an app, for a person or a script."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from latticetag.streams.cluster.status import Status
from latticetag.streams.view.board import Record
from latticetag.streams.view.text import clock, columns


def status_record(status: Status) -> dict[str, Any]:
    model = None
    if status.model is not None:
        model = {
            "version": status.model.version,
            "units": status.model.recipe.units,
            "preset": status.model.recipe.preset,
            "examples": len(status.model),
            "labels": dict(sorted(status.model.label_counts().items())),
            "snapshot_age": status.snapshot_age,
            "lessons_since_snapshot": status.lessons_since_snapshot,
        }
    return {
        "topics": [asdict(topic) for topic in status.topics],
        "workers": [asdict(worker) for worker in status.workers],
        "lag": status.lag,
        "model": model,
    }


def status_lines(record: Record) -> Iterator[str]:
    topics = [(t["name"], t["partitions"], f"{t['records']:,}") for t in record["topics"]]
    yield from columns([("topic", "partitions", "records"), *topics])
    yield ""
    yield from _workers(record["workers"])
    yield f"Lag: {record['lag']:,} events"
    yield ""
    yield from _model(record["model"])


def _workers(workers: list[Record]) -> Iterator[str]:
    if not workers:
        yield "No workers are running. Start one with: latticetag worker"
        return
    rows = [(w["name"], w["host"], " ".join(map(str, w["partitions"])) or "none") for w in workers]
    yield from columns([("worker", "host", "partitions"), *rows])


def _model(model: Record | None) -> Iterator[str]:
    if model is None:
        yield "No model yet. Give it one with: latticetag teach"
        return
    yield "Model {version}: {examples:,} examples, units {units}, preset {preset}".format_map(model)
    if model["snapshot_age"] is not None:
        age, lessons = clock(model["snapshot_age"]), model["lessons_since_snapshot"]
        yield f"Snapshot fitted {age} ago; lessons since: {lessons:,}"
    yield from columns(
        [("label", "examples"), *((k, f"{n:,}") for k, n in model["labels"].items())]
    )
