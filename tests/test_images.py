import numpy as np
import pytest
from PIL import Image, ImageOps

from stylestream import images
from stylestream.errors import Reason, UnusableError
from stylestream.images import shrink
from tests.made_up import blotches


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_upright_once_and_loses_its_metadata(tmp_path, orientation, suffix):
    exif, stored = Image.Exif(), blotches(1, (96, 64))
    exif[0x0112] = orientation
    stored.save(tmp_path / f"turned.{suffix}", exif=exif, quality=98)
    stored.info["exif"] = exif.tobytes()
    upright = ImageOps.exif_transpose(stored)
    image, original_wh = shrink(tmp_path / f"turned.{suffix}")
    assert original_wh == image.size == upright.size
    assert np.abs(np.asarray(image, int) - np.asarray(upright)).mean() < 6
    assert not image.getexif()


def test_sixteen_bits_are_scaled_and_transparency_becomes_white(tmp_path):
    Image.fromarray(np.full((8, 8), 0x8000, np.uint16)).save(tmp_path / "deep.png")
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert shrink(tmp_path / "deep.png").image.getpixel((0, 0)) == (128, 128, 128)
    assert shrink(tmp_path / "clear.png").image.getpixel((0, 0)) == (255, 255, 255)


def test_a_wide_gamut_photo_goes_through_its_profile(tmp_path, data):
    profile = Image.open(data / "cameras" / "Canon EOS 7D.jpg").info["icc_profile"]
    Image.new("RGB", (8, 8), (180, 60, 60)).save(tmp_path / "adobe.png", icc_profile=profile)
    # Adobe RGB (1998) to sRGB, by the two standards' matrices.
    assert shrink(tmp_path / "adobe.png").image.getpixel((0, 0)) == pytest.approx(
        (208, 57, 57), abs=2
    )


def test_a_large_photo_is_shrunk_and_keeps_its_original_size(tmp_path):
    blotches(1, (4000, 3000)).save(tmp_path / "large.jpg")
    image, original_wh = shrink(tmp_path / "large.jpg")
    assert (image.size, original_wh) == ((1000, 750), (4000, 3000))


def test_unusable_files_get_their_reason(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 10_000)
    blotches(1).save(tmp_path / "whole.jpg")
    blotches(1).save(tmp_path / "huge.png")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:2000])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "page.jpg").write_text("<html>Not found</html>")
    reasons = dict.fromkeys(["cut.jpg", "empty.jpg", "page.jpg"], Reason.UNREADABLE)
    reasons |= {"gone.jpg": Reason.MISSING_FILE, "huge.png": Reason.TOO_LARGE}
    for name, reason in reasons.items():
        with pytest.raises(UnusableError) as caught:
            shrink(tmp_path / name)
        assert caught.value.reason == reason
