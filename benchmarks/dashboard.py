"""Times the dashboard's pages on simulated sightings, idle and while photos are ingested.

    python -m benchmarks.dashboard SIGHTINGS.csv MANIFEST

A page's time is that of its HTML and all of its panels, fetched six at once as a browser does.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median

from tabulate import tabulate

from benchmarks.browser import Dashboard, served
from benchmarks.processes import STYLESTREAM, timed

_VISITS = 5


def _pages(dashboard: Dashboard) -> dict[str, float]:
    """Each visit to a city, a style or a window is the first to that one."""
    cities = [row["city"] for row in dashboard.rows("places")]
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
            dashboard.visit(page.format(city=cities[visit % 4], visit=visit))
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
        with served("serve", "--data", folder) as dashboard:
            idle = _pages(dashboard)
        with served("run", arguments.manifest, "--serve", "--data", folder) as dashboard:
            busy = _pages(dashboard)
            rows = dashboard.rows("throughput")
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
