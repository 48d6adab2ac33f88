import time
from contextlib import suppress
from ipaddress import ip_network

import pytest

from stylestream.errors import Reason, UnusableError
from stylestream.ingest import connections, downloads
from stylestream.ingest.connections import may_reach
from stylestream.ingest.downloads import Downloads
from stylestream.settings import Settings
from stylestream.threads import in_order
from tests.servers import website

OURS = [ip_network("127.0.0.1/32")]


def download(url, allowed=OURS):
    return Downloads(Settings(private_networks=allowed)).fetch(url)


def reason_for(url, allowed=OURS):
    with pytest.raises(UnusableError) as caught:
        download(url, allowed)
    return caught.value.reason


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1"),
        *("224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "::10.0.0.1"),
        *("64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_only_public_addresses_pass_unless_allowed(address):
    assert not may_reach(address, [])
    assert may_reach(address, [ip_network("0.0.0.0/0"), ip_network("::/0")])
    assert may_reach("93.184.216.34", [])


def test_a_private_server_gets_no_request():
    asked = []
    with website({"/a": asked.append}) as site:
        assert reason_for(f"{site}/a", allowed=[]) == Reason.FORBIDDEN_URL
    assert not asked


def test_a_redirect_is_checked_again(monkeypatch):
    pages = {"/a": lambda to: to.reply(302, Location="/b"), "/b": b"photo"}
    with website(pages) as site:
        with download(f"{site}/a", OURS) as file:
            file.seek(0)
            assert file.read() == b"photo"
        verdicts = iter([True, False])
        monkeypatch.setattr(connections, "may_reach", lambda *_: next(verdicts))
        assert reason_for(f"{site}/a") == Reason.FORBIDDEN_URL


def test_a_busy_server_is_asked_again_and_a_dead_url_is_not():
    statuses = {"/busy": [200, 503], "/dead": [200, 410]}
    pages = dict.fromkeys(
        statuses, lambda to: to.reply(statuses[to.path].pop(), b"x", Retry_After=0)
    )
    with website(pages) as site:
        download(f"{site}/busy", OURS).close()
        assert reason_for(f"{site}/dead") == Reason.GONE
    assert statuses == {"/busy": [], "/dead": [200]}


def test_size_and_time_are_bounded(monkeypatch):
    def drip(to):
        with suppress(OSError):
            to.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            for _ in range(600):
                to.wfile.write(b"x")
                time.sleep(0.05)

    monkeypatch.setattr(downloads, "DEADLINE_SECONDS", 0.5)
    pages = {"/huge": lambda to: to.reply(200, bytes(2**17), Content_Length=2**40), "/drip": drip}
    with website(pages) as site:
        assert reason_for(f"{site}/huge") == Reason.TOO_LARGE
        assert reason_for(f"{site}/drip") == Reason.DOWNLOAD_FAILED


@pytest.mark.parametrize(
    "url", ["", "file:///photo.jpg", "photo.jpg", "http://", "http://[", "http://a:b"]
)
def test_what_is_no_web_address_is_a_reject(url):
    assert reason_for(url) in (Reason.FORBIDDEN_URL, Reason.DOWNLOAD_FAILED)


def test_flickrs_stand_in_means_gone():
    pages = {"/a.jpg": lambda to: to.reply(302, Location="/images/photo_unavailable_l.png")}
    with website(pages) as site:
        assert reason_for(f"{site}/a.jpg") == Reason.GONE


def test_retry_after_holds_back_every_request_to_that_server():
    times = []

    def page(to):
        times.append(time.monotonic())
        to.reply(429 if len(times) == 1 else 200, b"x", Retry_After=1)

    fetch = Downloads(Settings(private_networks=OURS, downloads_per_host=1)).fetch
    with website({"/a": page}) as site:
        assert [one.read() for one in in_order(fetch, [f"{site}/a"] * 4, 4)] == [b"x"] * 4
    assert times[1] - times[0] >= 1


def test_a_server_that_asks_for_an_hour_is_left_alone():
    asked = []
    pages = {"/a": lambda to: (asked.append(1), to.reply(503, Retry_After=3600))}
    fetch = Downloads(Settings(private_networks=OURS)).fetch
    with website(pages) as site:
        for _ in range(2):
            with pytest.raises(UnusableError, match="left alone"):
                fetch(f"{site}/a")
    assert asked == [1]


def test_one_server_gets_a_few_connections_which_are_used_again():
    ports = set()

    def page(to):
        ports.add(to.client_address[1])
        time.sleep(0.02)
        to.reply(200, b"x")

    fetch = Downloads(Settings(private_networks=OURS, downloads_per_host=3)).fetch
    with website({"/a": page}, "HTTP/1.1") as site:
        assert len(list(in_order(fetch, [f"{site}/a"] * 60, 16))) == 60
    assert 2 <= len(ports) <= 3
