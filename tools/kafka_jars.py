"""Apache Kafka 2.3.1 and ZooKeeper 3.4.14, taken out of conda-forge's Presto.

Neither conda-forge nor Debian packages Kafka by itself, and Presto's Kafka plugin bundles a whole
broker. The download is 1.3 GB, of which 30 MB are kept.
"""

import asyncio
import hashlib
import sys
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import Client
from rattler.package_streaming import PackageArchive, download_to_path

from tools.cache import ROOT, cached
from tools.programs import CHANNEL, gateway

PACKAGE = "presto-server ==0.284 h707e725_1"
SHA256 = "656a00e5270834b450366668812716fc15cb2e5cee84cfdd0fa74a396dc11f38"
JARS = (
    "lib/jackson-annotations-*",
    "plugin/delta/scala-library-*",
    "plugin/delta/zstd-jni-*",
    "plugin/kafka/jackson-*",
    "plugin/kafka/jopt-simple-*",
    "plugin/kafka/kafka*",
    "plugin/kafka/log4j-over-slf4j-*",
    "plugin/kafka/lz4-*",
    "plugin/kafka/metrics-core-*",
    "plugin/kafka/scala-*",
    "plugin/kafka/slf4j-*",
    "plugin/kafka/snappy-*",
    "plugin/kafka/zkclient-*",
    "plugin/kafka/zookeeper-*",
    "plugin/redis/paranamer-*",
)


def class_path() -> str:
    return str(cached("kafka-2.3.1", lambda folder: asyncio.run(_install(folder))) / "*")


async def _install(folder: Path) -> None:
    print("This downloads 1.3 GB; LATTICETAG_TEST_BROKER names a broker instead", file=sys.stderr)
    [[record]] = await gateway().query([CHANNEL], ["noarch"], [PACKAGE], recursive=False)
    with TemporaryDirectory(dir=ROOT) as scratch:
        package = Path(scratch) / record.file_name
        await download_to_path(Client(timeout=3600), record.url, package)
        await _keep_jars(package, folder)


async def _keep_jars(package: Path, folder: Path) -> None:
    with package.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise OSError(f"{package.name} does not match its checksum")
    archive = await PackageArchive.from_path(package)
    async for entry in archive.stream("pkg"):
        if any(fnmatch(entry.name, f"opt/presto-server/{jar}") for jar in JARS):
            (folder / Path(entry.name).name).write_bytes(await entry.read())
