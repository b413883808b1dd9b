"""Work on a file's records in several processes, with the results in order.

Finding a record is cheap beside parsing and tagging it. So every process reads all the input and
takes its turn at a batch, and only results pass between them.
"""

import multiprocessing
import signal
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgpack

from latticetag.core.errors import InputError, LatticetagError
from latticetag.core.readers import InputWarning
from latticetag.streams.files.opening import FilePath

Job = TypeVar("Job")
Result = TypeVar("Result")

BATCH = 16


class Codec(NamedTuple, Generic[Result]):
    pack: Callable[[Result], bytes]
    unpack: Callable[[bytes], Result]


TEXT = Codec[str](str.encode, bytes.decode)


def usable(processes: int, paths: Iterable[FilePath | None]) -> int:
    """A pipe can be read only once, so by one process."""
    files = [Path(path) for path in paths if path is not None]
    is_piped = any(str(file) == "-" or (file.exists() and not file.is_file()) for file in files)
    return 1 if is_piped else processes


def in_processes(
    work: Callable[[Job], Result | InputError],
    jobs: Iterator[Job],
    processes: int,
    codec: Codec[Result],
) -> Iterator[Result | InputError]:
    """Like `map`. `jobs` must not have been started: each process runs its own copy."""
    if processes == 1:
        yield from map(work, jobs)
        return
    context = multiprocessing.get_context("fork")
    pipes, children = [], []
    try:
        for turn in range(processes):
            receiver, sender = context.Pipe(duplex=False)
            pipes.append(receiver)
            arguments = (work, jobs, turn, processes, codec, sender, pipes)
            children.append(context.Process(target=_serve, args=arguments, daemon=True))
            children[-1].start()
            sender.close()
        yield from _gather(pipes, codec)
    finally:
        for child in children:
            child.kill()
            child.join()


def _gather(pipes: list[Connection], codec: Codec[Result]) -> Iterator[Result | InputError]:
    for pipe in cycle(pipes):
        try:
            results, notes, failure = msgpack.unpackb(pipe.recv_bytes())
        except EOFError:
            raise LatticetagError("one of the --processes died, perhaps out of memory") from None
        for note in notes:
            warnings.warn(note, InputWarning, stacklevel=2)
        yield from (codec.unpack(r) if isinstance(r, bytes) else InputError(r) for r in results)
        if failure:
            raise LatticetagError(failure)
        if len(results) < BATCH:
            return


def _serve(
    work: Callable[[Job], Result | InputError],
    jobs: Iterator[Job],
    turn: int,
    processes: int,
    codec: Codec[Result],
    pipe: Connection,
    parents_ends: list[Connection],
) -> None:
    # Ctrl-C is the parent's to handle, and if that dies, the next result ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for end in parents_ends:
        end.close()
    mine = (job for number, job in enumerate(jobs) if number // BATCH % processes == turn)
    while True:
        results: list[bytes | str] = []
        failure = None
        with warnings.catch_warnings(record=True) as caught:
            try:
                for result in map(work, islice(mine, BATCH)):
                    results.append(
                        str(result) if isinstance(result, InputError) else codec.pack(result)
                    )
            except LatticetagError as error:
                failure = str(error)
        notes = [str(warning.message) for warning in caught]
        pipe.send_bytes(msgpack.packb((results, notes, failure), unicode_errors="replace"))
        if len(results) < BATCH:
            return
