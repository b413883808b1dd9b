import os
import subprocess
import uuid

import pytest

from latticetag.streams.demo import SAMPLE
from tests.commands import LATTICETAG
from tools.broker import Broker, SecureBroker
from tools.programs import program


@pytest.fixture(scope="session")
def broker():
    """The address of a real broker that all tests share, so none may restart it."""
    if address := os.environ.get("LATTICETAG_TEST_BROKER"):
        yield address
        return
    with Broker() as started:
        yield started.address


@pytest.fixture(scope="session")
def secure_broker():
    with SecureBroker() as started:
        yield started


@pytest.fixture
def app():
    """A fresh prefix for topics and groups."""
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory):
    """The path of a model trained on the sample's examples."""
    path = tmp_path_factory.mktemp("sample") / "news.model"
    subprocess.run([*LATTICETAG, "train", SAMPLE / "examples.tsv", "-o", path], check=True)
    return path


@pytest.fixture
def ffmpeg(monkeypatch):
    """Puts ffmpeg on PATH."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{program('ffmpeg').parent}")
