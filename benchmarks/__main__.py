"""One table: each command, HTTP and Kafka on a small input and on ten times as much, and `run`
against other pipelines.

    python -m benchmarks MANIFEST [--baseline SCRIPT] [--fiftyone PYTHON]

The script is called with a manifest, and prints `photos_per_s=RATE`.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from tabulate import tabulate

from benchmarks import interfaces
from benchmarks.cluster import servers
from benchmarks.photo_forms import rows_of, write_forms
from benchmarks.processes import STYLESTREAM, Timed, timed

Input = TypeVar("Input")
Row = Sequence[object]

_SIGHTINGS = 240_000, 2_400_000
_PARTS = ("photos", "push", "kafka", "store")


def _on_both(
    work: Callable[[Input, Path], interfaces.Times], inputs: Sequence[Input]
) -> dict[str, tuple[Timed, Timed]]:
    results = []
    for one in inputs:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(dict(work(one, Path(scratch))))
    small, large = results
    return {name: (small[name], large[name]) for name in small}


def _rows(times: dict[str, tuple[Timed, Timed]]) -> Iterator[Row]:
    for name, (small, large) in times.items():
        print(name, small[:2], large[:2], file=sys.stderr)
        ratio = f"{large.seconds / small.seconds:.1f}"
        peak = f"{large.peak_mb:,.0f}" if large.peak_mb else ""
        yield name, f"{small.seconds:.3g} s", f"{large.seconds:.3g} s", ratio, peak


def _rivals(arguments: argparse.Namespace, manifest: Path, ours: float) -> Iterator[Row]:
    commands = {
        "plain PyTorch, with Hugging Face's defaults": [sys.executable, arguments.baseline],
        "FiftyOne, with the same two models": [
            arguments.fiftyone,
            Path(__file__).with_name("in_fiftyone.py"),
        ],
        "plain PyTorch, at our input sizes": [sys.executable, "-m", "benchmarks.in_pytorch"],
    }
    yield "**photos a second**", "", "", "**ours to theirs**", ""
    yield "`run`", "", f"{ours:.1f}", "", ""
    for name, command in commands.items():
        if all(command):
            rate = float(timed(*command, manifest).output.rpartition("photos_per_s=")[2])
            yield name, "", f"{rate:.3g}", f"{ours / rate:.1f}", ""


def _table(arguments: argparse.Namespace, folder: Path) -> Iterator[Row]:
    manifests = write_forms(arguments.manifest, folder / "photos")
    counts = [len(rows_of(one)) for one in manifests]
    timed(STYLESTREAM, "repository", folder / "unused")  # prepares the models
    rivals: list[Row] = []
    yield "**photos**", *(f"**{count:,}**" for count in counts), "", ""
    if "photos" in arguments.only:
        times = _on_both(interfaces.commands_on_photos, manifests)
        yield from _rows(times)
        rivals += _rivals(arguments, manifests[1], counts[1] / times["`run`"][1].seconds)
    if "push" in arguments.only:
        yield from _rows(_on_both(interfaces.pushing, manifests))
    if "kafka" in arguments.only:
        with servers(folder):
            yield from _rows(_on_both(interfaces.through_kafka, manifests))
    if "store" in arguments.only:
        yield "**sightings in the store**", *(f"**{count:,}**" for count in _SIGHTINGS), "", ""
        yield from _rows(_on_both(interfaces.on_a_store, _SIGHTINGS))
    yield from rivals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path, help="with `path` and `taken_at`")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--fiftyone", type=Path, help="a Python that has FiftyOne and transformers")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    with tempfile.TemporaryDirectory() as folder:
        rows = list(_table(parser.parse_args(), Path(folder)))
    print(tabulate(rows, ["", "small", "ten times", "ratio", "peak MB"], "github"))


if __name__ == "__main__":
    main()
