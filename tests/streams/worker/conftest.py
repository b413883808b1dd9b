from tests.streams.harness.fixtures import cluster  # noqa: F401
