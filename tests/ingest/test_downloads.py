import time
from contextlib import suppress
from ipaddress import ip_network

import pytest

from stylestream.errors import Reason, UnusableError
from stylestream.ingest import downloads
from stylestream.ingest.downloads import download, may_reach
from tests.servers import website

OURS = [ip_network("127.0.0.1/32")]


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
        monkeypatch.setattr(downloads, "may_reach", lambda *_: next(verdicts))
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
