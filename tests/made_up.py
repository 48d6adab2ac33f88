"""Events that no model has seen, and images that no camera took."""

import hashlib
import io
from datetime import UTC, datetime

import numpy as np
from PIL import Image

from stylestream.events import Facts, SeenPhoto, Sighting
from stylestream.places.listed import PAPER_CIRCLES

CITIES = {circle.city.name: circle.city for circle in PAPER_CIRCLES}


def facts(number, offered_at=1, city="Paris", taken_at="2024-03-15T12:00", **more):
    if isinstance(taken_at, str):
        taken_at = datetime.fromisoformat(taken_at).replace(tzinfo=UTC)
    more = {"source": f"/photos/{number}.jpg"} | more
    return Facts(
        photo_id=f"{number:032x}",
        offered_at=offered_at,
        city=CITIES.get(city),
        taken_at=taken_at,
        **more,
    )


def styles_of(codeword):
    return np.roll([0.5, 0.25, 0.125, 0.075, 0.05], codeword).tolist()


def seen(origin, about, codewords, looks=None, size=(640, 480)):
    """Each sighting lies on its codeword's centroid."""
    centroids = [origin.codebook.codewords[codeword].centroid for codeword in codewords]
    sightings = [
        Sighting(person, (1, 2, 30, 90), centroid, styles_of(codeword), b"thumbnail")
        for person, (codeword, centroid) in enumerate(zip(codewords, centroids, strict=True))
    ]
    looks = looks or hashlib.sha256(about.photo_id.encode()).digest()
    return SeenPhoto(about, size, looks, len(sightings), sightings, origin.heads.fingerprint)


def blotches(seed, size=(320, 240)):
    """A colourful image with nobody in it."""
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 12, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def jpeg(seed, size=(64, 48)):
    content = io.BytesIO()
    blotches(seed, size).save(content, "JPEG")
    return content.getvalue()
