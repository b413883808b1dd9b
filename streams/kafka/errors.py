"""What can go wrong between us and Kafka that is the user's to fix."""

from latticetag.core.errors import LatticetagError


class SettingsError(LatticetagError):
    """A setting has a value that cannot be used."""


class BrokerError(LatticetagError):
    """The broker cannot be reached, or refuses us."""


class TopicError(LatticetagError):
    """A topic is missing, unsafe as it is configured, or lacks what it should hold."""


class DeliveryError(LatticetagError):
    """The broker did not confirm something that was sent."""
