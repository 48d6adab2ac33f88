"""Fetches a photo by URL. A URL from a feed must not reach into the network that we run in."""

import ipaddress
import socket
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from io import BufferedRandom
from typing import Any

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError

from stylestream.errors import Reason, UnusableError
from stylestream.images import MAX_FILE_BYTES
from stylestream.settings import Network

DEADLINE_SECONDS = 60
_CONNECT_SECONDS = 5
_TIMEOUT = urllib3.Timeout(connect=_CONNECT_SECONDS, read=15)
_RETRIES = urllib3.Retry(
    total=None,
    connect=2,
    read=2,
    status=3,
    other=0,
    redirect=5,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=15,
    raise_on_status=False,
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def may_reach(address: str, allowed: Sequence[Network]) -> bool:
    host = ipaddress.ip_address(address)
    if isinstance(host, ipaddress.IPv6Address):  # some carry an IPv4 address, and lead to it
        translated = ipaddress.IPv4Address(host.packed[-4:]) if host in _NAT64 else None
        host = host.ipv4_mapped or host.sixtofour or translated or host
    public = host.is_global and not host.is_multicast and not host.is_reserved
    return public or any(host in network for network in allowed)


def download(url: str, allowed: Sequence[Network]) -> BufferedRandom:
    """Into a file without a name, so that no crash leaves a photo behind."""
    if not url.lower().startswith(("http://", "https://")):
        raise UnusableError(Reason.FORBIDDEN_URL, "only http and https are fetched")
    with ExitStack() as on_failure, _Dialler(allowed) as dialler:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        try:
            with (
                dialler.pools() as pools,
                pools.request("GET", url, preload_content=False) as reply,
            ):
                _save(reply, file)
        except HTTPError as error:
            cause = getattr(error, "reason", None) or error
            raise UnusableError(Reason.DOWNLOAD_FAILED, type(cause).__name__) from error
        dialler.check_deadline()
        file.flush()
        on_failure.pop_all()
    return file


def _save(reply: urllib3.BaseHTTPResponse, file: BufferedRandom) -> None:
    if reply.status != 200:
        reason = Reason.GONE if reply.status in (404, 410) else Reason.DOWNLOAD_FAILED
        raise UnusableError(reason, f"status {reply.status}")
    for chunk in reply.stream(2**16):
        file.write(chunk)
        if file.tell() + (reply.length_remaining or 0) > MAX_FILE_BYTES:
            raise UnusableError(Reason.TOO_LARGE, f"larger than {MAX_FILE_BYTES >> 20} MiB")


class _Dialler:
    """Opens the connections of one download, redirects included, and cuts them at its deadline.

    It connects to the very address that it checked, so a name cannot change its answer between.
    """

    def __init__(self, allowed: Sequence[Network]) -> None:
        self._allowed = allowed
        self._open: list[socket.socket] = []
        self._late = False
        self._timer = threading.Timer(DEADLINE_SECONDS, self._cut)
        self._timer.daemon = True

    def __enter__(self) -> "_Dialler":
        self._timer.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._timer.cancel()
        for connection in self._open:
            connection.close()

    def pools(self) -> urllib3.PoolManager:
        def through_us(pool: Any, connection: Any) -> Any:
            dialled = type(
                connection.__name__, (connection,), {"_new_conn": lambda it: self._dial(it)}
            )
            return type(pool.__name__, (pool,), {"ConnectionCls": dialled})

        headers = {"User-Agent": "StyleStream"}
        pools = urllib3.PoolManager(headers=headers, retries=_RETRIES, timeout=_TIMEOUT)
        pools.pool_classes_by_scheme = {
            "http": through_us(urllib3.HTTPConnectionPool, HTTPConnection),
            "https": through_us(urllib3.HTTPSConnectionPool, HTTPSConnection),
        }
        return pools

    def check_deadline(self) -> None:
        if self._late:
            raise UnusableError(Reason.DOWNLOAD_FAILED, f"not done in {DEADLINE_SECONDS} s")

    def _dial(self, to: HTTPConnection) -> socket.socket:
        try:
            found = socket.getaddrinfo(to.host, to.port, type=socket.SOCK_STREAM)
        except UnicodeError as error:
            raise OSError("not a host name") from error
        addresses = [str(address[0]) for *_, address in found]
        if not all(may_reach(address, self._allowed) for address in addresses):
            cure = "add its network to the setting private_networks"
            raise UnusableError(Reason.FORBIDDEN_URL, f"{to.host} is not public: {cure}")
        for address in addresses:
            self.check_deadline()
            with suppress(OSError):
                connection = socket.create_connection((address, to.port), _CONNECT_SECONDS)
                self._open.append(connection.dup())  # TLS takes the original over
                return connection
        raise ConnectionError("no address answers")

    def _cut(self) -> None:
        self._late = True
        for connection in self._open:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
