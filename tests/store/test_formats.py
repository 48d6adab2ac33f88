"""The folders and backups of every released format keep opening. `sample.py` made them."""

import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from stylestream.aggregator.writer import Writer
from stylestream.alerter.silences import unsilenced
from stylestream.demo.drawing import Look, draw_street
from stylestream.settings import Settings
from stylestream.store.alert_rows import read_alerts
from stylestream.store.origin import settle_origin
from stylestream.store.schema import FORMAT, open_store
from tests.commands import records, stylestream
from tests.made_up import facts, seen
from tests.store.sample import ARCHIVES, COPY, FORGOTTEN, NAME, ORIGINAL, in_order
from tests.streams import RISER, Stream

DATA = Settings().data


@pytest.fixture(params=range(1, FORMAT + 1))
def views(request, own_working_folder):
    """Unpacks the store as the default data folder, and gives what its views showed."""
    subprocess.run(["tar", "-xf", ARCHIVES / f"format-{request.param}.tar.xz"], check=True)
    Path("data").rename(DATA)
    return json.loads(Path("views.json").read_text())


def test_a_folder_shows_all_that_it_showed(views):
    for name, view in views.items():
        assert in_order(records("sql", view["query"])) == in_order(view["rows"]), name
    assert [(one["codeword"], one["name"]) for one in records("alerts")].count((RISER, NAME)) == 1
    stylestream("report", "-o", "report.html")


def test_a_backup_restores_to_all_that_its_store_showed(views):
    stylestream("restore", "store.backup", "--data", "new")
    with open_store(Settings(data="new")) as database:
        for name, view in views.items():
            rows = map(json.loads, database.json_lines(view["query"]))
            assert in_order(rows) == in_order(view["rows"]), name


def test_a_folder_takes_more_photos_and_keeps_its_rules(views):
    with open_store(Settings()) as database:
        origin = settle_origin(database, None)
        offers = [seen(origin, facts(number, 10**19 // 2), [1]) for number in (FORGOTTEN, 2**40)]
        assert Writer(database, origin).write([*offers, facts(COPY, 5)]).new == 1
        assert Stream(database, origin).judge() == []
        alerts = read_alerts(database, f"level = 'codeword' AND codeword = {RISER}")
        assert alerts
        assert unsilenced(database, alerts, datetime.now(UTC)) == []
    ids = {row["photo_id"] for row in records("sql", "SELECT photo_id FROM photos")}
    assert ids == {row["photo_id"] for row in views["photos"]["rows"]} | {facts(2**40).photo_id}
    assert facts(ORIGINAL).photo_id in ids
    assert not ids & {facts(number).photo_id for number in (COPY, FORGOTTEN)}
    (now,) = records("sql", "SELECT sum(sightings) AS n FROM histograms WHERE period = 'year'")
    assert now["n"] == 1 + sum(bool(row["city"]) for row in views["sightings"]["rows"])


def test_the_models_run_with_a_folders_own_heads(views):
    looks = [Look("dress", (205, 28, 40), None)] * 3
    draw_street(looks, np.random.default_rng(0)).save("street.jpg")
    Path("new.csv").write_text("path,city,taken_at\nstreet.jpg,Berlin,2024-07-01T12:00\n")
    assert "1 stored" in stylestream("run", "new.csv")
    assert records("sql", "SELECT 1 FROM histograms WHERE city = 'Berlin'")
