"""Times the dashboard's pages on simulated sightings, idle and while photos are ingested.

    python -m benchmarks.dashboard SIGHTINGS.csv MANIFEST

A page's time is that of its HTML and all of its panels, fetched six at once as a browser does.
"""

import argparse
import html
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import urllib3
from tabulate import tabulate

from benchmarks.processes import STYLESTREAM, timed

_VISITS = 5
_SETTLE_SECONDS = 8

_pools = urllib3.PoolManager(maxsize=6)


@contextmanager
def _served(*arguments: object) -> Iterator[str]:
    command = [str(one) for one in (STYLESTREAM, *arguments, "--port", 0)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        try:
            url = next(line for line in process.stderr or () if "dashboard is at" in line).split()[
                -1
            ]
            time.sleep(_SETTLE_SECONDS)
            yield url
        finally:
            process.terminate()


def _milliseconds(url: str, page: str) -> float:
    def get(path: str) -> str:
        reply = _pools.request("GET", url + html.unescape(path))
        if reply.status != 200 or b"empty failing" in reply.data:
            raise SystemExit(f"failed: {path}")
        return reply.data.decode()

    started = time.perf_counter()
    with ThreadPoolExecutor(6) as browser:
        list(browser.map(get, re.findall(r'data-panel="([^"]+)"', get(page))))
    return 1000 * (time.perf_counter() - started)


def _pages(url: str) -> dict[str, float]:
    """Each visit to a city, a style or a window is the first to that one."""
    cities = [row["city"] for row in _pools.request("GET", f"{url}/api/places").json()["rows"]]
    visits = {
        "Now": "/",
        "City": "/city?city={city}&window=2023-0{visit}",
        "Style": "/style?style={visit}",
        "Style, again": "/style?style={visit}",
        "Compare": "/compare",
        "Compare, a month": "/compare?window=2023-0{visit}",
        "Runway": "/runway",
        "Pipeline": "/pipeline",
    }
    return {
        name: median(
            _milliseconds(url, page.format(city=cities[visit % 4], visit=visit))
            for visit in range(1, _VISITS + 1)
        )
        for name, page in visits.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sightings", type=Path, help="or a data folder that holds them")
    parser.add_argument("manifest", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.sightings.is_dir():
            shutil.copytree(arguments.sightings, folder, dirs_exist_ok=True, symlinks=True)
        else:
            timed(STYLESTREAM, "import", arguments.sightings, "--data", folder)
        with _served("serve", "--data", folder) as url:
            idle = _pages(url)
        with _served("run", arguments.manifest, "--serve", "--data", folder) as url:
            busy = _pages(url)
            rows = _pools.request("GET", f"{url}/api/throughput").json()["rows"]
    print(
        tabulate(
            [(name, idle[name], busy[name]) for name in idle],
            ["page", "ms", "while ingesting"],
            "github",
            floatfmt=".0f",
        )
    )
    print(f"Photos stored by the end: {sum(row['photos'] for row in rows)}")


if __name__ == "__main__":
    main()
