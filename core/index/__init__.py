"""Finding the nearest examples by fast LSH."""

from latticetag.core.index.index import Index, Neighbours

__all__ = ["Index", "Neighbours"]
