"""The peer for latency: aiokafka alone, answering each event with a label's worth of its bytes.

python -m benchmarks.relay BROKER APP
"""

import sys

import uvloop
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer


async def relay(broker, app):
    consumer = AIOKafkaConsumer(
        f"{app}.lattices", bootstrap_servers=broker, group_id=app, auto_offset_reset="earliest"
    )
    async with consumer, AIOKafkaProducer(bootstrap_servers=broker, acks="all") as producer:
        while True:
            for records in (await consumer.getmany(timeout_ms=1000)).values():
                for record in records:
                    label = record.value[:500]
                    await producer.send(f"{app}.labels", label, record.key, record.partition)


if __name__ == "__main__":
    uvloop.run(relay(*sys.argv[1:]))
