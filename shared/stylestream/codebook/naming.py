"""Readable names for groups of outfits, such as "black and grey, modern"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product

import numpy as np
from PIL import Image

from stylestream.arrays import Floats
from stylestream.vision.colour import A_CENTRES, B_CENTRES, L_CENTRES
from stylestream.vision.heads import Descriptors, Heads

_BINS = np.array(list(product(L_CENTRES, A_CENTRES, B_CENTRES)), dtype=float)
_NEUTRAL_CHROMA = 14
_NEUTRALS = ("black", "charcoal", "grey", "white")
# Each hue sector ends at its angle, and has a name for each level of lightness.
_HUES = {
    40: ("burgundy", "red", "pink", "pink"),
    62: ("brown", "brown", "tan", "peach"),
    100: ("brown", "brown", "tan", "cream"),
    125: ("olive", "olive", "khaki", "cream"),
    185: ("dark green", "green", "green", "mint"),
    235: ("teal", "teal", "turquoise", "light blue"),
    300: ("navy", "blue", "light blue", "light blue"),
    335: ("purple", "purple", "lilac", "lilac"),
    360: ("burgundy", "magenta", "pink", "pink"),
}
_SECOND_COLOUR = 0.4  # of the first colour's weight
_VIVID_WEIGHT = 2  # people name a red coat before the black trousers under it


def style_word(label: str) -> str:
    return "glamorous" if label == "sexy" else label


def _bin_name(lightness: float, green_red: float, blue_yellow: float) -> str:
    level = L_CENTRES.index(int(lightness))
    chroma = np.hypot(green_red, blue_yellow)
    hue = np.degrees(np.arctan2(blue_yellow, green_red)) % 360
    if chroma < _NEUTRAL_CHROMA:
        dull_blue = blue_yellow < 0 and level == 1
        return "slate" if dull_blue else _NEUTRALS[level]
    if chroma > 42 and 25 < hue < 110:
        return "red" if hue < 52 or level == 0 else "orange" if hue < 72 else "yellow"
    return next(names[level] for end, names in _HUES.items() if hue < end)


_BIN_NAMES = np.array([_bin_name(*lab) for lab in _BINS])


@dataclass(frozen=True)
class Look:
    """What a group of outfits has on average."""

    histogram: Floats
    styles: dict[str, float]

    @classmethod
    def of(cls, descriptors: Descriptors, styles: Floats, heads: Heads) -> "Look":
        """`styles` has a column for each of the heads' `style_names`."""
        means = dict(zip(heads.style_names, styles.mean(axis=0).tolist(), strict=True))
        return cls(heads.histogram_of(descriptors.astype(np.float32)).mean(axis=0), means)

    def _colours(self) -> list[tuple[str, float]]:
        weights: Counter[str] = Counter()
        for name, share in zip(_BIN_NAMES.tolist(), self.histogram.tolist(), strict=True):
            weights[name] += share * (1 if name in (*_NEUTRALS, "slate") else _VIVID_WEIGHT)
        return list(weights.most_common(3))

    def swatches(self) -> list[str]:
        shares = [self.histogram * (name == _BIN_NAMES) for name, _ in self._colours()]
        lab = np.array([share @ _BINS / share.sum() for share in shares if share.any()])
        packed = (lab * (2.55, 1, 1)).round().astype(int).astype(np.uint8)
        rgb = Image.frombytes("LAB", (len(lab), 1), packed.tobytes()).convert("RGB")
        return ["#" + pixel.tobytes().hex() for pixel in np.asarray(rgb)[0]]

    def names(self) -> Iterator[str]:
        """The best name, then ever longer ones for when that is taken."""
        (first, weight), (second, second_weight), (third, _) = self._colours()
        ranked = sorted(self.styles, key=self.styles.__getitem__, reverse=True)
        style, next_style = map(style_word, ranked[:2])
        if second_weight < _SECOND_COLOUR * weight:
            yield f"{first}, {style}"
        yield f"{first} and {second}, {style}"
        yield f"{first} and {second}, {style}-{next_style}"
        yield f"{first}, {second} and {third}, {style}"
        yield from (f"{first} and {second}, {style} {number}" for number in count(2))


def distinct_names(looks: Sequence[Look]) -> list[str]:
    names: dict[str, None] = {}
    for look in looks:
        names[next(name for name in look.names() if name not in names)] = None
    return list(names)
