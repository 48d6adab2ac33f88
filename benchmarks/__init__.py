"""Measurements. Each module is run with `python -m`, and the docs quote what it prints."""
