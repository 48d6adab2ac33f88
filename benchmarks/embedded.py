"""Times the commands on one machine, and `run` against a plain PyTorch pipeline.

    python -m benchmarks.embedded MANIFEST [--baseline SCRIPT]

The script is called with the manifest, and prints `photos_per_s=RATE`.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.processes import STYLESTREAM, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--baseline", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        timed(STYLESTREAM, "repository", Path(folder, "unused"))  # prepares the models
        commands = {
            "run": ["run", arguments.manifest],
            "run again": ["run", arguments.manifest],
            "sql on ftd": ["sql", "SELECT * FROM ftd WHERE period = 'year'"],
            "trends": ["trends"],
            "status": ["status"],
            "--help": ["--help"],
            "demo": ["demo", "--data", Path(folder, "demo")],
        }
        times = {
            name: timed(STYLESTREAM, "--data", Path(folder, "data"), *command)
            for name, command in commands.items()
        }
    rows = [(name, one.seconds, one.peak_mb) for name, one in times.items()]
    print(tabulate(rows, ["command", "seconds", "peak MB"], "github", floatfmt=("", ".2f", ".0f")))
    rate = int(times["run"].output.split()[0]) / times["run"].seconds
    print(f"\nrun: {rate:.2f} photos/s")
    if arguments.baseline:
        printed = timed(sys.executable, arguments.baseline, arguments.manifest).output
        plain = float(printed.rpartition("photos_per_s=")[2])
        print(f"plain PyTorch: {plain:.3f} photos/s; run is {rate / plain:.1f} times as fast")


if __name__ == "__main__":
    main()
