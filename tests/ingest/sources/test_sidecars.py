from datetime import UTC, datetime

import pytest

from stylestream.ingest.said import Said
from stylestream.ingest.sources import sidecars
from tests.feeds import take
from tests.ingest.sources.test_archives import pack, sidecar
from tests.ingest.sources.test_folders import dated
from tests.ingest.test_xmp import TOKYO, packet
from tests.made_up import jpeg


def test_real_sidecars_are_read(data):
    said = [sidecars.read_files([data / "feeds" / f"takeout_sidecar_{one}.json"]) for one in (2, 3)]
    assert said == [
        Said((52.5107943, 13.4563869), datetime(2019, 5, 18, 12, 6, 45, tzinfo=UTC)),
        Said(None, datetime(2011, 11, 7, 21, 34, 34, tzinfo=UTC)),
    ]


@pytest.mark.parametrize("length", [10, 42, 43, 44, 45, 46, 47, 60])
def test_a_numbered_photo_never_gets_the_sidecar_of_its_twin(length):
    stem = "S" * length
    first, second = (f"{f'{stem}.jpg'[:46]}{number}.json" for number in ("", "(1)"))
    assert sidecars.among(f"{stem}.jpg", {first, second}) == [first]
    for photo in (f"{stem}(1).jpg", f"{stem}-edited(1).jpg"):
        assert sidecars.among(photo, {first, second}) == [second]
        assert sidecars.among(photo, {first}) == []
    assert sidecars.among(f"{stem}(2).jpg", {first, second}) == []


@pytest.mark.parametrize("name", ["a.zip", "a.tgz", "folder", "one by one"])
def test_an_editors_sidecar_comes_first_and_the_rest_fills_its_gaps(tmp_path, name):
    files = {
        "a.jpg": dated(tmp_path / "a.jpg"),
        "a.xmp": packet(TOKYO),
        "b.jpg": dated(tmp_path / "b.jpg", 2),
        "b.jpg.xmp": packet(f'{TOKYO} exif:DateTimeOriginal="2024:03:02 12:00:00.000"'),
        "c.jpg": jpeg(3),
        "c.XMP": packet(TOKYO),
        "c.jpg.json": sidecar(3),
    }
    path = pack(tmp_path / name, files)
    ends = take(*sorted(path.glob("*.jpg")) if name == "one by one" else [path])
    assert [(one.city.name, one.taken_at.day) for one in ends] == [
        ("Tokyo", day) for day in (15, 2, 3)
    ]
