"""Scores the alerts on simulated streams with planted rises, beside the paper's rule.

    python -m benchmarks.alerts TOOLS [--seeds 6 7 8 9 10] [--worlds plain young ...]

TOOLS is a folder with simulate_sightings.py and score_alerts.py. The streams go through `import`
and `alerts`. The plain one is also judged day by day, in this process.
"""

import argparse
import csv
import io
import runpy
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import map_reduce
from tabulate import tabulate

from benchmarks.processes import STYLESTREAM, timed
from stylestream.store.remembered import DEFAULTS
from stylestream.trends.changes import Counted, Watch
from stylestream.trends.crowds import steady
from stylestream.windows import Period, Window

_WORLDS = ("plain", "no-trends", "crowds", "anonymous", "young")
_PAPERS_RULE = "SELECT * FROM ftd WHERE period = 'month' AND kind = 'appearing'"
_CODEWORDS = 1000

Rows = Sequence[Mapping[str, Any]]


def rows_of(text: str) -> Rows:
    return list(csv.DictReader(io.StringIO(text)))


def day_by_day(sightings: Path) -> Iterator[dict[str, Any]]:
    """Every alert that was ever raised, also if a later day undid it."""
    voices: dict[tuple[str, str], dict[tuple[str, str], int]] = defaultdict(dict)
    with sightings.open() as file:
        for _, city, taken_at, who, codeword in list(csv.reader(file))[1:]:
            first_days, day = voices[city, taken_at[:7]], int(taken_at[8:10])
            first_days[who, codeword] = min(first_days.get((who, codeword), day), day)
    for city, months in map_reduce(sorted(voices), lambda key: key[0], lambda key: key[1]).items():
        question = DEFAULTS["alert_confidence"], DEFAULTS["alert_least_rise"]
        watch = Watch(_CODEWORDS, Period.MONTH, *question)
        for month in months:
            window, daily = (
                Window(Period.MONTH, date.fromisoformat(f"{month}-01")),
                np.zeros((32, _CODEWORDS)),
            )
            for (_, codeword), day in voices[city, month].items():
                daily[day, int(codeword)] += 1
            days, raised = np.flatnonzero(daily.any(axis=1)), dict[int, int]()
            for count in range(1, len(days) + 2):
                counts = steady(daily[days[:count]]).counts
                counted = Counted(window, counts, count, unfinished=count <= len(days))
                for change in watch.glance(counted) if counted.unfinished else watch.take(counted):
                    if change.direction == "rising":
                        early = (
                            (window.end - window.start).days - days[count - 1]
                            if counted.unfinished
                            else 0
                        )
                        raised.setdefault(change.subject, early)
            for subject, early in raised.items():
                yield {"city": city, "codeword": subject, "window_start": month, "early": early}


def figures_of(tools: Path, world: str, seed: int) -> Iterator[tuple[str, list[float]]]:
    score = runpy.run_path(str(tools / "score_alerts.py"))["score"]
    with tempfile.TemporaryDirectory() as name:
        folder, flags = Path(name), [f"--{world}"] * (world != "plain")
        timed(sys.executable, tools / "simulate_sightings.py", folder, "--seed", seed, *flags)
        truth = rows_of((folder / "truth.csv").read_text())
        store = STYLESTREAM, "--data", folder / "data"
        seconds = timed(*store, "import", folder / "sightings.csv").seconds

        def figures(alerts: Rows, seconds: float = np.nan) -> list[float]:
            scored = score(truth, alerts)
            early = np.mean([one.get("early", 0) for one in alerts] or [0]) / 30.4
            late = scored["mean_delay_months"] + 1 - early  # from the onset to the day of the alert
            false = len(alerts) * (1 - scored["precision"])
            rates = [scored["recall"], scored["precision"], late] if truth else [np.nan] * 3
            return [*rates, false, seconds]

        yield world, figures(rows_of(timed(*store, "alerts", "--format", "csv").output), seconds)
        if world == "plain":
            yield "plain, day by day", figures(list(day_by_day(folder / "sightings.csv")))
            papers = timed(*store, "sql", _PAPERS_RULE, "--format", "csv").output
            yield "plain, by the paper's rule", figures(rows_of(papers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[6, 7, 8, 9, 10])
    parser.add_argument("--worlds", nargs="+", choices=_WORLDS, default=_WORLDS)
    arguments = parser.parse_args()
    results = defaultdict(list)
    for world in arguments.worlds:
        for seed in arguments.seeds:
            for name, figures in figures_of(arguments.tools, world, seed):
                print(name, seed, np.round(figures, 3), file=sys.stderr)
                results[name].append(figures)
    header = "stream", "recall", "precision", "months to an alert", "false alerts", "seconds"
    rows = [(name, *np.mean(runs, axis=0)) for name, runs in results.items()]
    print(tabulate(rows, header, "github", floatfmt=".2f").replace("nan", "   "))


if __name__ == "__main__":
    main()
