import asyncio

import pytest
from aiokafka.admin import NewTopic

from latticetag.streams.kafka.errors import TopicError
from latticetag.streams.kafka.topics import Topic, prepare_topics


def prepare(cluster):
    return asyncio.run(prepare_topics(cluster.product_settings(), list(Topic)))


def test_commands_that_start_together_agree_on_the_topics(cluster):
    async def together():
        settings = cluster.product_settings()
        return await asyncio.gather(*(prepare_topics(settings, list(Topic)) for _ in range(3)))

    for counts in asyncio.run(together()):
        assert (counts[Topic.LATTICES], counts[Topic.CHANNELS], counts[Topic.EXAMPLES]) == (4, 4, 1)


def test_changelogs_follow_a_lattices_topic_that_is_already_there(cluster):
    lattices = NewTopic(f"{cluster.kafka.app}.lattices", 3, 1)
    cluster.kafka.admin(lambda admin: admin.create_topics([lattices]))
    assert prepare(cluster)[Topic.FREQUENCIES] == 3


@pytest.mark.parametrize(
    ("topic", "setting", "remedy"),
    [
        ("lessons", {"cleanup_policy": "compact,delete"}, "cleanup.policy=compact"),
        ("channels", {"cleanup_policy": "delete"}, "cleanup.policy=compact"),
        ("lattices", {"cleanup_policy": "compact"}, "cleanup.policy=delete"),
        ("snapshot-chunks", {"retention_ms": 10**9}, "retention.ms=-1"),
    ],
)
def test_a_topic_that_would_lose_records_is_refused_with_the_remedy(
    cluster, topic, setting, remedy
):
    prepare(cluster)
    cluster.kafka.configure(topic, **setting)
    with pytest.raises(TopicError, match=f"{topic} --add-config {remedy}$"):
        prepare(cluster)


def test_more_copies_than_brokers_is_a_clear_error(cluster):
    cluster.settings["replication"] = 3
    with pytest.raises(TopicError, match="REPLICATION_FACTOR"):
        prepare(cluster)
