"""The models behind a Triton server: both ends of the call, and the model repository."""
