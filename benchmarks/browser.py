"""Starts the dashboard, and asks it for pages as a browser does."""

import html
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import urllib3

from benchmarks.processes import STYLESTREAM

_AT_ONCE = 6

_pools = urllib3.PoolManager(maxsize=_AT_ONCE)


class Dashboard(NamedTuple):
    url: str
    pid: int

    def get(self, path: str) -> str:
        reply = _pools.request("GET", self.url + html.unescape(path))
        if reply.status != 200 or b"empty failing" in reply.data:
            raise SystemExit(f"failed: {path}")
        return reply.data.decode()

    def rows(self, analysis: str) -> Any:
        return _pools.request("GET", f"{self.url}/api/{analysis}").json()["rows"]

    def visit(self, page: str) -> float:
        """The milliseconds until its HTML and all of its panels have come."""
        started = time.perf_counter()
        with ThreadPoolExecutor(_AT_ONCE) as browser:
            list(browser.map(self.get, re.findall(r'data-panel="([^"]+)"', self.get(page))))
        return 1000 * (time.perf_counter() - started)

    def memory_mb(self, peak: bool = False) -> float:
        """What its process has resident, on Linux."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) / 1024


@contextmanager
def served(*arguments: object, settle_seconds: float = 8) -> Iterator[Dashboard]:
    command = [str(one) for one in (STYLESTREAM, *arguments, "--port", 0)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stderr
        try:
            url = next(line for line in process.stderr if "dashboard is at" in line).split()[-1]
            # A full pipe would stop it.
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr]).start()
            time.sleep(settle_seconds)
            yield Dashboard(url, process.pid)
        finally:
            process.terminate()
            process.wait()
