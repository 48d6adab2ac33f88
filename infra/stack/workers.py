"""StyleStream's own workers."""

from collections.abc import Mapping
from pathlib import Path

from infra.stack.processes import STYLESTREAM, Service


def worker(role: str, log: Path, port: int, variables: Mapping[str, str], *flags: str) -> Service:
    """It is ready once it has joined its group."""
    command = [STYLESTREAM, "worker", role, "--port", port, *flags]
    return Service(command, log, lambda: b"Working on" in log.read_bytes(), variables)
