"""Holds a live stream's segments while the broker is away, since the stream will not wait."""

import time
from collections import deque
from collections.abc import Callable

from latticetag.core.speech import Seconds, Segment
from latticetag.streams.kafka.errors import BrokerError, DeliveryError
from latticetag.streams.kafka.publisher import Publisher

MOST_HELD = 5_000  # about 200 MB, and ten hours of one channel
RETRY_AFTER: Seconds = 10.0  # a try can take seconds, in which no audio is read


class Backlog:
    """`warn` is told of each failed try, and `on_loss` of whatever will never be sent."""

    def __init__(
        self,
        publisher: Publisher,
        warn: Callable[[str], None],
        on_loss: Callable[[Exception], None],
    ) -> None:
        self._publisher, self._warn, self._on_loss = publisher, warn, on_loss
        self._held: deque[Segment] = deque()
        self._next_try = 0.0

    def publish(self, segment: Segment) -> None:
        self._held.append(segment)
        if len(self._held) > MOST_HELD:
            oldest = self._held.popleft()
            self._on_loss(DeliveryError(f"{oldest.channel}/{oldest.id} was dropped, unsent"))
        if time.monotonic() < self._next_try:
            return
        try:
            self.flush()
        except DeliveryError as error:
            self._on_loss(error)
        except BrokerError as error:
            self._warn(f"{error}; segments held: {len(self._held):,}")
            self._next_try = time.monotonic() + RETRY_AFTER

    def flush(self) -> None:
        while self._held:
            self._publisher.publish(self._held[0])
            self._held.popleft()
