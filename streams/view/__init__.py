"""Labels, stories and status as people read them: live in a terminal, as lines, or as tables."""
