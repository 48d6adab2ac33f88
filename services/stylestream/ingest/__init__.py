"""The first stages: sources offer photos, and each is admitted or rejected."""
