"""Everything that talks to the world: files, Kafka, audio, metrics and the command line."""
