import time

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from stylestream.errors import Reason, UserError
from stylestream.ingest.sources import files
from tests.commands import wait_until
from tests.feeds import following, names, reasons, take
from tests.made_up import blotches


def dated(path, seed=1):
    exif = Image.Exif()
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2024:03:15 12:00:00"}
    blotches(seed).save(path, "JPEG", exif=exif)
    return path.read_bytes()


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "QUIET_SECONDS", 0.1)
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def test_each_photo_is_offered_once_and_nothing_else_is(inbox):
    for name in ("a.JPG", "b/c.heic", "b/clip.mp4", ".DS_Store", "b/._c.heic", "@eaDir/a.jpg"):
        (inbox / name).parent.mkdir(exist_ok=True)
        (inbox / name).touch()
    (inbox / "b" / "loop").symlink_to(inbox)
    (inbox / "self").symlink_to("self")
    assert [one.source for one in take(inbox, inbox)] == [f"{inbox}/a.JPG", f"{inbox}/b/c.heic"]


def test_a_name_that_is_not_utf8_is_read(inbox):
    (inbox / "caf\udce9").mkdir()
    dated(inbox / "caf\udce9" / "\udce9.jpg")
    (facts,) = take(inbox / "caf\udce9", city=["Paris"])
    assert facts.source.endswith("caf\\xe9/\\xe9.jpg")


def test_the_city_is_only_for_photos_without_a_place(inbox, data):
    dated(inbox / "a.jpg")
    (inbox / "b.jpg").symlink_to(data / "cameras" / "Apple iPhone 5.jpg")
    assert reasons(take(inbox)) == [Reason.NO_PLACE, None]
    assert [one.city.name for one in take(inbox, city=["paris"])] == ["Paris", "Seattle"]
    with pytest.raises(UserError, match="no city is called"):
        take(inbox, city=["Qqqzzz"])


@pytest.mark.parametrize("reserves_space", [False, True])
def test_a_file_that_is_being_copied_is_read_once_it_is_complete(tmp_path, inbox, reserves_space):
    content = dated(tmp_path / "whole.jpg")
    with following(inbox, city=["Paris"]) as ends, (inbox / "a.jpg").open("wb", 0) as file:
        file.write(content[:3000])
        file.truncate(len(content) if reserves_space else 3000)
        time.sleep(1)
        assert ends == []
        file.write(content[3000:])
        wait_until(lambda: ends)
        time.sleep(0.5)
    assert [one.photo_id for one in ends] == [take("whole.jpg", city=["Paris"])[0].photo_id]


def test_following_goes_on_after_a_restart_with_what_is_new_or_changed(inbox):
    for seed, name in enumerate(("b.jpg", "c.jpg")):
        dated(inbox / name, seed)
    with following(inbox, city=["Paris"]) as ends:
        wait_until(lambda: len(ends) == 2)
    dated(inbox / "a.jpg", 3)
    dated(inbox / "c.jpg", 4)
    with following(inbox, city=["Paris"]) as ends:
        wait_until(lambda: len(ends) >= 2)
        time.sleep(0.5)
    assert sorted(names(ends)) == ["a.jpg", "c.jpg"]
