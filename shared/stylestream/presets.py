"""How closely a photo is looked at."""

import math
from typing import Literal, NamedTuple

PresetName = Literal["fast", "thorough"]


class Preset(NamedTuple):
    long_side: int  # pixels of an admitted photo, at most
    detector_size: int | None  # as the setting; None for the tuned detector's small input
    small_outfit: float  # a person of this many pixels' height counts, however large the photo


FAST = Preset(1024, None, math.inf)
THOROUGH = Preset(2048, 896, 96)
PRESETS: dict[PresetName, Preset] = {"fast": FAST, "thorough": THOROUGH}
