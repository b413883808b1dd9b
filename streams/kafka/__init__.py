"""Talking to Kafka: settings, clients, topics, and what producers and consumers use."""
