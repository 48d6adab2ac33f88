import logging
import re
from contextlib import contextmanager

import pytest
import urllib3

from stylestream.ingest.push import listening
from stylestream.ingest.sources.base import Marks
from stylestream.ingest.spool import Spool
from stylestream.settings import Settings
from tests.made_up import jpeg
from tests.servers import website

FACTS = "?City=Paris&date=25.03.2024"


@pytest.fixture
def door(caplog):
    @contextmanager
    def opened(**more):
        settings = Settings(**more)
        spool = Spool(settings.data, settings.max_spooled)
        with caplog.at_level(logging.INFO), listening(settings, "0", spool, []):
            url = re.search(r"http://\S+/photos", caplog.text)[0]
            token = (settings.data / "push-token").read_text()

            def post(query=FACTS, token=token, headers=None, **options):
                headers = {"Authorization": f"Bearer {token}"} | (headers or {})
                return urllib3.request(
                    "POST", url + query, headers=headers, retries=False, **options
                )

            yield post, lambda: [one.facts for one in spool.offers(Marks())]

    return opened


def test_a_photo_comes_as_a_body_a_form_or_a_link(door):
    with (
        door(private_networks=["127.0.0.1/32"]) as (post, spooled),
        website({"/a": jpeg(3)}) as site,
    ):
        replies = [
            post(body=jpeg(1)),
            post(
                "",
                fields={
                    "photo": ("../a.jpg", jpeg(2)),
                    "lat": "35,7",
                    "lng": "139,7",
                    "date": "2024-03-25",
                },
            ),
            post(json={"url": f"{site}/a", "photographer": 7}),
        ]
        assert [one.status for one in replies] == [202] * 3
        assert [one.json() for one in replies] == [
            {"photo_id": one.photo_id, "city": one.city.name} for one in spooled()
        ]
        assert [one.city.name for one in spooled()] == ["Paris", "Tokyo", "Paris"]


def test_each_refusal_has_its_status_and_keeps_nothing(door, tmp_path):
    (tmp_path / "secret.jpg").write_bytes(jpeg(1))
    asked = []
    with door() as (post, spooled), website({"/a": asked.append}) as site:
        replies = {
            (401, "unauthorized"): [post(body=jpeg(1), token=one) for one in ("", "wrong", "é")],
            (422, "no_place"): [post("", body=jpeg(1))],
            (422, "unreadable"): [post(body=b"<html>")],
            (422, "forbidden_url"): [
                post(json={"url": one}) for one in (f"{site}/a", f"file://{tmp_path}/secret.jpg")
            ],
            (422, "bad_row"): [
                post(),
                post(json={"path": "secret.jpg"}),
                post(json=[1]),
                post("?city=Paris&date=03/04/2024", body=jpeg(1)),
                post(body=b"x", headers={"Content-Type": "multipart/form-data; boundary=a"}),
            ],
            (413, "too_large"): [post(body=b"x", headers={"Content-Length": str(2**40)})],
        }
        for expected, some in replies.items():
            assert {(one.status, one.json()["reason"]) for one in some} == {expected}
        assert spooled() == asked == []
    assert (tmp_path / "stylestream-data" / "push-token").stat().st_mode & 0o077 == 0


def test_a_full_spool_answers_429(door):
    with door(max_spooled=2) as (post, spooled):
        replies = [post(body=jpeg(one)) for one in range(3)]
        assert [one.status for one in replies] == [202, 202, 429]
        assert replies[-1].headers["Retry-After"].isdigit()
        assert len(spooled()) == 2
