import gzip
import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime

import pytest

from stylestream.errors import Reason, UserError
from tests.commands import wait_until
from tests.feeds import following, names, reasons, take
from tests.made_up import jpeg

LONG = "PXL_20240315_120000000.PORTRAIT.ORIGINAL_long_name"


def sidecar(day):
    moment = datetime(2024, 3, day, 12, tzinfo=UTC).timestamp()
    said = {
        "photoTakenTime": {"timestamp": f"{moment:.0f}"},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": 48.86, "longitude": 2.35},
    }
    return json.dumps(said).encode()


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    elif path.suffix:
        with tarfile.open(
            path, {".tar": "w", ".tgz": "w:gz", ".xz": "w:xz"}[path.suffix]
        ) as archive:
            for name, content in files.items():
                (member := tarfile.TarInfo(name)).size = len(content)
                archive.addfile(member, io.BytesIO(content))
    else:
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    return path


@pytest.mark.parametrize("name", ["t.zip", "t.tar", "t.tgz", "t.tar.xz", "unpacked"])
def test_each_photo_of_a_takeout_finds_its_sidecar(tmp_path, name):
    pairs = {
        "IMG.JPG": "IMG.JPG.json",
        "IMG(1).JPG": "IMG.JPG(1).json",
        "b.jpg": "b.jpg.supplemental-metadata.json",
        "b(2).jpg": "b.jpg.supplemental-metadata(2).json",
        "c(1).jpg": "c(1).jpg.json",
        "Screenshot_20240315-120000.jpg": "Screenshot_20240315-120000.jpg.supplemental-me.json",
        f"{LONG}.jpg": f"{LONG[:46]}.json",
    }
    files = {photo: jpeg(day) for day, photo in enumerate([*pairs, "b-edited.jpg"], 1)}
    files |= {one: sidecar(day) for day, one in enumerate(pairs.values(), 1)}
    files |= {"clip.mp4": b"video", "metadata.json": b"[", "__MACOSX/._b.jpg": b""}
    ends = take(pack(tmp_path / name, {f"Takeout/Trip/{one}": files[one] for one in files}))
    days = dict(zip(names(ends), (one.taken_at.day for one in ends), strict=True))
    assert days == {photo: day for day, photo in enumerate(pairs, 1)} | {"b-edited.jpg": 3}
    assert {one.city.name for one in ends} == {"Paris"}


def test_a_sidecar_may_be_in_another_part_of_a_takeout_but_not_of_other_archives(tmp_path):
    photos = pack(tmp_path / "1.zip", {"Takeout/a.jpg": jpeg(1), "own/a.jpg": jpeg(2)})
    notes = pack(tmp_path / "2.tgz", {"Takeout/a.jpg.json": sidecar(1), "own/a.json": sidecar(2)})
    assert reasons(take(photos, notes)) == [None, Reason.NO_PLACE]


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_a_name_or_a_link_in_an_archive_touches_no_file(tmp_path, name):
    (secret := tmp_path / "secret.jpg").write_bytes(jpeg(9))
    path = pack(tmp_path / name, {"../out.jpg": jpeg(1), f"{tmp_path}/absolute.jpg": jpeg(2)})
    if name == "a.zip":
        with zipfile.ZipFile(path, "a") as archive:
            (link := zipfile.ZipInfo("link.jpg")).external_attr = 0o120777 << 16
            archive.writestr(link, str(secret))
    else:
        with tarfile.open(path, "a") as archive:
            for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE):
                link = tarfile.TarInfo("link.jpg")
                link.type, link.linkname = kind, str(secret)
                archive.addfile(link)
    assert names(take(path)) == ["out.jpg", "absolute.jpg"]
    assert [one.name for one in tmp_path.glob("*.jpg")] == ["secret.jpg"]
    assert not (tmp_path.parent / "out.jpg").exists()


@pytest.mark.parametrize("name", ["bomb.zip", "bomb.tgz"])
def test_an_archive_that_expands_a_thousandfold_is_refused(tmp_path, name):
    with pytest.raises(UserError, match="expands over 100 times"):
        take(pack(tmp_path / name, {f"{one}.jpg": bytes(2**23) for one in range(12)}))


def test_a_huge_tar_header_is_not_read(tmp_path):
    header = tarfile.TarInfo("x")
    header.type, header.size = tarfile.XHDTYPE, 2**32
    (tmp_path / "a.tgz").write_bytes(gzip.compress(header.tobuf() + bytes(2**20)))
    with pytest.raises(UserError, match="expands"):
        take("a.tgz")


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tgz"])
@pytest.mark.parametrize("kept", [0, 600, 2048, 2560, 5000])
def test_an_archive_that_is_cut_short_says_so(tmp_path, name, kept):
    path = pack(tmp_path / name, {f"{one}.jpg": jpeg(one) for one in range(9)})
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(UserError, match="damaged or cut short"):
        take(path)


def test_one_damaged_member_is_one_reject(tmp_path):
    path = pack(tmp_path / "a.zip", {"a.jpg": jpeg(1), "b.jpg": jpeg(2), "b.json": sidecar(1)})
    content = path.read_bytes()
    path.write_bytes(content[:300] + bytes(20) + content[320:])
    assert reasons(take(path)) == [Reason.UNREADABLE, None]


def test_a_followed_archive_is_read_again_when_it_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr("stylestream.ingest.sources.files.QUIET_SECONDS", 0.2)
    files = {"a.jpg": jpeg(1), "a.json": sidecar(1)}
    with following(pack(tmp_path / "a.zip", files)) as ends:
        wait_until(lambda: ends, 20)
        pack(tmp_path / "a.zip", files | {"b.jpg": jpeg(2), "b.json": sidecar(2)})
        wait_until(lambda: len(ends) > 1, 20)
    assert [one.taken_at.day for one in ends] == [1, 2]


def test_archives_are_refused_only_if_none_of_them_has_a_photo(tmp_path, caplog):
    photos = pack(tmp_path / "1.zip", {"Takeout/a.jpg": jpeg(1)})
    notes = pack(tmp_path / "2.zip", {"Takeout/a.jpg.json": sidecar(7)})
    videos = pack(tmp_path / "3.zip", {"Takeout/clip.mp4": b"video"})
    assert [one.taken_at.day for one in take(notes, photos, videos)] == [7]
    assert "Nothing was read" not in caplog.text
    with pytest.raises(UserError, match="there are no photos in"):
        take(notes, videos)
