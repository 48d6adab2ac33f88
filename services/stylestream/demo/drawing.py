"""Draws passers-by in a street. The detector needs shading and a face to take them for people."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

Colour = tuple[int, int, int]
Point = tuple[float, float]

PHOTO_WH = (640, 480)
_FIGURE_WH = (280, 720)
_SKINS = ((241, 200, 170), (222, 170, 130), (180, 125, 88), (120, 80, 56))
_HAIRS = ((30, 24, 22), (70, 45, 28), (150, 110, 60), (110, 110, 112))
_DARK = (28, 26, 28)


class Look(NamedTuple):
    cut: Literal["dress", "coat", "jacket", "shirt"]
    top: Colour
    legs: Colour | None  # None is bare


def draw_street(looks: Sequence[Look], random: np.random.Generator) -> Image.Image:
    street = _backdrop(random)
    for place, look in enumerate(looks):
        height = int(random.uniform(340, 410))
        figure = _figure(look, random).resize((height * _FIGURE_WH[0] // _FIGURE_WH[1], height))
        centre = PHOTO_WH[0] * (place + random.uniform(0.45, 0.55)) / len(looks)
        corner = int(centre - figure.width / 2), int(random.uniform(445, 470)) - height
        street.paste(figure, corner, figure)
    grain = random.normal(0, 3, (*PHOTO_WH[::-1], 1))
    return Image.fromarray((np.asarray(street) + grain).clip(0, 255).astype(np.uint8))


def _backdrop(random: np.random.Generator) -> Image.Image:
    street = Image.new("RGB", PHOTO_WH, (150, 148, 145))
    draw, left = ImageDraw.Draw(street), 0
    while left < PHOTO_WH[0]:
        right = left + int(random.uniform(130, 240))
        wall = (random.uniform(165, 205) + random.normal(0, 5, 3) + (10, 3, -6)).astype(int)
        draw.rectangle((left, 0, right, 330), tuple(wall.tolist()))
        for x in range(left + 18, right - 40, 62):
            for y in range(20, 260, 100):
                draw.rectangle((x, y, x + 36, y + 62), tuple((wall - (70, 58, 40)).tolist()))
        left = right
    return street.filter(ImageFilter.GaussianBlur(4))


class _Canvas:
    """Each part is darkened towards its edges, which makes it look round."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", _FIGURE_WH)

    def limb(self, colour: Colour, joints: Sequence[Point], radii: Sequence[float]) -> None:
        mask = Image.new("L", _FIGURE_WH)
        draw, along = ImageDraw.Draw(mask), np.linspace(0, len(joints) - 1, 24 * len(joints))
        tracks = (
            np.interp(along, range(len(joints)), one) for one in (*np.transpose(joints), radii)
        )
        for x, y, radius in zip(*tracks, strict=True):
            draw.circle((x, y), radius, 255)
        self._paint(colour, mask)

    def shape(self, colour: Colour, corners: Sequence[Point]) -> None:
        mask = Image.new("L", _FIGURE_WH)
        ImageDraw.Draw(mask).polygon(corners, 255)
        self._paint(colour, mask)

    def _paint(self, colour: Colour, mask: Image.Image) -> None:
        box = mask.getbbox() or (0, 0, 1, 1)
        box = (box[0] - 12, box[1] - 12, box[2] + 12, box[3] + 12)
        part = mask.crop(box)
        depth = ImageChops.offset(part, -4, -2).filter(ImageFilter.BoxBlur(11))
        light = depth.point(lambda level: 110 + level * 145 // 255).convert("RGB")
        self.image.paste(ImageChops.multiply(Image.new("RGB", part.size, colour), light), box, part)


def _figure(look: Look, random: np.random.Generator) -> Image.Image:
    canvas, x = _Canvas(), _FIGURE_WH[0] / 2
    skin, hair = _SKINS[random.integers(len(_SKINS))], _HAIRS[random.integers(len(_HAIRS))]
    red, green, blue = (look.top + random.normal(0, 4, 3)).clip(0, 255).astype(int).tolist()
    top = red, green, blue
    canvas.limb(hair, [(x, 52), (x, 70 + random.uniform(0, 45))], [42, 41])
    for side in (-1, 1):
        foot = x + side * random.uniform(24, 50), random.uniform(665, 685)
        knee = (x + side * 34 + foot[0]) / 2, 520
        radii = [36, 27, 19] if look.legs else [33, 22, 12]
        canvas.limb(look.legs or skin, [(x + side * 31, 365), knee, foot], radii)
        canvas.limb(_DARK, [(foot[0], foot[1] + 6), (foot[0] + side * 12, foot[1] + 18)], [16, 16])
    canvas.limb(skin, [(x, 95), (x, 140)], [17, 20])
    waist, hem_width, hem = {"dress": (46, 92, 500), "coat": (60, 80, 510)}.get(
        look.cut, (60, 68, 375)
    )
    outline = [(20, 128), (68, 146), (66, 210), (waist, 285), (hem_width, hem)]
    neckline = (x, 158)
    canvas.shape(
        top,
        [(x + dx, y) for dx, y in outline] + [(x - dx, y) for dx, y in outline[::-1]] + [neckline],
    )
    if look.cut == "jacket":
        canvas.shape(
            (235, 235, 232), [(x - 20, 135), neckline, (x + 20, 135), (x + 8, 330), (x - 8, 330)]
        )
    for side in (-1, 1):
        shoulder, elbow = (x + side * 68, 165), (x + side * random.uniform(84, 100), 275)
        wrist = x + side * random.uniform(78, 104), 370
        canvas.limb(skin, [shoulder, elbow, wrist, (wrist[0], 398)], [19, 16, 11, 14])
        if look.cut in ("coat", "jacket"):
            canvas.limb(top, [shoulder, elbow, (wrist[0], 358)], [23, 20, 16])
        else:
            canvas.limb(top, [shoulder, ((shoulder[0] + elbow[0]) / 2, 205)], [22, 21])
    _head(canvas, x, skin, hair)
    return canvas.image


def _head(canvas: _Canvas, x: float, skin: Colour, hair: Colour) -> None:
    canvas.limb(skin, [(x, 58), (x, 76), (x, 94)], [33, 33, 22])
    draw = ImageDraw.Draw(canvas.image)
    draw.chord((x - 38, 14, x + 38, 74), 175, 365, hair)
    for eye in (x - 14, x + 14):
        draw.ellipse((eye - 7, 63, eye + 7, 70), (235, 230, 225))
        draw.circle((eye, 66), 3.5, _DARK)
        draw.line((eye - 9, 58, eye + 9, 58), hair, 3)
    draw.line((x + 1, 70, x + 4, 85, x - 4, 87), tuple(level * 3 // 4 for level in skin), 2)
    draw.ellipse((x - 11, 95, x + 11, 101), (150, 75, 72))
