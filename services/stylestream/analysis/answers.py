"""What the analyses' results have in common."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pandas import DataFrame
from scipy import special

from stylestream.errors import UserError

THIN_SIGHTINGS = 100  # behind a share
THIN_OUTFITS = 20  # behind a mean of the styles


class TooLittleError(UserError):
    """The store lacks the data. The message says what would help."""


def answer(frame: DataFrame, title: str, *notes: str, **more: Any) -> DataFrame:
    frame = frame.reset_index(drop=True)
    said = [note for note in notes if note]
    if "thin" in frame and (thin := int(frame["thin"].sum())):
        rows = "All rows are" if thin == len(frame) else f"{thin} of {len(frame)} rows are"
        said.append(f"{rows} thin: they rest on few outfits, so chance moves them a lot.")
    frame.attrs = {"title": title, "notes": said, **more}
    return frame


def share_columns(
    count: ArrayLike, total: ArrayLike, voices: ArrayLike | None = None
) -> dict[str, Any]:
    """With Jeffreys' 95% interval, which is wider where few voices are behind many sightings."""
    count, total = np.broadcast_arrays(np.asarray(count, float), np.asarray(total, float))
    independent = (
        np.ones(count.shape) if voices is None else np.asarray(voices).clip(1) / count.clip(1)
    )
    share, scale = count / total.clip(1), independent.clip(max=1)
    low, high = (
        special.betaincinv(count * scale + 0.5, (total - count) * scale + 0.5, tail)
        for tail in (0.025, 0.975)
    )
    return {"share": share, "low": np.minimum(low, share), "high": np.maximum(high, share)}


def difference_score(first: Any, first_total: Any, second: Any, second_total: Any) -> Any:
    """The signed root of the G test that two shares are one: about normal if they are."""
    common = (first + second) / (first_total + second_total)
    deviance = sum(
        special.rel_entr(count, total * common)
        + special.rel_entr(total - count, total * (1 - common))
        for count, total in ((first, first_total), (second, second_total))
    )
    return np.sign(first / first_total - second / second_total) * np.sqrt(2 * np.abs(deviance))


def beyond_chance(scores: Any) -> Any:
    """Benjamini and Hochberg's rule, for 5% of false discoveries."""
    from scipy.stats import false_discovery_control

    return false_discovery_control(2 * special.ndtr(-np.abs(scores))) <= 0.05


def listed(names: Any, most: int = 4) -> str:
    names = list(map(str, names))
    return (
        ", ".join(names)
        if len(names) <= most
        else f"{', '.join(names[:most])} and {len(names) - most} more"
    )
