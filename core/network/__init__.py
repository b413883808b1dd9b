"""From a lattice to a confusion network."""

from latticetag.core.network.greedy import greedy_network
from latticetag.core.speech import Content, Lattice, Network

__all__ = ["to_network"]


def to_network(content: Content) -> Network:
    """A network as it is, a lattice clustered, or text with one sure word per slot."""
    if isinstance(content, Lattice):
        return greedy_network(content)
    if isinstance(content, str):
        return Network.from_slots({word: 1.0} for word in content.split())
    return content
