"""The detector's state in Kafka: a journal of its decisions, and snapshots to start from."""
