import gzip
import os
import sys
import time
from datetime import datetime

import pytest

from stylestream.errors import Reason, UserError
from stylestream.ingest.request import Mode
from stylestream.ingest.sources.base import Marks
from stylestream.ingest.sources.manifests import Manifest
from tests.commands import wait_until
from tests.feeds import following, names, reasons, take
from tests.made_up import jpeg
from tests.servers import website


def read(folder, text, order=None):
    (folder / "manifest.csv").write_text(text)
    return list(Manifest(folder / "manifest.csv", order).offers(Marks()))


@pytest.mark.parametrize(
    "text",
    [
        "path,latitude,longitude,taken_at\nin/a.jpg,-33.86,151.2,2024-03-25T10:30",
        "Trip\nFile;Lat;lng;created_time\nin\\a.jpg;-33,86;151,2;25.03.2024 10:30",
        "path\tlat\tlong\tDate\tTime\nin/a.jpg\t33° 51' 36\" S\t151.2 E\t3/25/2024\t10:30 AM",
    ],
)
def test_a_row_means_the_same_however_it_is_written(tmp_path, text):
    (offer,) = read(tmp_path, text)
    assert offer.place == tmp_path / "in" / "a.jpg"
    assert offer.position == pytest.approx((-33.86, 151.2))
    assert offer.taken_at == datetime(2024, 3, 25, 10, 30)


def test_the_order_of_day_and_month_is_shown_or_given_and_never_guessed(tmp_path):
    unclear = "path,taken_at\na.jpg,03/04/2024\n"
    with pytest.raises(UserError, match=r"line 2.*--date-order"):
        read(tmp_path, unclear)
    assert read(tmp_path, unclear, "mdy")[0].taken_at == datetime(2024, 3, 4)
    assert read(tmp_path, unclear + "b.jpg,13/04/2024")[0].taken_at == datetime(2024, 4, 3)
    with pytest.raises(UserError, match="both orders"):
        read(tmp_path, unclear + "b.jpg,13/04/2024\nc.jpg,04/13/2024")


def test_a_bad_row_is_a_reject_and_the_next_one_goes_on(tmp_path):
    text = (
        "path,lat,lon,brand,season\n,1,2,,\na.jpg,north,2,,\nb.jpg,,,Acme,soon\nc.jpg,,,Acme,FW20"
    )
    *rejects, offer = read(tmp_path, text)
    assert [reject.reason for reject in rejects] == [Reason.BAD_ROW] * 3
    assert (offer.brand, offer.season) == ("Acme", "2020 FW")


def test_urls_are_not_fetched_twice_unless_they_failed_or_their_row_changed(tmp_path):
    asked, statuses = [], {"/a": 200, "/dead": 404, "/down": 403}

    def page(to):
        asked.append(to.path)
        to.reply(statuses[to.path], jpeg(1))

    with website(dict.fromkeys(statuses, page)) as site:
        rows = "".join(f"{site}{path},Paris,2024-03-15\n" for path in statuses)
        (tmp_path / "m.csv").write_text(f"url,city,taken_at\n{rows}")
        assert reasons(take("m.csv")) == [None, Reason.GONE, Reason.DOWNLOAD_FAILED]
        assert names(take("m.csv")) == ["down"]
        assert sorted(asked) == ["/a", "/dead", "/down", "/down"]
        assert len(take("m.csv", mode=Mode(again=True))) == 3
        (tmp_path / "m.csv").write_text(f"url,city,taken_at\n{rows}".replace("Paris", "Tokyo", 1))
        assert take("m.csv")[0].city.name == "Tokyo"


def test_a_name_is_kept_only_where_the_licence_asks(tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg(1))
    rows = (f"a.jpg,Paris,2024-03-15,Ann,{one}\n" for one in ("CC BY-SA 4.0", "CC0", ""))
    (tmp_path / "m.csv.gz").write_bytes(
        gzip.compress(f"path,city,date,author,license\n{''.join(rows)}".encode())
    )
    assert [one.credit for one in take("m.csv.gz")] == ["Ann", "", ""]


def test_a_manifest_on_the_web_cannot_name_a_local_file(tmp_path):
    (tmp_path / "secret.jpg").write_bytes(jpeg(2))
    paths = ["a.jpg", f"{tmp_path}/secret.jpg", f"file://{tmp_path}/secret.jpg"]
    table = "path,city,date\n" + "".join(f"{path},Paris,2024-03-15\n" for path in paths)
    with website({"/feed/m.csv": table.encode(), "/feed/a.jpg": jpeg(1)}) as site:
        assert reasons(take(f"{site}/feed/m.csv")) == [None, Reason.GONE, Reason.FORBIDDEN_URL]


def test_a_followed_manifest_waits_for_its_last_row_and_for_a_late_file(tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg(1))
    with (tmp_path / "m.csv").open("w", buffering=1) as table:
        table.write("path,city,date\nlate.jpg,Paris,2024-03-15\n")
        table.write("a.jpg,Paris,2024-03-1")
        table.flush()
        with following("m.csv") as ends:
            wait_until(lambda: ends)
            table.write("5\n")
            (tmp_path / "late.jpg").write_bytes(jpeg(2))
            wait_until(lambda: len(ends) == 3)
    assert reasons(ends) == [Reason.MISSING_FILE, None, None]
    assert {one.taken_at.day for one in ends[1:]} == {15}


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ("File;City;Date\r\n", "{}.jpg;Paris;25.03.2024\r\n"),
        ("", '{{"path": "{}.jpg", "city": "Paris", "date": "2024-03-25"}}\n'),
    ],
)
def test_rows_on_standard_input_are_taken_as_they_come(tmp_path, monkeypatch, start, row):
    for name in (1, 2):
        (tmp_path / f"{name}.jpg").write_bytes(jpeg(name))
    reading, writing = os.pipe()
    monkeypatch.setattr(sys, "stdin", pipe := os.fdopen(reading))
    with pipe, following("-") as ends:
        os.write(writing, (start + row.format(1) + row.format(2)[:9]).encode())
        wait_until(lambda: ends)
        os.write(writing, row.format(2)[9:].encode())
        os.close(writing)
        wait_until(lambda: len(ends) == 2)
        time.sleep(0.3)
    assert [(one.source[-5:], one.taken_at.day) for one in ends] == [("1.jpg", 25), ("2.jpg", 25)]


def test_of_two_rows_for_one_url_the_last_holds_and_following_does_not_fetch_for_ever(tmp_path):
    with website({"/a": jpeg(1)}) as site:
        rows = "".join(f"{site}/a,{city},2024-03-15\n" for city in ("Paris", "Tokyo"))
        (tmp_path / "m.csv").write_text(f"url,city,date\n{rows}{site}/b,Paris,2024-03-15\n")
        with following("m.csv") as ends:
            wait_until(lambda: len(ends) >= 3, 20)
            time.sleep(0.5)
    assert reasons(ends) == [None, None, Reason.GONE]
    assert ends[1].city.name == "Tokyo"
