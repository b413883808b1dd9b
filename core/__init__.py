"""The algorithms: synchronous, with no Kafka, metrics or clock."""
