"""The three-dimensional style scale. Only runway outfits are ever picked by their styles."""

import re

import pandas as pd
from pandas import DataFrame

from stylestream.analysis.answers import THIN_OUTFITS, answer, share_columns
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.analysis.wardrobes import Wardrobes
from stylestream.codebook.naming import style_word
from stylestream.errors import UserError
from stylestream.tables import number
from stylestream.vision.heads import STYLES

TYPES = ("street", "sexy/retro", "modern", "neutral")
_ON_THE_SCALE, _NEAREST = 1500, 12
_AXES = "x is sexy less street, y is modern less retro, and z is sporty."
_RULE = "An outfit is of the type that has half of its probability or more, and else is neutral."


def scale(store: Store, asked: Question) -> DataFrame:
    wardrobes, most = Wardrobes(store, asked), asked.top or _ON_THE_SCALE
    frame = _outfits(wardrobes, [], most).drop(columns="distance")
    sample = f"This is a sample of {most:,}: top gives more." * (len(frame) == most)
    return answer(frame, f"The style scale of {wardrobes.what}", _AXES, sample)


def types(store: Store, asked: Question) -> DataFrame:
    wardrobes = Wardrobes(store, asked)
    counts = wardrobes.sums.groupby(["who", "type"])["outfits"].sum()
    every = pd.MultiIndex.from_product(
        [counts.index.unique("who"), TYPES], names=[wardrobes.by, "type"]
    )
    frame = counts.reindex(every, fill_value=0).reset_index()
    total = frame.groupby(wardrobes.by)["outfits"].transform("sum")
    frame = frame.assign(**share_columns(frame["outfits"], total), thin=total < THIN_OUTFITS)
    return answer(frame, f"The dominant types of {wardrobes.what}", _RULE)


def nearest(store: Store, asked: Question) -> DataFrame:
    wardrobes, wanted = Wardrobes(store, asked), mix_of(asked.mix or "")
    frame = _outfits(wardrobes, wanted, asked.top or _NEAREST)
    named = ", ".join(
        f"{share:.0%} {one}" for one, share in zip(STYLES, wanted, strict=True) if share
    )
    return answer(
        frame,
        f"The {wardrobes.what} nearest to {named}",
        mix=dict(zip(STYLES, wanted, strict=True)),
    )


def mix_of(written: str) -> list[float]:
    """From `street=2, sporty=1`. The parts are scaled to sum to one."""
    cure = f"write a mix such as street=0.6,sporty=0.4, of {', '.join(STYLES)}"
    labels = {style_word(one): one for one in STYLES} | {one: one for one in STYLES}
    part = r"([a-z]+) ?[=:] ?(\d*[.,]?\d+)%?[,; ]*"
    parts = re.findall(part, written.lower())
    if re.sub(part, "", written.lower()).strip() or any(label not in labels for label, _ in parts):
        raise UserError(cure)
    shares = {labels[label]: number(share[:20]) for label, share in parts}
    if not (total := sum(shares.values())):
        raise UserError(cure)
    return [shares.get(one, 0) / total for one in STYLES]


def _outfits(wardrobes: Wardrobes, mix: list[float], most: int) -> DataFrame:
    frame = wardrobes.frame("hybrids", mix=mix, top=most)
    frame[list(STYLES)] = frame.pop("five").tolist()
    return frame.assign(
        x=frame["sexy"] - frame["street"], y=frame["modern"] - frame["retro"], z=frame["sporty"]
    )
