"""The two ways to wire the stages: in one process, or over Kafka."""
