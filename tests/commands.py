"""Running the command line as a user does."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

LATTICETAG = (sys.executable, "-m", "latticetag.streams.cli")
PATIENCE = 240  # enough to compile everything on a busy machine


def latticetag(*arguments, status=0, **options):
    command = [*LATTICETAG, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode == status, done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@contextmanager
def running(command, **options):
    with subprocess.Popen([*map(str, command)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(check):
    """The first true result of `check`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return result
