"""The worker: Faust agents that turn lattices into labels and stories."""
