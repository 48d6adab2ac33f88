"""A server or a worker as a child process, with its log in a file."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import urllib3

from stylestream.errors import UserError

HOST = "127.0.0.1"
PROGRAMS = Path(__file__).resolve().parents[2] / ".stack"
STYLESTREAM = Path(sys.executable).with_name("stylestream")


@dataclass
class Service:
    command: Sequence[object]
    log: Path
    is_ready: Callable[[], bool]
    variables: Mapping[str, str] = field(default_factory=dict)
    process: subprocess.Popen[bytes] = field(init=False)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.stop()

    def start(self) -> Self:
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **self.variables},
                start_new_session=True,  # Ctrl-C reaches only us, and we stop them in order
            )
        return self

    def wait_until_ready(self, seconds: float = 300) -> Self:
        deadline = time.monotonic() + seconds
        while not self.is_ready():
            self.check_alive()
            if time.monotonic() > deadline:
                raise UserError(f"{self.log.stem} is not ready after {seconds} s: see {self.log}")
            time.sleep(0.2)
        return self

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            last = self.log.read_text(errors="replace").strip()[-2000:]
            raise UserError(f"{self.log.stem} has ended. The last of {self.log}:\n{last}")

    def send(self, number: signal.Signals) -> None:
        """To the process and its children."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.process.wait()

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            self.send(signal.SIGCONT)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(60)
            self.kill()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def check_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        raise UserError(f"port {port} is taken: is a stack running already?") from None


def answers(port: int, path: str) -> bool:
    try:
        return urllib3.request("GET", f"http://{HOST}:{port}{path}", retries=False).status == 200
    except urllib3.exceptions.HTTPError:
        return False
