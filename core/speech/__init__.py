"""What a recogniser says: lattices, confusion networks or text, one segment at a time."""

from latticetag.core.speech.lattice import Lattice
from latticetag.core.speech.network import Network
from latticetag.core.speech.segment import Content, Example, Seconds, Segment

__all__ = ["Content", "Example", "Lattice", "Network", "Seconds", "Segment"]
