"""latticetag teach, forget, relabel and export"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from latticetag.core.errors import InputError, ModelError
from latticetag.streams.cli import reading
from latticetag.streams.cli.connecting import App, Broker, run, settings_from
from latticetag.streams.cli.output import say, with_progress

if TYPE_CHECKING:
    from latticetag.core import Example, Model, Recipe
    from latticetag.streams.kafka.settings import Settings

commands = typer.Typer()


@commands.command(rich_help_panel="Teaching")
def teach(
    examples: Annotated[
        list[str] | None,
        typer.Argument(metavar="[EXAMPLES]...", help="Tables with a label column."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Switch the workers to this model.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="With --model: drop the corrections taught so far.")
    ] = False,
    heard: Annotated[
        str | None, typer.Option(metavar="CHANNEL/ID", help="Learn a segment that was labelled.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --heard: its right label.")
    ] = None,
    broker: Broker = None,
    app: App = None,
    units: reading.Units = None,
    preset: reading.Preset = None,
    dictionary: reading.Dictionary = None,
    format: reading.Format = None,
    symbols: reading.Symbols = None,
    acoustic_scale: reading.AcousticScale = None,
    frame_shift: reading.FrameShift = None,
    lattices: reading.Lattices = None,
) -> None:
    """Teach the running workers examples, a segment that they heard, or a whole model."""
    if [bool(examples), model is not None, heard is not None].count(True) != 1:
        raise typer.BadParameter("give one of EXAMPLES, --model and --heard")
    if (heard is None) != (label is None):
        raise typer.BadParameter("--heard and --label go together")
    if replace and model is None:
        raise typer.BadParameter("--replace goes with --model")
    settings = settings_from(broker, app)
    if model is not None:
        run(_teach_model(settings, model, replace))
    elif heard is not None and label is not None:
        run(_teach_heard(settings, heard, label))
    elif examples:
        from latticetag.streams.files import read_examples

        options = reading.read_options(format, symbols, acoustic_scale, frame_shift)
        with reading.BadRecords() as bad:
            rows = read_examples(examples, options, lattices=lattices, on_error=bad)
            run(_teach_examples(settings, rows, units, preset, dictionary, bad))


@commands.command(rich_help_panel="Teaching")
def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Of examples.")] = None,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="Forget every example of this label.")
    ] = None,
    broker: Broker = None,
    app: App = None,
) -> None:
    """Make the running workers forget examples, or a whole label."""
    if bool(ids) == (label is not None):
        raise typer.BadParameter("give either ids or --label")
    settings = settings_from(broker, app)
    if label is not None:
        run(_relabel(settings, label, None))
    elif ids:
        with reading.BadRecords() as bad:
            run(_forget(settings, ids, bad))


@commands.command(rich_help_panel="Teaching")
def relabel(
    old: Annotated[str, typer.Argument(help="A label that the workers know.")],
    new: Annotated[str, typer.Argument(help="Its new name, or the label to merge it into.")],
    broker: Broker = None,
    app: App = None,
) -> None:
    """Rename a label, or merge it into another."""
    run(_relabel(settings_from(broker, app), old, new))


@commands.command(rich_help_panel="Teaching")
def export(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="Where to save.")],
    broker: Broker = None,
    app: App = None,
) -> None:
    """Save what the cluster knows as a model file."""
    run(_export(settings_from(broker, app), output))


async def _teach_model(settings: "Settings", path: Path, replace: bool) -> None:
    from latticetag.core import Model
    from latticetag.streams.cluster.teaching import open_teacher

    model = Model.load(path)
    async with open_teacher(settings) as teacher:
        kept = await teacher.switch_model(model, replace=replace)
    corrections = f"; {kept:,} earlier lessons still apply (--replace drops them)" if kept else ""
    await _report(settings, f"taught {_describe(model)}{corrections}")


async def _teach_heard(settings: "Settings", name: str, label: str) -> None:
    from latticetag.streams.cluster.teaching import open_teacher

    async with open_teacher(settings) as teacher:
        example = await teacher.teach_heard(name, label)
    await _report(settings, f"taught example {example.id} as {label}")


async def _teach_examples(
    settings: "Settings",
    examples: Iterable["Example"],
    units: str | None,
    preset: str | None,
    dictionary: Path | None,
    bad: Callable[[InputError], None],
) -> None:
    from latticetag.streams.cluster.teaching import open_teacher

    examples = with_progress(examples, "Teaching")
    async with open_teacher(settings) as teacher:
        if teacher.snapshot is None:
            recipe = reading.recipe_from(units, preset, dictionary)
            model = await teacher.found(_usable(examples, recipe, bad), recipe)
            done = f"trained and taught {_describe(model)}"
        else:
            known = teacher.snapshot
            asked = ((units or known.units).lower(), (preset or known.preset).lower())
            if dictionary or asked != (known.units, known.preset):
                raise ModelError(
                    f"the cluster's model has units {known.units} and preset {known.preset}; to"
                    " change its recipe, `train` a model and `teach --model` it"
                )
            count = await teacher.teach(_usable(examples, teacher.recipe(), bad))
            done = f"taught {count:,} examples"
    await _report(settings, done)


def _usable(
    examples: Iterable["Example"], recipe: "Recipe", bad: Callable[[InputError], None]
) -> Iterator["Example"]:
    """Compacted, and without those that a worker could only turn into dead letters."""
    from latticetag.core import Model

    compact = Model(recipe).compact
    for example in examples:
        try:
            yield compact(example)
        except InputError as error:
            bad(error)


async def _forget(settings: "Settings", ids: list[str], bad: Callable[[InputError], None]) -> None:
    from latticetag.streams.cluster.teaching import open_teacher

    async with open_teacher(settings) as teacher:
        model, count = (await teacher.knowledge()).model, 0
        for example_id in dict.fromkeys(ids):
            if example_id in model:
                await teacher.publisher.forget(example_id)
                count += 1
            else:
                bad(InputError(f"the cluster has no example {example_id!r}"))
    await _report(settings, f"forgot {count:,} examples")


async def _relabel(settings: "Settings", old: str, new: str | None) -> None:
    from latticetag.streams.cluster.teaching import open_teacher

    async with open_teacher(settings) as teacher:
        counts = (await teacher.knowledge()).model.label_counts()
        if old not in counts:
            raise ModelError(f"the cluster has no label {old!r}; `latticetag status` lists them")
        await teacher.publisher.relabel(old, new)
    done = f"forgot {old}" if new is None else f"relabelled {old} as {new}"
    await _report(settings, f"{done} ({counts[old]:,} examples)")


async def _export(settings: "Settings", path: Path) -> None:
    from latticetag.streams.cluster.teaching import open_teacher

    async with open_teacher(settings) as teacher:
        model = await teacher.export()
    model.save(path)
    say(f"saved {_describe(model)} to {path}")


def _describe(model: "Model") -> str:
    return f"model {model.version} ({len(model):,} examples, {len(model.label_counts())} labels)"


async def _report(settings: "Settings", done: str) -> None:
    from latticetag.streams.cluster.status import read_workers
    from latticetag.streams.kafka.errors import BrokerError

    say(done)
    with suppress(BrokerError):  # we may lack the right to see the group
        if not await read_workers(settings):
            say("no worker is running; Kafka keeps this until one starts")
