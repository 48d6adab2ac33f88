"""Connections to the web. A URL from a feed must not reach into the network that we run in."""

import ipaddress
import socket
import ssl
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

from stylestream.errors import Reason, UnusableError
from stylestream.settings import Network

_CONNECT_SECONDS = 5
_TIMEOUT = urllib3.Timeout(connect=_CONNECT_SECONDS, read=15)
_ADDRESSES_TRIED = 3
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

_this_thread = threading.local()


def may_reach(address: str, allowed: Sequence[Network]) -> bool:
    host = ipaddress.ip_address(address)
    if isinstance(host, ipaddress.IPv6Address):  # some carry an IPv4 address, and lead to it
        translated = ipaddress.IPv4Address(host.packed[-4:]) if host in _NAT64 else None
        host = host.ipv4_mapped or host.sixtofour or translated or host
    public = host.is_global and not host.is_multicast and not host.is_reserved
    return public or any(host in network for network in allowed)


def guarded_pools(allowed: Sequence[Network], per_host: int) -> urllib3.PoolManager:
    """Requests go through them within a `deadline`. They follow no redirect and retry nothing."""

    def guarded(pool: Any, connection: Any) -> Any:
        def getresponse(self: Any) -> Any:
            _this_thread.sockets.append(socket.fromfd(self.sock.fileno(), self.sock.family, 0))
            return connection.getresponse(self)

        methods = {"_new_conn": lambda self: _dial(self, allowed), "getresponse": getresponse}
        own = type(connection.__name__, (connection,), methods)
        return type(pool.__name__, (pool,), {"ConnectionCls": own})

    trust = ssl.create_default_context()
    pools = urllib3.PoolManager(
        16, maxsize=per_host, retries=False, timeout=_TIMEOUT, ssl_context=trust
    )
    pools.pool_classes_by_scheme = {
        "http": guarded(urllib3.HTTPConnectionPool, HTTPConnection),
        "https": guarded(urllib3.HTTPSConnectionPool, HTTPSConnection),
    }
    return pools


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """A server that sends a byte now and then passes every timeout, so its socket is cut."""
    sockets: list[socket.socket] = []
    _this_thread.sockets, late = sockets, threading.Event()

    def cut() -> None:
        late.set()
        for one in sockets:
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(seconds, cut)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        for one in sockets:
            one.close()
        if late.is_set():
            raise UnusableError(Reason.DOWNLOAD_FAILED, f"not done in {seconds} s")


def _dial(to: HTTPConnection, allowed: Sequence[Network]) -> socket.socket:
    """Connects to the very address that it checked, so a name cannot change its answer between."""
    try:
        found = socket.getaddrinfo(to.host, to.port, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise OSError("not a host name") from error
    addresses = [str(address[0]) for *_, address in found]
    if not all(may_reach(address, allowed) for address in addresses):
        cure = "add its network to the setting private_networks"
        raise UnusableError(Reason.FORBIDDEN_URL, f"{to.host} is not public: {cure}")
    for address in sorted(addresses, key=lambda one: ":" in one)[:_ADDRESSES_TRIED]:
        with suppress(OSError):
            return socket.create_connection((address, to.port), _CONNECT_SECONDS)
    raise ConnectionError("no address answers")
