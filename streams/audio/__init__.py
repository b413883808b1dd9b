"""Audio to segments: ffmpeg reads it, it is cut at pauses, and PocketSphinx decodes each clip."""
