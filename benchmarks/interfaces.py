"""Times each way in and out, on one input. Every function yields names with their times."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import urllib3

from benchmarks.browser import served
from benchmarks.cluster import cluster, drain
from benchmarks.photo_forms import rows_of
from benchmarks.processes import STYLESTREAM, Timed, timed
from infra.stack.processes import HOST, free_port

Times = Iterator[tuple[str, Timed]]

_ON_A_STORE = (
    "status",
    "rejects",
    "trends",
    """sql "SELECT * FROM ftd WHERE city = 'Paris' AND period = 'year'" """,
    "alerts check",
    "alerts",
    "analyze changes",
    "analyze perception",
    "analyze similarity",
    "forecast --city Paris --horizon 12",
    "report --city Paris -o {scratch}/report.html",
    "codebook list",
    "export sightings --since 2024-12-01 -o {scratch}/month.parquet",
    "backup {scratch}/backup",
    "restore {scratch}/backup --data {scratch}/restored",
    "import {scratch}/month.parquet --data {scratch}/imported",
    "forget --photographer nobody",
)
_PATHS = "/api/alerts", "/api/movers?city=Paris", "/api/history?style=10500", "/api/similarity"


def commands_on_photos(manifest: Path, scratch: Path) -> Times:
    for name in ("`run`", "`run` again"):
        yield name, timed(STYLESTREAM, "run", manifest, "--data", scratch / "run")
    tenth = [path for path, _ in rows_of(manifest)[::10]]
    yield "`describe`, a tenth of them", timed(STYLESTREAM, "describe", *tenth)


def pushing(manifest: Path, scratch: Path) -> Times:
    """Four at a time, until each is answered as durable. The models work meanwhile."""
    port, pools = free_port(), urllib3.PoolManager(maxsize=4)

    def post(row: tuple[Path, dict[str, str]]) -> int:
        return pools.request(
            "POST",
            f"http://{HOST}:{port}/photos",
            fields={"photo": (row[0].name, row[0].read_bytes()), **row[1]},
            headers={"Authorization": "Bearer a-token-for-the-benchmark"},
            retries=urllib3.Retry(200, backoff_factor=0.05, backoff_max=0.1),
        ).status

    command = [str(STYLESTREAM), "run", "--listen", str(port), "--data", str(scratch / "pushed")]
    token = {"STYLESTREAM_PUSH_TOKEN": "a-token-for-the-benchmark"}
    with subprocess.Popen(command, env=os.environ | token, stdout=subprocess.DEVNULL) as server:
        try:
            first, *rest = rows_of(manifest)
            post(first)  # waits for the server
            started = time.perf_counter()
            with ThreadPoolExecutor(4) as clients:
                assert set(clients.map(post, rest)) == {202}
            yield "`POST /photos`", Timed(time.perf_counter() - started)
        finally:
            server.terminate()


def through_kafka(manifest: Path, scratch: Path) -> Times:
    with cluster(scratch, manifest.stem) as (broker, start):
        store, vision = start("store"), start("vision")
        produced = timed(STYLESTREAM, "produce", manifest)
        yield "`produce`, beside the workers", produced
        waited = drain(broker, "vision", vision)[0] + drain(broker, "store", store)[0]
        yield "Kafka, Faust and Triton, until nothing lags", Timed(produced.seconds + waited)


def on_a_store(sightings: int, scratch: Path) -> Times:
    store = scratch / "store"
    size = "--sightings", sightings, "--only", "build", "rebuild"
    timed(sys.executable, "-m", "benchmarks.scale", store, "no manifest", *size)
    for command in _ON_A_STORE:
        words = [word.format(scratch=scratch) for word in shlex.split(command)]
        name = " ".join(words[: 2 if words[0] in ("alerts", "analyze", "codebook") else 1])
        yield f"`{name}`", timed(STYLESTREAM, "--data", store, *words)
    with served("serve", "--data", store, settle_seconds=4) as dashboard:
        for path in _PATHS:
            times = []
            for _ in range(3):
                started = time.perf_counter()
                dashboard.get(path)
                times.append(time.perf_counter() - started)
            yield f"`GET {path.partition('?')[0]}`", Timed(median(times))
