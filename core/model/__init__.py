"""A model: the examples taught, the snapshot fitted on them, and the live index."""


def warm_up() -> None:
    """Compile, or load from the cache, every kernel that tagging and learning use."""
    from latticetag.core.model.rehearsal import rehearse

    rehearse()
