"""Programs that tests and benchmarks run. One that is not on PATH is installed in the cache."""

import asyncio
import shutil
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler

from tools.cache import ROOT, cached

CHANNEL = "conda-forge"
PACKAGES = {"java": "openjdk 17.*", "keytool": "openjdk 17.*"}


@cache
def program(name: str, package: str | None = None) -> Path:
    """The path of `name`, which comes in the conda-forge package `package` if that differs."""
    if found := shutil.which(name):
        return Path(found)
    if name == "promtool":  # conda-forge's Prometheus comes without it
        return cached("promtool", _unpack_promtool) / "promtool"
    spec = package or PACKAGES.get(name, name)
    return cached(spec.split()[0], partial(_install, spec)) / "bin" / name


def gateway() -> rattler.Gateway:
    return rattler.Gateway(cache_dir=ROOT / "repodata")


def _install(spec: str, prefix: Path) -> None:
    async def install(downloads: Path) -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve([CHANNEL], [spec], gateway(), virtual_packages=machine)
        await rattler.install(records, prefix, downloads, show_progress=sys.stderr.isatty())

    with TemporaryDirectory(dir=ROOT) as downloads:
        asyncio.run(install(Path(downloads)))


def _unpack_promtool(folder: Path) -> None:
    """Takes it from Debian's package. Private package lists mean that root is not needed."""
    if not shutil.which("apt-get"):
        raise FileNotFoundError("promtool is not on PATH: install Prometheus, which includes it")
    with TemporaryDirectory(dir=ROOT) as scratch:
        run = partial(subprocess.run, cwd=scratch, check=True, stdout=subprocess.PIPE)
        (Path(scratch) / "lists/partial").mkdir(parents=True)
        private = ["-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
        run(["apt-get", *private, "update"])
        # Newer releases split promtool off into a package of its own.
        split = run(["apt-cache", *private, "search", "--names-only", "^promtool$"]).stdout
        run(["apt-get", *private, "download", "promtool" if split else "prometheus"])
        run(["dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), "unpacked"])
        shutil.move(Path(scratch) / "unpacked/usr/bin/promtool", folder)
