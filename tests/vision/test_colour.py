import numpy as np
import pytest

from stylestream.vision.colour import SAMPLED, histograms, to_lab


def test_lab_of_known_colours():
    lab = to_lab(np.array([[255, 255, 255], [255, 0, 0], [0, 0, 255]], np.uint8))
    assert lab == pytest.approx(np.array([[100, 0, 0], [54, 81, 70], [30, 68, -112]]), abs=1.5)


def test_only_the_garments_colour_counts():
    crops = np.zeros((2, 252, 112, 3), np.uint8)
    crops[:] = 200, 30, 30
    crops[1, 126:] = 20, 160, 40
    upper = np.tile(np.arange(144) < 72, (2, 1)).astype(np.float32)
    plain, on_grass = histograms(crops[SAMPLED], upper)
    assert plain.sum() == pytest.approx(1)
    assert on_grass == pytest.approx(plain)
