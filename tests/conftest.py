import os
import uuid

import pytest

from tools.broker import Broker, SecureBroker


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
