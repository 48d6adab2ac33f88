from contextlib import closing

from stylestream.errors import Reason
from stylestream.ingest.bookmarks import Bookmarks


def test_a_cursor_moves_only_once_all_before_it_is_durable(tmp_path):
    def after_a_crash(name, destination="store"):
        with closing(Bookmarks(tmp_path, destination)) as other:
            return other.get(name)

    with closing(Bookmarks(tmp_path, "store")) as bookmarks:
        bookmarks.put("a", b"1", offered_at=1)
        bookmarks.put("b", b"1", offered_at=2)
        bookmarks.put("cursor", b"7")
        bookmarks.settle({2: Reason.GONE})
        assert after_a_crash("cursor") is after_a_crash("a") is None
        bookmarks.settle({1: None})
    assert (after_a_crash("cursor").value, after_a_crash("b").reason) == (b"7", Reason.GONE)
    assert after_a_crash("cursor", "a new store") is None


def test_nobody_else_can_read_them_in_a_folder_that_is_open(tmp_path):
    tmp_path.chmod(0o755)
    with closing(Bookmarks(tmp_path)) as bookmarks:
        bookmarks.remember_request("feed", b"", b"https://me:password@example.org/photos.csv")
        assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
