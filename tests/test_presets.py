import json

import numpy as np
from PIL import Image

from stylestream.demo.drawing import Look, draw_street
from tests.commands import records, stylestream

LOOKS = [Look("coat", (40, 52, 96), None), Look("dress", (205, 28, 40), None)]


def test_only_the_thorough_preset_counts_small_people_in_a_large_photo(tmp_path):
    street = draw_street(LOOKS, np.random.default_rng(0))
    large = Image.new("RGB", (street.width * 5, street.height * 5), (150, 160, 170))
    large.paste(street, (street.width * 2, street.height * 2))
    large.save(tmp_path / "square.jpg")
    (tmp_path / "photos.csv").write_text("path,city,taken_at\nsquare.jpg,Paris,2024-05-01\n")
    for preset, outfits in (("fast", 0), ("thorough", 2)):
        people = json.loads(stylestream("describe", "square.jpg", "--preset", preset))["people"]
        assert sum("codeword" in one for one in people) == outfits
        stylestream("run", "photos.csv", "--preset", preset, "--data", preset)
        assert len(records("sql", "SELECT person FROM sightings", "--data", preset)) == outfits
