"""What Kafka carries, as bytes. Nothing here imports Numba, so producers stay light."""
