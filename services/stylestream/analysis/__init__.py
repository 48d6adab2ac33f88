"""The analyses, for Python. Each takes a store and options, and returns a data frame.

    with analysis.connect("stylestream-data") as store:
        frame = analysis.similarity(store, since="2024")

A frame's `attrs` hold its `title` and its `notes`. `catalogue` lists the analyses.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    """Only when asked for, so that the command line can list the analyses without pandas."""
    from importlib import import_module

    from stylestream.analysis.catalogue import ANALYSES

    if name in _ELSEWHERE:
        return getattr(import_module(f"{__name__}.{_ELSEWHERE[name]}"), name)
    if name not in ANALYSES:
        raise AttributeError(name)
    return ANALYSES[name]


_ELSEWHERE = {
    "connect": "store",
    "forecast_table": "series",
    "t_test": "agreement",
    "plot": "plotting",
}
