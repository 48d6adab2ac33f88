"""The embedded store. The first process holds it, and the others reach it by a Unix socket."""

import shutil
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import clickhouse_connect
import urllib3
from clickhouse_connect.driver.client import Client
from clickhouse_connect.driver.exceptions import OperationalError
from filelock import FileLock, Timeout
from urllib3.connection import HTTPConnection

from stylestream.errors import FULL_DISK, OutageError
from stylestream.store.database import DATABASE, SESSION

SOCKET = "store.sock"
_LONGEST_SOCKET_PATH = 100  # bytes; macOS allows 104 and Linux 108
_PATIENCE_SECONDS = 120
_LEAST_FREE_BYTES = 2**20
# ClickHouse would keep 1,000 idle threads, and on Linux each holds three open files.
_ENGINE_OPTIONS = {"max_thread_pool_free_size": 16}


def connect_embedded(folder: Path, deadline: int, resources: ExitStack) -> Client:
    folder = folder.resolve()
    lock = FileLock(folder / "store.lock", blocking=False, thread_local=False, mode=0o600)
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up_at:
        with suppress(Timeout):
            resources.enter_context(lock)
            return _hold(folder, resources)
        with suppress(OperationalError):  # the holder is still starting, or is ending
            return _visit((folder / SOCKET).resolve(), deadline, resources)
        time.sleep(0.05)
    raise OutageError(f"another process holds the store in {folder} and does not answer")


def _hold(folder: Path, resources: ExitStack) -> Client:
    from stylestream.store.http_front import HttpFront, UnixServer

    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:  # ClickHouse's error would not say so
        raise OutageError(FULL_DISK)
    engine = str(folder / "clickhouse")
    client = clickhouse_connect.get_client(
        interface="chdb", path=engine, settings=SESSION, chdb_options=_ENGINE_OPTIONS
    )
    resources.callback(client.close)
    client.raw_query(f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
    client.database = DATABASE

    link = address = folder / SOCKET
    link.unlink(missing_ok=True)
    resources.callback(link.unlink, missing_ok=True)
    if len(bytes(address)) > _LONGEST_SOCKET_PATH:
        address = Path(resources.enter_context(tempfile.TemporaryDirectory())) / SOCKET
        link.symlink_to(address)
    resources.enter_context(HttpFront(UnixServer, str(address), engine))
    return client


def _visit(address: Path, deadline: int, resources: ExitStack) -> Client:
    class UnixConnection(HTTPConnection):
        def _new_conn(self) -> socket.socket:
            connection = socket.socket(socket.AF_UNIX)
            try:
                connection.connect(str(address))
            except OSError:
                connection.close()
                raise
            return connection

    class UnixPool(urllib3.HTTPConnectionPool):
        ConnectionCls: Any = UnixConnection

    pools = resources.enter_context(urllib3.PoolManager())
    pools.pool_classes_by_scheme = {"http": UnixPool}
    client = clickhouse_connect.get_client(
        host="localhost",
        pool_mgr=pools,
        database=DATABASE,
        compress=False,
        autogenerate_session_id=False,
        send_receive_timeout=deadline,
    )
    resources.callback(client.close)
    return client
