"""Measurements. Each module is run with `python -m`, and the docs quote what it prints."""

THUMBNAIL_BYTES = 2300  # the mean of real ones
