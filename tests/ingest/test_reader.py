import pytest

from stylestream.errors import Reason
from stylestream.ingest.request import Mode
from tests.feeds import names, reasons, take
from tests.ingest.sources.test_archives import pack, sidecar
from tests.made_up import jpeg
from tests.servers import website


@pytest.mark.parametrize("name", ["x.zip", "folder"])
def test_a_limit_goes_on_past_rejects(tmp_path, name):
    files = {f"{one}.jpg": jpeg(seed) for seed, one in enumerate("abcde")}
    path = pack(tmp_path / name, files | {f"{one}.json": sidecar(1) for one in "cde"})
    runs = [names(take(path, mode=Mode(limit=2))) for _ in range(4)]
    assert runs == [["a.jpg", "b.jpg"], ["c.jpg", "d.jpg"], ["e.jpg"], []]


def test_a_reject_is_fetched_again_only_if_something_can_have_changed(tmp_path):
    with website({"/undated": jpeg(1), "/page": b"<html>"}) as site:
        (tmp_path / "m.csv").write_text(f"url\n{site}/undated\n{site}/page\n")
        assert reasons(take("m.csv")) == [Reason.NO_PLACE, Reason.UNREADABLE]
        assert take("m.csv") == []
        assert reasons(take("m.csv", city=["Paris"])) == [Reason.NO_DATE, Reason.UNREADABLE]
        assert take("m.csv", city=["Paris"]) == []
        assert len(take("m.csv", city=["Paris"], mode=Mode(again=True))) == 2


def test_what_is_tried_at_every_run_does_not_count_towards_a_limit(tmp_path):
    pages = {"/down": lambda to: to.reply(403, b""), "/a": jpeg(1), "/b": jpeg(2)}
    with website(pages) as site:
        urls = [f"{site}/down", "", f"{site}/a", f"{site}/b"]
        rows = "".join(f"{url},Paris,2024-03-15\n" for url in urls)
        (tmp_path / "m.csv").write_text(f"url,city,taken_at\n{rows}")
        runs = [reasons(take("m.csv", mode=Mode(limit=1))) for _ in range(3)]
    assert runs[-1] == [Reason.DOWNLOAD_FAILED, Reason.BAD_ROW, None]
