"""Following a channel over time: labels in context, and stories with settled boundaries."""

from latticetag.core.stories.channel import SILENCE, Answer, Channel

__all__ = ["SILENCE", "Answer", "Channel"]
