import base64
import hmac
import json
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from stylestream.alerter.outbox import Outbox
from stylestream.alerter.silences import silence
from stylestream.settings import Settings
from stylestream.store.origin import settle_origin
from stylestream.store.schema import open_store
from tests.commands import records, start, stylestream, wait_until
from tests.servers import website
from tests.streams import JULY, RISER, Stream


class Inbox:
    def __init__(self):
        self.status, self.requests, self.open = 200, [], threading.Event()
        self.open.set()

    def __call__(self, request):
        self.requests.append(
            (request.headers, request.rfile.read(int(request.headers["Content-Length"])))
        )
        self.open.wait(60)
        request.reply(self.status)

    @property
    def bodies(self):
        return [json.loads(body) for _, body in self.requests]


@pytest.fixture
def inbox():
    with website({"/hook": (receiver := Inbox())}) as site:
        receiver.url = f"{site}/hook"
        yield receiver


def deliver(stream, inbox, now=JULY, **rules):
    settings = Settings(receivers=[{"url": inbox.url, **rules}])
    return Outbox(stream.database, settings).deliver(now, impatient=False)


def test_related_alerts_go_once_as_one_signed_notification(stream, inbox):
    stream.rise()
    codewords = stream.origin.codebook.codewords
    kin = next(
        one.id for one in codewords if one.family == codewords[RISER].family and one.id != RISER
    )
    stream.add(6, [kin] * 45)
    stream.judge()
    assert [deliver(stream, inbox, secret="hush") for _ in range(2)] == [0, 0]
    ((headers, raw),) = inbox.requests
    body = json.loads(raw)
    assert (body["version"], body["status"], body["groupKey"]) == (
        "4",
        "firing",
        headers["Webhook-Id"],
    )
    assert {str(RISER), str(kin)} <= {one["labels"]["codeword"] for one in body["alerts"]}
    signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + raw
    assert base64.b64decode(headers["Webhook-Signature"][3:]) == hmac.digest(
        b"hush", signed, "sha256"
    )
    assert b"hush" not in stream.database.run("SELECT * FROM outbox_rows")


def test_old_silenced_and_unwanted_alerts_are_recorded_and_not_sent(stream, inbox):
    stream.rise()
    alerts = stream.judge()
    deliver(stream, inbox, now=JULY.replace(month=8))
    for rule in ({"cities": ["Tokyo"]}, {"styles": ["tartan"]}, {"least_rise": 30}, {"kinds": []}):
        deliver(stream, inbox, **rule)
    for alert in alerts:
        silence(stream.database, alert, JULY, JULY + timedelta(2))
    deliver(stream, inbox)
    assert (inbox.requests, len(stream.listed())) == ([], 1)
    word = stream.origin.codebook.codewords[RISER].name.split()[-1].upper()
    deliver(stream, inbox, now=JULY + timedelta(3), cities=["PARIS"], styles=[word])
    assert inbox.requests


def test_a_retraction_follows_what_was_sent(stream, inbox):
    stream.rise()
    stream.judge()
    inbox.status = 503
    assert deliver(stream, inbox) == deliver(stream, inbox) > 0
    assert len(inbox.requests) == 1  # it pauses between tries
    for month in range(1, 6):
        stream.add(month, [RISER] * 45)
    stream.judge()
    inbox.status = 200
    assert deliver(stream, inbox, now=JULY + timedelta(1)) == 0
    assert inbox.requests[0][1] == inbox.requests[1][1]
    assert inbox.bodies[-1]["alerts"][0]["annotations"]["summary"].startswith("Retracted")


def test_with_the_receiver_down_and_the_process_killed_it_arrives_under_one_id(inbox):
    now = datetime.now(UTC)
    with open_store(Settings(), create=True) as database:
        stream = Stream(database, settle_origin(database, None))
        for ago in range(1, 6):
            year, month = divmod(now.year * 12 + now.month - 1 - ago, 12)
            stream.usual([month + 1], year=year)
            stream.add(month + 1, [RISER] * 45 * (ago == 1), year=year)
    hook = {"STYLESTREAM_ALERT_URL": inbox.url}
    inbox.status = 503
    stylestream("alerts", "check", env=hook)
    inbox.open.clear()
    with start("alerts", "check", env=hook) as process:
        wait_until(lambda: len(inbox.requests) == 2)
        process.kill()
    inbox.open.set()
    inbox.status = 200
    stylestream("alerts", "check", env=hook)
    assert len({(headers["Webhook-Id"], body) for headers, body in inbox.requests[:3]}) == 1
    arrived = [one["fingerprint"] for body in inbox.bodies[2:] for one in body["alerts"]]
    assert sorted(arrived) == sorted(row["id"] for row in records("alerts"))
    assert records("status")[0]["notifications_waiting"] == 0


def test_a_sample_goes_to_a_webhook_and_through_apprise(inbox):
    assert "no receiver is set" in stylestream("alerts", "test", status=1)
    urls = inbox.url, inbox.url.replace("http", "json")
    Path("stylestream.toml").write_text("".join(f'[[receivers]]\nurl = "{url}"\n' for url in urls))
    stylestream("alerts", "test")
    assert "a test" in inbox.bodies[0]["commonAnnotations"]["summary"] == inbox.bodies[1]["title"]
    inbox.status = 500
    refusal = stylestream("alerts", "test", status=1)
    assert ("status 500" in refusal, "/hook" in refusal) == (True, False)
