"""What the workers share through Kafka: snapshots, lessons, channels and frequencies."""
