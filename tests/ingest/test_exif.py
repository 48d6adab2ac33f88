import csv
from datetime import UTC, datetime

import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from stylestream.ingest.exif import read_exif
from tests.made_up import blotches

GREENWICH = {
    GPS.GPSLatitudeRef: "N",
    GPS.GPSLatitude: (51, 30, 0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (0, 0, 0),
}


def exif_with(folder, gps, camera=None, **more):
    exif = Image.Exif()
    exif[IFD.GPSInfo] = {tag: value for tag, value in gps.items() if value is not None}
    exif[IFD.Exif] = camera or {Base.ColorSpace: 1}
    blotches(1).save(folder / "photo.jpg", exif=exif, **more)
    return read_exif(folder / "photo.jpg")


def test_the_meridian_is_a_place(tmp_path):
    assert exif_with(tmp_path, GREENWICH).position == (51.5, 0)


@pytest.mark.parametrize(
    "damage",
    [
        {GPS.GPSLatitude: (0, 0, 0)},
        {GPS.GPSLatitude: (IFDRational(0, 0),) * 3},
        {GPS.GPSLatitude: (91, 0, 0)},
        {GPS.GPSStatus: "V"},
        {GPS.GPSLatitudeRef: None},
    ],
)
def test_no_place_is_invented(tmp_path, damage):
    assert exif_with(tmp_path, GREENWICH | damage).position is None


def test_an_unset_clock_gives_way_to_gps_time(tmp_path):
    gps = {GPS.GPSDateStamp: "2021:06:01", GPS.GPSTimeStamp: (9, 30, 5)}
    exif = exif_with(tmp_path, gps, {Base.DateTimeOriginal: "1980:01:01 00:00:12"})
    assert exif.taken_at == datetime(2021, 6, 1, 9, 30, 5, tzinfo=UTC)


def test_real_cameras_read_as_exiftool_reads_them(data):
    rows = list(csv.DictReader((data / "cameras" / "exiftool.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        exif = read_exif(data / "cameras" / row["file"])
        position = tuple(float(row[name] or 0) for name in ("GPSLatitude", "GPSLongitude"))
        assert exif.position == (pytest.approx(position) if any(position) else None), row
        if written := row["DateTimeOriginal"] + row["OffsetTimeOriginal"]:
            assert exif.taken_at == datetime.fromisoformat(written.replace(":", "-", 2)), row
