"""An ASGI application, served by uvicorn in a thread."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from stylestream.errors import UserError

LOOPBACK = "127.0.0.1"


def address_of(written: str) -> tuple[str, int]:
    """From `PORT` or `HOST:PORT`."""
    host, _, port = written.strip().rpartition(":")
    if not (port.isascii() and port.isdigit() and int(port) < 2**16):
        raise UserError(f"{written!r} is no address: write PORT or HOST:PORT")
    return host.strip("[]") or LOOPBACK, int(port)


def is_token(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())


def bearer_of(authorization: str) -> str:
    scheme, _, given = authorization.partition(" ")
    return given.strip() if scheme.lower() == "bearer" else ""


@contextmanager
def serving(app: Any, host: str, port: int) -> Iterator[str]:
    """Yields its URL. On leaving, it answers the requests in flight first."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        raise UserError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    quiet: dict[str, Any] = {"log_config": None, "access_log": False, "server_header": False}
    config = uvicorn.Config(app, lifespan="off", ws="none", timeout_graceful_shutdown=10, **quiet)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    with listener:
        thread.start()
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
