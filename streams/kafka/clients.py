"""Every Kafka client is made here, so that access is set once for all of them."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from latticetag.core.wire.fields import MAX_EVENT_BYTES
from latticetag.streams.kafka.errors import BrokerError, SettingsError
from latticetag.streams.kafka.inflation import limit_inflation
from latticetag.streams.kafka.settings import Settings

BATCH_BYTES = 256 * 1024
MAX_RECORD_BYTES = MAX_EVENT_BYTES + 2_000_000  # a dead letter holds an event and more

# aiokafka logs each retry. We report failures ourselves, so it speaks only if logging is set up.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


def new_consumer(settings: Settings, **options: Any) -> AIOKafkaConsumer:
    """A consumer that commits nothing by itself and skips aborted transactions."""
    limit_inflation()
    defaults = {
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
        "fetch_max_bytes": 8 * 2**20,
        "fetch_max_wait_ms": 100,  # one idle partition's wait holds up the others' next fetch
    }
    return AIOKafkaConsumer(
        bootstrap_servers=settings.broker, **_access(settings) | defaults | options
    )


def new_producer(settings: Settings, *, idempotent: bool = True) -> AIOKafkaProducer:
    return AIOKafkaProducer(
        bootstrap_servers=settings.broker,
        acks="all",
        enable_idempotence=idempotent,
        max_batch_size=BATCH_BYTES,
        max_request_size=MAX_RECORD_BYTES,
        **_access(settings),
    )


@asynccontextmanager
async def open_admin(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(bootstrap_servers=settings.broker, **_access(settings))
    try:
        await admin.start()
        yield admin
    except errors.NodeNotReadyError:
        raise BrokerError(
            f"Kafka at {settings.broker} gives addresses for its brokers that cannot be reached"
            " from here; check its advertised.listeners"
        ) from None
    except errors.KafkaError as error:
        raise BrokerError(f"Kafka at {settings.broker}: {error}") from error
    finally:
        await admin.close()


async def check_access(settings: Settings) -> None:
    """Log in once, and say why if that fails. aiokafka's own error hides the cause."""
    hosts = collect_hosts(settings.broker)
    attempts = [asyncio.create_task(_try_login(settings, host, port)) for host, port, _ in hosts]
    try:
        for attempt in asyncio.as_completed(attempts):
            if (problem := await attempt) is None:
                return
    finally:
        for task in attempts:
            task.cancel()
    raise BrokerError(f"Kafka at {settings.broker}: {problem}")


async def _try_login(settings: Settings, host: str, port: int) -> str | None:
    access = _access(settings)
    try:
        async with asyncio.timeout(settings.connect_timeout):
            connection = await create_conn(host, port, **access)
            try:
                await connection.send(MetadataRequest([]))
            finally:
                connection.close()
    except (OSError, errors.KafkaError) as error:
        return _explain(settings, error)
    return None


def _explain(settings: Settings, error: Exception) -> str:
    match error:
        case errors.SaslAuthenticationFailed():
            return (
                f"the login of {settings.sasl_username!r} was refused; check"
                f" LATTICETAG_SASL_USERNAME, _PASSWORD and _MECHANISM ({settings.sasl_mechanism})"
            )
        case errors.UnsupportedSaslMechanismError():
            return f"it does not take {settings.sasl_mechanism}; set LATTICETAG_SASL_MECHANISM"
        case errors.IllegalSaslStateError():
            return "it takes no login on this port; unset LATTICETAG_SASL_USERNAME"
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message}); see LATTICETAG_TLS_CA"
        case TimeoutError():
            return f"no answer in {settings.connect_timeout:g} s; check --broker and LATTICETAG_TLS"
        case ssl.SSLError() | ConnectionResetError() | errors.KafkaError():
            return (
                "it closed the connection; check that LATTICETAG_TLS, _TLS_CERT and _SASL_USERNAME"
                " are what this port expects"
            )
    return f"cannot connect ({error}); is a broker running there? Name another with --broker"


def _access(settings: Settings) -> dict[str, Any]:
    context = _tls_context(settings)
    protocol = "SSL" if context else "PLAINTEXT"
    options = {"client_id": "latticetag", "ssl_context": context, "security_protocol": protocol}
    if settings.sasl_username is None and settings.sasl_password is None:
        return options
    if settings.sasl_username is None or settings.sasl_password is None:
        raise SettingsError("set both LATTICETAG_SASL_USERNAME and LATTICETAG_SASL_PASSWORD")
    return options | {
        "security_protocol": f"SASL_{protocol}",
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password.get_secret_value(),
    }


@cache
def _tls_context(settings: Settings) -> ssl.SSLContext | None:
    if not (settings.tls or settings.tls_ca or settings.tls_cert or settings.tls_key):
        return None
    if settings.tls_key and not settings.tls_cert:
        raise SettingsError("LATTICETAG_TLS_KEY needs LATTICETAG_TLS_CERT")
    password = settings.tls_key_password.get_secret_value() if settings.tls_key_password else ""
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca)
        if settings.tls_cert:
            context.load_cert_chain(settings.tls_cert, settings.tls_key, password)
    except ssl.SSLError as error:
        raise SettingsError(
            f"cannot read the TLS files ({error}); they must be PEM, and a locked key needs"
            " LATTICETAG_TLS_KEY_PASSWORD"
        ) from None
    return context
