import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest
from PIL import Image

from stylestream.cli import running
from stylestream.ingest.request import Mode, Request
from stylestream.settings import Settings
from stylestream.vision import cpu
from tests.commands import records, some_of_the_photos, start, stylestream, views_of, wait_until

COUNT = 120


@pytest.fixture(scope="module")
def clean(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    manifest = some_of_the_photos(data, folder / "manifest.csv", COUNT)
    summary = stylestream("run", manifest, "--data", folder / "data")
    views = views_of(folder / "data")
    return SimpleNamespace(manifest=manifest, data=folder / "data", summary=summary, views=views)


def stored(folder):
    query = start("sql", "SELECT count() FROM photos", "--format", "csv", "--data", folder)
    return int(query.communicate()[0].removeprefix("count()") or 0)


def test_real_photos_become_histograms_and_ftds(clean):
    assert f"{COUNT} stored, 0 duplicates, 0 rejects" in clean.summary
    assert "Rising" in clean.summary
    (status,) = records("status", "--data", clean.data)
    assert (status["photos"], status["sightings"] > COUNT / 2) == (COUNT, True)
    query = "SELECT period, sum(sightings) AS n FROM histograms GROUP BY period"
    assert [row["n"] for row in records("sql", query, "--data", clean.data)] == [
        status["sightings"]
    ] * 4
    assert any(view == "ftd" for view, _ in clean.views)


def test_a_second_run_changes_nothing_and_runs_no_model(clean, tmp_path, monkeypatch, capsys):
    shutil.copytree(clean.data, tmp_path / "data", symlinks=True)
    monkeypatch.setattr(cpu.Network, "__call__", lambda *_: pytest.fail("a model ran"))
    running.run(
        Settings(data=tmp_path / "data", device="cpu"), Request((str(clean.manifest),)), Mode()
    )
    assert f"0 stored, {COUNT} duplicates" in capsys.readouterr().out
    assert views_of(tmp_path / "data") == clean.views


def test_after_kill_9_at_random_moments_a_rerun_equals_a_clean_run(clean, tmp_path):
    moments = random.Random(1)
    for _ in range(6):
        process = start("run", clean.manifest, "--data", tmp_path / "data")
        with suppress(subprocess.TimeoutExpired):
            process.wait(moments.uniform(0.7, 4))
        process.kill()
        process.communicate()
    stylestream("run", clean.manifest, "--data", tmp_path / "data")
    assert views_of(tmp_path / "data") == clean.views


def test_sql_follows_a_run_and_ctrl_c_stops_it_cleanly(data, tmp_path):
    process = start("run", data / "photos" / "manifest.csv", "--data", tmp_path)
    wait_until(lambda: (tmp_path / "store.sock").exists())
    query = "SELECT count() AS n FROM histograms"
    wait_until(lambda: time.sleep(1) or records("sql", query, "--data", tmp_path)[0]["n"])
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (130, False)
    (status,) = records("status", "--data", tmp_path)
    assert 0 < status["photos"] == stored(tmp_path) < 400
    assert f"{status['photos']} stored" in output


def test_every_file_of_a_folder_ends_stored_a_duplicate_or_a_reject(data, tmp_path):
    folder = shutil.copytree(data / "cameras", tmp_path / "photos", copy_function=shutil.copyfile)
    folder.chmod(0o700)
    shutil.copy(folder / "DSCN0010.jpg", folder / "again.jpg")
    original = Image.open(folder / "DSCN0042.jpg")
    original.reduce(2).save(folder / "A smaller.jpg", exif=original.getexif())
    (folder / "cut.jpg").write_bytes((folder / "DSCN0010.jpg").read_bytes()[:40_000])
    summary = stylestream("run", folder)
    photos, rejects = records("sql", "SELECT * FROM photos"), records("rejects")
    assert f"{len(photos)} stored, 2 duplicates, {len(rejects)} rejects" in summary
    assert len(photos) + 2 + len(rejects) == len(list(folder.glob("*.*"))) - 1
    assert {"Paris", "Seattle", "Milan"} <= {photo["city"] for photo in photos}
    assert not any("smaller" in photo["source"] for photo in photos)
    reasons = {reject["source"].rpartition("/")[2]: reject["reason"] for reject in rejects}
    assert (reasons["cut.jpg"], reasons["empty_gps.jpg"]) == ("unreadable", "no_place")


def test_describe_agrees_with_the_store(clean):
    query = "SELECT * FROM sightings JOIN photos USING photo_id ORDER BY photo_id, person LIMIT 1"
    (sighting,) = records("sql", query, "--data", clean.data)
    (described,) = records("describe", sighting["source"])
    person = described["people"][sighting["person"]]
    assert (person["box"], person["codeword"]) == (sighting["box"], sighting["codeword"])
    assert person["descriptor"] == pytest.approx(sighting["descriptor"], abs=1e-5)
    assert (person["usable"], described["city"]) == (True, None)


def test_the_demo_shows_its_rising_look_and_keeps_out_of_real_stores(clean):
    nowhere = {"STYLESTREAM_CLICKHOUSE_URL": "not a URL"}
    output = stylestream("demo", env=nowhere)
    assert "SYNTHETIC" in output
    assert "stylestream run" in output.splitlines()[-1]
    top = max(records("trends", "--data", "stylestream-demo"), key=lambda row: row["delta"])
    assert (top["city"], "red" in top["name"], top["delta"] > 0.15) == ("Paris", True, True)
    alerts = records("alerts", "--data", "stylestream-demo")
    shown = {(one["city"], one["codeword"], one["id"] in output) for one in alerts}
    assert shown == {("Paris", top["codeword"], True)}
    assert "holds real photos" in stylestream("demo", "--data", clean.data, status=1)
