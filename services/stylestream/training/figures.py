"""What `evaluate` reports."""

from typing import NamedTuple


class Figure(NamedTuple):
    measure: str
    source: str  # of the cases, or else the model that is measured
    value: float
    cases: int
