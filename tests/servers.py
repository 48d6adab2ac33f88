"""Servers that tests start on the loopback address."""

import socketserver
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import chdb

from stylestream.store.http_front import HttpFront


class LoopbackServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 128


class _Site(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def clickhouse_front(folder, port=0, tls=None):
    """ClickHouse's HTTP protocol in front of chDB. Yields the port."""
    with closing(chdb.connect(str(folder))):
        front = HttpFront(LoopbackServer, ("127.0.0.1", port), str(folder))
        if tls:
            front.server.socket = tls.wrap_socket(front.server.socket, server_side=True)
        with front:
            yield front.server.server_address[1]


@contextmanager
def website(pages, protocol="HTTP/1.0"):
    """`pages` maps a path to bytes, or to a function that answers. Yields the site's URL."""

    class Pages(BaseHTTPRequestHandler):
        protocol_version = protocol
        disable_nagle_algorithm = True

        def do_GET(self):
            page = pages.get(self.path.partition("?")[0])
            if callable(page):
                page(self)
            else:
                self.reply(404 if page is None else 200, page or b"")

        do_POST = do_GET

        def reply(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in ({"Content_Length": len(body)} | headers).items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with _Site(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
