import re

import typer
from aiokafka.protocol import admin, commit, fetch, offset, produce

from latticetag.streams.cli.main import build_app
from latticetag.streams.kafka.settings import Settings
from tests.deploy.manifests import DEPLOY, ROOT

VARIABLE = r"LATTICETAG_[A-Z_]+"

# From `validVersions` in the message schemas of Kafka 4. Our other requests kept every version.
OLDEST_IN_KAFKA_4 = {
    produce.ProduceRequest: 3,
    fetch.FetchRequest: 4,
    offset.OffsetRequest: 1,
    commit.OffsetCommitRequest: 2,
    commit.OffsetFetchRequest: 1,
    admin.CreateTopicsRequest: 2,
    admin.DescribeConfigsRequest: 1,
}


def variables():
    commands = typer.main.get_command(build_app()).commands.values()
    options = {option.envvar for command in commands for option in command.params if option.envvar}
    return options | {f"LATTICETAG_{name.upper()}" for name in Settings.model_fields}


def test_the_docs_list_every_setting_and_no_other():
    docs = (ROOT / "docs/operations.md").read_text()
    assert set(re.findall(rf"^\| `({VARIABLE})` \|", docs, re.MULTILINE)) == variables()


def test_the_docs_give_the_real_defaults():
    docs = (ROOT / "docs/operations.md").read_text()
    for name, field in Settings.model_fields.items():
        if field.default is not None:
            assert f"| `latticetag_{name}` | `{field.default}` |".lower() in docs.lower()


def test_the_deployments_set_only_real_settings():
    files = "".join(path.read_text() for path in DEPLOY.rglob("*") if path.is_file())
    assert set(re.findall(VARIABLE, files)) <= variables()


def test_aiokafka_speaks_versions_that_kafka_4_has_kept():
    for request, oldest in OLDEST_IN_KAFKA_4.items():
        assert max(version.API_VERSION for version in request._CLASSES) >= oldest
