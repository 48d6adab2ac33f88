"""The command line, as a user runs it."""

import csv
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("stylestream")
VIEWS = ("photos", "sightings", "histograms", "ftd", "style_mix")


def start(*arguments, env=None, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **pipes | options)


def stylestream(*arguments, env=None, status=0):
    """Standard output or, where a failure is expected, its one line."""
    process = start(*arguments, env=env)
    output, errors = process.communicate(timeout=600)
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return errors.splitlines()[-1] if status else output


@contextmanager
def serving(*arguments, env=None):
    """Yields the dashboard's URL. The command must then end cleanly, having logged no error."""
    with start(*arguments, "--port", 0, env=env) as process:
        try:
            yield next(line for line in process.stderr if "dashboard is at" in line).split()[-1]
        finally:
            process.terminate()
        assert "Traceback" not in (errors := process.communicate(timeout=60)[1]), errors


def records(*arguments, env=None):
    output = stylestream(*arguments, "--format", "json", env=env)
    return list(map(json.loads, output.splitlines()))


def views_of(folder, env=None):
    every = " UNION ALL ".join(
        f"SELECT '{view}' AS view, toString(tuple(*)) AS row FROM {view}" for view in VIEWS
    )
    return sorted(
        (one["view"], one["row"]) for one in records("sql", every, "--data", folder, env=env)
    )


def some_of_the_photos(data, manifest, count):
    """Writes a manifest of the first real photos."""
    header, *rows = csv.reader((data / "photos" / "manifest.csv").read_text().splitlines())
    with manifest.open("w", newline="") as file:
        chosen = ((data / "photos" / path, *rest) for path, *rest in rows[:count])
        csv.writer(file).writerows([header, *chosen])
    return manifest


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return outcome
