"""How well a model labels segments whose labels are known."""
