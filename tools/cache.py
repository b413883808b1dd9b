"""The user's cache, where downloaded programs are kept."""

import fcntl
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "latticetag-tools"


def cached(name: str, install: Callable[[Path], None]) -> Path:
    """The folder `name`, which `install` fills on first use. A broken-off install starts again."""
    folder, finished = ROOT / name, ROOT / name / ".installed"
    ROOT.mkdir(parents=True, exist_ok=True)
    with (ROOT / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            print(f"Installing {name} into {folder}, once", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            finished.touch()
    return folder
