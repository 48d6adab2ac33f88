import json
import time
from datetime import date
from itertools import pairwise

import numpy as np
import pytest

from stylestream.errors import Reason, UserError
from stylestream.ingest.manners import Manners
from stylestream.ingest.request import Mode
from stylestream.ingest.sources import commons, flickr, live
from tests.commands import wait_until
from tests.feeds import following, reasons, take
from tests.ingest.sources.live_services import Commons, Flickr

WHO = {"flickr_key": "key", "contact": "tester@example.org"}


@pytest.fixture
def in_a_hurry(monkeypatch):
    monkeypatch.setattr(live, "_FIRST_BACKOFF_SECONDS", 0.01)
    for source in (flickr, commons):
        monkeypatch.setattr(source, "_MANNERS", Manners(at_once=2))


def around_paris(count, first=0, spread=0.02, **more):
    places = np.random.default_rng(first).normal((48.857, 2.352), spread, (count, 2)).round(6)
    return [
        {"id": first + at, "lat": lat, "lon": lon, "uploaded": 1_500_000_000 + 999 * at} | more
        for at, (lat, lon) in enumerate(places.tolist(), 1)
    ]


def test_every_flickr_photo_arrives_once_past_the_cap_and_across_restarts(in_a_hurry):
    service = Flickr(around_paris(300) + around_paris(4200, 1000, uploaded=1_600_000_000))
    service.troubles = [429, b"<html>", {"stat": "fail", "code": 105, "message": "down"}, 502]
    with service.running() as url:
        ends = take("flickr:paris", mode=Mode(limit=1700), flickr_url=url, **WHO)
        ends += take("flickr:Paris", flickr_url=url, **WHO)
        calls = len(service.calls)
        with following("flickr:Paris", flickr_url=url, **WHO) as later:
            wait_until(lambda: len(service.calls) > calls)
            service.photos += around_paris(1, 9000, uploaded=int(time.time()) - 3600)
            wait_until(lambda: later)
    assert len({one.photo_id for one in ends + later}) == len(ends + later) == 4501
    assert set(service.fetched.values()) == {1}
    about = later[0].licence, later[0].credit, later[0].page, later[0].feed
    assert about == ("CC BY 2.0", "Ann", "https://www.flickr.com/photos/1@N00/9001", "flickr:Paris")


def test_a_flickr_photo_that_is_placed_weeks_after_its_upload_arrives(in_a_hurry, monkeypatch):
    service = Flickr(around_paris(1))
    with service.running() as url:
        assert len(take("flickr:Paris", flickr_url=url, **WHO)) == 1
        service.photos += around_paris(1, 9000, uploaded=int(time.time()) - 60 * 86400)
        assert take("flickr:Paris", flickr_url=url, **WHO) == []
        monkeypatch.setattr(flickr, "_LOOK_BACK_EVERY_SECONDS", 0)
        assert len(take("flickr:Paris", flickr_url=url, **WHO)) == 1


def test_flickrs_closed_licences_and_vague_dates_are_left_out(in_a_hurry):
    odd = [{"license": "9"}, {"datetakenunknown": "1"}, {"datetakengranularity": "4"}]
    odd += [{"license": "2"}, {"license": "0"}, {"lat": 49.7, "lon": 3.6}]
    service = Flickr([one | more for one, more in zip(around_paris(6), odd, strict=True)])
    with service.running() as url:
        ends = take("flickr:Paris", flickr_url=url, **WHO)
        assert reasons(ends) == [None, Reason.NO_DATE, Reason.NO_DATE]
        assert (ends[0].licence, ends[0].credit) == ("CC0 1.0", "")
        more = take("flickr:Paris", flickr_url=url, licences="cc", **WHO)
        assert more[-1].licence == "CC BY-NC 2.0"
        with pytest.raises(UserError, match="Invalid API Key"):
            take("flickr:Paris", flickr_url=url, flickr_key="wrong")


def test_a_real_flickr_page_is_understood(in_a_hurry, data):
    service = Flickr([])
    service.troubles = [(data / "feeds" / "flickr_search_page.json").read_bytes()]
    with service.running() as url:
        ends = take("flickr:Paris", flickr_url=url, licences="any", **WHO)
    assert reasons(ends) == [Reason.NO_PLACE] * 30


def test_every_commons_photo_arrives_once_past_the_cap_and_across_restarts(in_a_hurry):
    service = Commons(around_paris(1300, spread=0.002) + around_paris(200, 2000, spread=0.1))
    service.troubles = [429, {"error": {"code": "maxlag", "info": "Waiting for a database"}}]
    with service.running() as url:
        ends = take("commons:Paris", mode=Mode(limit=700), commons_url=url, **WHO)
        ends += take("commons:Paris", commons_url=url, **WHO)
        service.photos += around_paris(1, 9000)
        ends += take("commons:Paris", commons_url=url, **WHO)
    assert len({one.photo_id for one in ends}) == len(ends) == 1501
    assert set(service.fetched.values()) == {1}


def test_commons_dates_are_free_text_and_its_credits_html(in_a_hurry, data):
    (real,) = json.loads((data / "feeds" / "commons_imageinfo.json").read_text())["imageinfo"]
    dates = {
        'Taken on <time datetime="2012-09-25">25 September 2012</time>': None,
        '25 September 2012, 16:23<div style="display: none;">date QS:P571</div>': None,
        "25 September 2012 (original upload date)": Reason.NO_DATE,
        "circa 2012": Reason.NO_DATE,
        "September 2012": Reason.NO_DATE,
        "03/04/2012": Reason.NO_DATE,
    }
    odd = [{"info": real}, {"info": {"extmetadata": []}}, {"date": "1923-05-06"}]
    odd += [{"title": "File:Map.svg"}, *({"date": one} for one in dates)]
    service = Commons([one | more for one, more in zip(around_paris(10, 0, 0), odd, strict=True)])
    with service.running() as url:
        first, *rest = take("commons:Paris", since=date(2005, 1, 1), commons_url=url, **WHO)
    assert reasons(rest) == [Reason.NO_DATE, *dates.values()]
    assert (first.licence, first.credit) == ("CC BY-SA 4.0", "Photo by PtrQs")
    assert (first.photographer, first.page) == ("PtrQs", real["descriptionurl"])


@pytest.mark.parametrize(("kind", "seconds"), [(Flickr, 1.0), (Commons, 0.3)])
def test_calls_keep_to_the_services_rate(kind, seconds):
    service, name = kind(around_paris(1, spread=0)), kind.__name__.lower()
    service.troubles = [429, 429]
    with service.running() as url:
        take(f"{name}:Paris", mode=Mode(limit=1), **{f"{name}_url": url}, **WHO)
    assert len(service.calls) >= 3
    assert min(later - earlier for earlier, later in pairwise(service.calls)) > 0.7 * seconds


@pytest.mark.parametrize(("source", "cure"), [("flickr", "FLICKR_KEY"), ("commons", "--contact")])
def test_a_service_is_not_asked_without_what_it_requires(source, cure):
    service = Flickr([])
    with service.running() as url, pytest.raises(UserError, match=cure):
        take(f"{source}:Paris", flickr_url=url, commons_url=url)
    assert not service.calls
