"""Ways to run the cluster: a local stack without Docker, and a Compose file."""
