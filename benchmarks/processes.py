"""Times whole processes, as a user waits for them."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

STYLESTREAM = Path(sys.executable).with_name("stylestream")


class Timed(NamedTuple):
    seconds: float
    peak_mb: float = 0
    output: str = ""


def timed(*command: object, may_fail: bool = False) -> Timed:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status and not may_fail:
        sys.exit(f"failed: {command}")
    return Timed(time.perf_counter() - started, usage.ru_maxrss / 1024, output)
