from stylestream.ingest.folders import walk_folder


def test_each_photo_is_offered_once_and_nothing_else_is(tmp_path):
    for name in ("a.JPG", "b/c.heic", "b/clip.mp4", ".DS_Store", "b/._c.heic", "@eaDir/a.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to("self")
    offered = [offer.place.relative_to(tmp_path).as_posix() for offer in walk_folder(tmp_path)]
    assert offered == ["a.JPG", "b/c.heic"]
