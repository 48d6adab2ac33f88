import io

import numpy as np
from PIL import Image

from stylestream.vision.pictures import Crop, Picture, to_jpeg
from stylestream.vision.regions import Region
from stylestream.vision.thumbnails import thumbnail


def test_every_head_and_the_backdrop_lose_their_detail():
    squares = (np.indices((40, 20)).sum(axis=0) % 2 * 255).astype(np.uint8)
    picture = Picture(to_jpeg(Image.fromarray(squares).resize((160, 320), 0).convert("RGB")))
    regions = np.full((18, 8), Region.GARMENT)
    regions[15:] = Region.BACKDROP
    everyone = np.array([[0, 0, 160, 320], [100, 120, 160, 320]], float)  # a child in front
    jpeg = thumbnail(Crop.whole(picture), np.eye(4)[regions.ravel()], everyone)
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)).convert("L"))
    assert pixels.shape == (160, 80)
    assert pixels[50:110, :40].std() > 60
    assert max(pixels[:24].std(), pixels[60:74, 54:].std(), pixels[144:].std()) < 8
