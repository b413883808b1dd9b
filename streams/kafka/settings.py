"""Every setting of the Kafka commands. Each is also a LATTICETAG_* environment variable."""

import re
from typing import Any, Literal, Self

from pydantic import (
    Field,
    FilePath,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from latticetag.streams.kafka.errors import SettingsError

ADDRESS = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LATTICETAG_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    broker: str = "127.0.0.1:9092"
    """HOST:PORT of a broker, or of several with commas between."""
    app: str = Field("latticetag", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$")
    """The workers' group, and the prefix of every topic."""
    connect_timeout: PositiveFloat = 5
    """Seconds to wait for a broker's first answer."""
    delivery_timeout: PositiveFloat = 120
    """Seconds for which a command or publisher rides out a broker that has gone away."""

    tls: bool = False
    """Encrypt. Giving any of the TLS files turns this on."""
    tls_ca: FilePath | None = None
    """The authorities to trust, as PEM, in place of the system's."""
    tls_cert: FilePath | None = None
    """Our client certificate, as PEM."""
    tls_key: FilePath | None = None
    """Its private key, unless that is in the certificate's file."""
    tls_key_password: SecretStr | None = None
    """The password of that key."""
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    """How to log in."""
    sasl_username: str | None = None
    """Giving this turns SASL on."""
    sasl_password: SecretStr | None = None
    """That user's password."""

    partitions: PositiveInt = 12
    """Partitions of a new lattices topic, and so the most worker processes that can share it."""
    replication: PositiveInt | None = None
    """Copies of each new topic. By default 3, or one per broker if there are fewer."""

    label_format: Literal["msgpack", "json"] = "msgpack"
    """How workers write labels and stories."""
    session_timeout: float = Field(6, ge=1, le=300)
    """Seconds without a heartbeat after which a worker's partitions go to the others."""
    close_after: PositiveFloat = 30
    """Seconds that a channel's next segment may be overdue before its story is closed."""
    drop_after: PositiveFloat = 900
    """Seconds that it may be overdue before the channel's context is dropped."""
    max_channels: PositiveInt = 30_000
    """The most channels remembered, shared evenly among the partitions. The idlest go first."""
    refit_after: PositiveFloat = 5
    """Seconds without a further lesson after which a new snapshot is fitted."""
    refit_interval: PositiveFloat = 900
    """The least seconds between snapshots that only follow the traffic's document frequencies."""
    metric_channels: int = Field(200, ge=0)
    """The most channels that a worker names in its metrics."""
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    """The least that a worker logs."""
    log_format: Literal["text", "json"] = "text"
    """How it writes its log lines."""

    @classmethod
    def load(cls, **given: Any) -> Self:
        """From the environment, overridden by whatever is given and not None."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name, problem = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            raise SettingsError(f"{name} (LATTICETAG_{name.upper()}): {problem}") from None

    def environment(self) -> dict[str, str]:
        """The variables, secrets among them, that give a child process these settings."""
        return {
            f"LATTICETAG_{name.upper()}": (
                value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            )
            for name, value in self
            if value is not None
        }

    @field_validator("broker")
    @classmethod
    def _addresses(cls, broker: str) -> str:
        addresses = [address.strip() for address in broker.split(",")]
        for address in addresses:
            found = ADDRESS.fullmatch(address)
            if not found or int((found[2] or ":0")[1:]) > 65535:
                raise ValueError("expected HOST:PORT, or several with commas between")
        return ",".join(addresses)

    @field_validator("sasl_mechanism", "label_format", "log_level", "log_format", mode="before")
    @classmethod
    def _any_case(cls, choice: object, field: ValidationInfo) -> str:
        return str(choice).upper() if field.field_name == "sasl_mechanism" else str(choice).lower()
