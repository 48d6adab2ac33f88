import bz2
import sys
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from stylestream.errors import Reason, UserError
from stylestream.ingest.sources.yfcc import path_in_mirror
from tests.feeds import names, reasons, take
from tests.made_up import jpeg
from tests.servers import website

PLACES = {"paris": "2.35\t48.86\t16", "tokyo": "139.7\t35.7\t12", "rome": "12.5\t41.9\t16"}
PLACES |= {"nowhere": "\t\t", "france": "2.35\t48.86\t3", "video": PLACES["paris"]}


def dump(site, wide=False):
    for name, place in PLACES.items():
        first = "7\t1234\tabcd" if wide else "1234"
        yield (
            f"{first}\t99@N00\tAnn+%C3%89\t2010-04-16 11:00:49.0\t1271\tcam\ttitle\t\t\t\t{place}\t"
            f"http://example.org/99/1234/\t{site}/{name}\tAttribution License\thttp://example.org\t"
            f"8\t1\ta\tb\tjpg\t{int(name == 'video')}\n"
        )


@pytest.fixture
def site():
    with website({f"/{name}": jpeg(seed) for seed, name in enumerate(PLACES)}) as url:
        yield url


@pytest.mark.parametrize("wide", [False, True])
def test_only_the_photos_of_the_papers_cities_are_fetched(tmp_path, site, wide):
    (tmp_path / "dump.bz2").write_bytes(bz2.compress("".join(dump(site, wide)).encode()))
    paris, tokyo = take("dump.bz2")
    assert (paris.city.name, tokyo.city.name) == ("Paris", "Tokyo")
    assert f"{tokyo.taken_at.astimezone(ZoneInfo('Asia/Tokyo')):%F %T}" == "2010-04-16 11:00:49"
    assert (paris.photographer, paris.credit) == ("99@N00", "Ann É")
    assert (paris.licence, paris.page) == ("Attribution License", "http://example.org/99/1234/")
    assert names(take("dump.bz2", city=["Rome", "Paris"])) == ["rome"]
    assert take("dump.bz2", since=date(2011, 1, 1), data="other") == []


def test_a_dump_on_standard_input_and_a_broken_row(tmp_path, site, monkeypatch):
    (tmp_path / "dump").write_text("".join(dump(site)) + "\ncut\tshort")
    with (tmp_path / "dump").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert set(reasons(take("-", city=["Tokyo"]))) == {None, Reason.BAD_ROW}


def test_real_rows_come_from_the_mirror_and_the_year_4501_is_no_date(data):
    path = data / "feeds" / "yfcc_23_columns.tsv"
    urls = [line.split("\t")[14] for line in path.read_text().splitlines()]
    with website({f"/{path_in_mirror(url)}": jpeg(1) for url in urls}) as site:
        ends = take(path, city=["Seattle", "Melbourne, AU"], yfcc_mirror=site)
    assert reasons(ends) == [None, Reason.NO_DATE]


def test_a_name_in_the_mirror_drops_each_bytes_leading_zero():
    # The MD5 of "a" is 0cc175b9c0f1b6a831c399e269772661.
    assert path_in_mirror("a") == "data/images/cc1/75b/cc175b9c0f1b6a831c399e269772661.jpg"


@pytest.mark.parametrize("start", ["", "path,city\n", "dump"])
def test_an_endless_line_is_refused(tmp_path, start):
    with (tmp_path / "table").open("w") as file:
        file.write(next(dump("http://x")).replace("48.86", "") if start == "dump" else start)
        file.write("x" * 2**23)
    with pytest.raises(UserError, match="over 1,048,576 characters"):
        take("table")
