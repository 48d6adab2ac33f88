"""As much of ClickHouse's HTTP protocol as clickhouse-connect needs, in front of chDB."""

import email
import os
import re
import socketserver
import tempfile
import threading
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler
from itertools import chain
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import chdb

from stylestream.store.database import SESSION

_INSERT = re.compile(rb"INSERT INTO (\w+) FORMAT (\w+)\n")
_SESSION = "SET " + ", ".join(f"{name} = {value}" for name, value in SESSION.items())


class UnixServer(socketserver.ThreadingUnixStreamServer):
    request_queue_size = 128

    def server_activate(self) -> None:
        # Free SQL reads and writes files. Nobody can connect before the socket listens.
        os.chmod(self.socket.getsockname(), 0o600)  # noqa: PTH101
        super().server_activate()


class HttpFront:
    """Serves in a thread. On leaving, it answers the requests in flight first."""

    def __init__(self, server: type[socketserver.BaseServer], address: Any, engine: str) -> None:
        self.server = server(address, partial(_Request, engine))

    def __enter__(self) -> Self:
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.server.shutdown()
        self.server.server_close()


class _Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __init__(self, engine: str, *arguments: Any) -> None:
        self._engine = engine
        with suppress(ConnectionError):  # the asker has gone
            super().__init__(*arguments)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def do_POST(self) -> None:
        fields, body = self._read()
        with closing(chdb.connect(self._engine)) as connection:
            try:
                chunks = _answer(connection, fields, body)
                first = next(chunks, b"")
            except RuntimeError as error:
                code = re.search(r"Code: (\d+)", str(error))
                self._send(500, [str(error).encode()], code[1] if code else "0")
                return
            # After a later error the last chunk is not sent, which the asker notices.
            with closing(chunks), suppress(RuntimeError):
                self._send(200, chain([first], chunks))

    def _read(self) -> tuple[dict[str, str], bytes]:
        fields = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get_content_type() != "multipart/form-data":
            return fields, body
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        parts: Any = email.message_from_bytes(head + body).get_payload()
        for part in parts:
            name = part.get_param("name", header="Content-Disposition")
            fields[name] = part.get_payload(decode=True).decode()
        return fields, b""

    def _send(self, status: int, chunks: Iterable[bytes], error_code: str = "") -> None:
        self.send_response(status)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")  # an idle asker must not keep the holder alive
        if error_code:
            self.send_header("X-ClickHouse-Exception-Code", error_code)
        self.end_headers()
        for chunk in filter(None, chunks):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")


def _answer(connection: Any, fields: dict[str, str], body: bytes) -> Generator[bytes, None, None]:
    connection.query(_SESSION)
    if database := fields.get("database"):
        connection.query("USE {name:Identifier}", params={"name": database})
    if insert := _INSERT.match(body):
        table, form = (word.decode() for word in insert.groups())
        with tempfile.NamedTemporaryFile() as file:
            file.write(body[insert.end() :])
            file.flush()
            path = file.name.replace("\\", "\\\\").replace("'", "\\'")
            connection.query(f"INSERT INTO {table} FROM INFILE '{path}' FORMAT {form}")
        return
    query = fields.get("query") or body.decode()
    parameters = {name[6:]: value for name, value in fields.items() if name.startswith("param_")}
    if "wait_end_of_query" in fields or not query.endswith("FORMAT JSONEachRow"):
        yield connection.query(query, "TabSeparated", params=parameters).bytes()
        return
    with closing(connection.send_query(query, "JSONEachRow", params=parameters)) as stream:
        yield from (chunk.bytes() for chunk in stream)
