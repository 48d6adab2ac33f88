"""The only pixels that are kept: a small crop in which nothing but the clothes is sharp."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from stylestream.arrays import Floats, Pixels
from stylestream.vision.pictures import GRID_HW, Crop, to_jpeg
from stylestream.vision.regions import Region

THUMBNAIL_HEIGHT = 160
_BLUR_CELL = 16  # thumbnail pixels that melt into one


def thumbnail(crop: Crop, regions: Floats, everyone_xyxy: Floats) -> bytes:
    """Three guards cover each other's misses: the backdrop, where undetected passers-by are,
    the patches that look like a head, and the top of every detected person are all blurred.
    """
    x0, y0, x1, y1 = crop.xyxy
    scale = THUMBNAIL_HEIGHT / max(y1 - y0, x1 - x0)
    size = max(1, round((x1 - x0) * scale)), max(1, round((y1 - y0) * scale))
    sharp = crop.picture.image.resize(size, Image.Resampling.BILINEAR, crop.xyxy)
    blurred = sharp.reduce(_BLUR_CELL).resize(size, Image.Resampling.BILINEAR)

    clothes = Image.fromarray(_sharp_patches(regions)).resize(size, Image.Resampling.BILINEAR)
    draw = ImageDraw.Draw(clothes)
    for left, top, right, bottom in (everyone_xyxy - (x0, y0, x0, y0)) * scale:
        width, height = right - left, bottom - top
        chin = top + min(max(0.17 * height, 0.4 * width), height)
        draw.rectangle((left, top - 0.1 * height, right, chin), fill=0)
    return to_jpeg(Image.composite(sharp, blurred, clothes), quality=75)


def _sharp_patches(regions: Floats) -> Pixels:
    grid = (regions * 255).astype(np.uint8).reshape(*GRID_HW, len(Region))
    body = grid[..., Region.GARMENT].astype(int) + grid[..., Region.SKIN] > 96
    head = Image.fromarray(grid[..., Region.HEAD]).filter(ImageFilter.MaxFilter(3))
    return np.where(body & (np.asarray(head) < 64), 255, 0).astype(np.uint8)
