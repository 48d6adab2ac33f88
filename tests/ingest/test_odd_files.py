"""Files that have tripped other photo tools. More are in test_exif, test_times and test_images."""

import csv
import io
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import IFD, Base

from stylestream.errors import Reason
from stylestream.images import shrink
from stylestream.ingest import admit as admitting
from stylestream.ingest.admit import Admission
from stylestream.ingest.offers import Offer
from stylestream.processor.see import see
from stylestream.settings import Settings
from tests.feeds import reasons, take
from tests.made_up import blotches, jpeg


def admitted(path):
    offer = Offer(path, path.name, city="Tokyo", taken_at=datetime(2024, 3, 15))
    admission = Admission(Settings())
    return admission.admit(admission.identify(offer))


def difference(first, second):
    small = (np.asarray(one.convert("RGB").resize((24, 24)), int) for one in (first, second))
    return np.abs(next(small) - next(small)).mean()


def test_every_cameras_file_comes_out_upright_and_in_srgb(data):
    for row in csv.DictReader((data / "cameras" / "exiftool.csv").read_text().splitlines()):
        path = data / "cameras" / row["file"]
        expected = ImageOps.exif_transpose(original := Image.open(path))
        if profile := original.info.get("icc_profile"):
            srgb = ImageCms.createProfile("sRGB")
            expected = ImageCms.profileToProfile(
                expected, io.BytesIO(profile), srgb, outputMode="RGB"
            )
        image, original_wh = shrink(path)
        assert (image.mode, image.info, original_wh) == ("RGB", {}, expected.size), row
        assert original.has_transparency_data or difference(image, expected) < 1.5, row


def test_a_heic_that_its_container_turns_is_turned_once(tmp_path):
    exif, stored = Image.Exif(), blotches(1, (96, 64))
    exif[Base.Orientation] = 6
    stored.save(tmp_path / "a.heic", exif=exif.tobytes(), quality=95)
    assert b"irot" in (tmp_path / "a.heic").read_bytes()
    image, original_wh = shrink(tmp_path / "a.heic")
    assert original_wh == (64, 96)
    assert difference(image, stored.rotate(-90, expand=True)) < 6


@pytest.mark.parametrize(
    "exif", [b"Exif\0\0garbage", b"Exif\0\0II*\0\x08\0\0\0\xff\xff" + bytes(40)]
)
def test_damaged_exif_does_not_spoil_good_pixels(tmp_path, exif):
    blotches(1).save(tmp_path / "a.jpg", exif=exif)
    assert admitted(tmp_path / "a.jpg").facts.city.name == "Tokyo"


def test_a_cameras_offset_wins_over_the_citys_zone(tmp_path):
    exif = Image.Exif()
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: "2024:03:15 12:00:00",
        Base.OffsetTimeOriginal: "-05:00",
    }
    blotches(1).save(tmp_path / "a.jpg", exif=exif)
    assert take("a.jpg", city=["Tokyo"])[0].taken_at == datetime(2024, 3, 15, 17, tzinfo=UTC)


def test_a_palette_keeps_its_colours_and_an_animation_gives_its_first_frame(tmp_path):
    first, second = blotches(1), blotches(2)
    first.quantize().save(tmp_path / "palette.png")
    for suffix in ("gif", "png", "webp"):
        first.save(tmp_path / f"moving.{suffix}", save_all=True, append_images=[second])
    for path in tmp_path.iterdir():
        assert difference(shrink(path).image, first) < 6, path


def test_a_grey_photo_is_kept_and_is_not_shown_to_the_models(tmp_path):
    class Unused:
        heads_fingerprint = ""
        detect = describe = staticmethod(lambda given: [1 / 0 for _ in given])

    blotches(1).convert("L").convert("RGB").save(tmp_path / "grey.jpg")
    assert see(Unused(), [admitted(tmp_path / "grey.jpg")])[0].sightings == []


def test_a_panorama_is_decoded_small_or_refused_by_its_header(tmp_path):
    Image.new("L", (30000, 7840), 90).save(tmp_path / "wide.jpg")
    Image.new("1", (30000, 7840)).save(tmp_path / "wide.png")
    assert admitted(tmp_path / "wide.jpg").original_wh == (30000, 7840)
    assert admitted(tmp_path / "wide.png").reason == Reason.TOO_LARGE


def test_a_saved_copy_of_flickrs_stand_in_is_gone(tmp_path, monkeypatch):
    """The real picture is Flickr's, so another takes its place here."""
    (tmp_path / "a.jpg").write_bytes(content := jpeg(1, (16, 12)))
    monkeypatch.setattr(admitting, "_STAND_IN_MD5", admitting.hashlib.md5(content).hexdigest())
    assert reasons(take("a.jpg")) == [Reason.GONE]
