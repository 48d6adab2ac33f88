"""Real Kafka, real Triton and the workers as processes on 127.0.0.1."""
