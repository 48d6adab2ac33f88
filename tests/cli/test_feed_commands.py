import re
import shutil
import signal
import subprocess

import pytest
import urllib3
from PIL import ImageDraw

from tests.commands import PROGRAM, records, start, stylestream, wait_until
from tests.ingest.sources.test_folders import dated
from tests.ingest.sources.test_yfcc import dump
from tests.ingest.test_xmp import TOKYO, packet
from tests.made_up import blotches, jpeg
from tests.servers import website


def stored(column="source"):
    return [one[column] for one in records("sql", f"SELECT {column} FROM photos ORDER BY 1")]


def push(process, content):
    line = next(one for one in process.stderr if "Taking photos" in one)
    url = re.search(r"http://\S+/photos", line)[0] + "?city=Tokyo&taken_at=2024-03-15"
    return urllib3.request("POST", url, body=content, headers={"Authorization": "Bearer secret"})


def test_a_confirmed_push_outlasts_a_kill_and_a_followed_folder_shows_in_the_views(tmp_path, data):
    (tmp_path / "in").mkdir()
    arguments, env = ("run", "in", "--listen", 0), {"STYLESTREAM_PUSH_TOKEN": "secret"}
    street = next((data / "photos" / "images").glob("street*")).read_bytes()
    with start(*arguments, env=env) as process:
        try:
            assert push(process, street).status == 202
        finally:
            process.kill()
    with start(*arguments, "--city", "Paris", env=env) as process:
        try:
            dated(tmp_path / "in" / "a.jpg")
            wait_until(lambda: stored("city") == ["Paris", "Tokyo"], 60)
            wait_until(lambda: records("sql", "SELECT 1 FROM histograms WHERE city = 'Tokyo'"), 60)
        finally:
            process.send_signal(signal.SIGTERM)
        assert "0 rejects" in process.communicate()[0]
        assert process.returncode == 0
    assert not list((tmp_path / "stylestream-data" / "spool").iterdir())


def test_photos_without_a_place_are_told_of_and_retried_and_can_be_forgotten(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for seed in range(22):
        dated(folder / f"{seed}.jpg", seed)
    (folder / "empty.jpg").touch()
    assert "Most photos so far have no place: add --city" in start("run", "in").communicate()[1]
    dated(folder / "new.jpg", 99)
    output = stylestream("rejects", "--reason", "no_place", "--retry", "--city", "Paris")
    assert ": 22 stored, 0 duplicates, 0 rejects" in output
    assert ": 0 stored, 22 duplicates, 2 rejects" in stylestream("run", "in")
    (folder / "new.jpg").rename(tmp_path / "new.jpg")
    stylestream("rejects", "--retry")
    (tmp_path / "new.jpg").rename(folder / "new.jpg")
    assert [one["reason"] for one in records("rejects")] == ["unreadable"]

    assert stylestream("forget", "--source", "in/", "--dry-run").startswith("22 photos would")
    assert stylestream("forget", "--photo", "in/3.jpg").startswith("1 photos were removed")
    assert "1 forgotten" in stylestream("run", "in", "--city", "Paris")
    assert stylestream("forget", "--source", "in").startswith("22 photos were removed")
    assert stored() == []
    assert {one["reason"] for one in records("rejects")} == {"forgotten"}


def test_a_file_with_a_corrected_date_counts_once_and_the_next_frame_counts_too(tmp_path):
    frame = blotches(1, (640, 480))
    for day in (1, 2, 3):
        if day == 3:
            ImageDraw.Draw(frame).rectangle((300, 300, 308, 324), "black")
        dated_so = packet(f'{TOKYO} photoshop:DateCreated="2024-03-0{day}T12:00"')
        frame.save(tmp_path / "camera.jpg", xmp=dated_so)
        stylestream("run", "camera.jpg")
    assert stored("day") == ["2024-03-02", "2024-03-03"]


def test_a_failed_download_and_a_mended_row_are_retried(tmp_path):
    statuses, env = [200, 403], {"STYLESTREAM_PRIVATE_NETWORKS": "127.0.0.1/32"}
    with website({"/a": lambda to: to.reply(statuses.pop(), jpeg(1)), "/b": jpeg(2)}) as site:
        table = f"url,city,date\n{site}/a,Paris,2024-03-15\n{site}/dead,Paris,2024-03-15\n"
        (tmp_path / "m.csv").write_text(f"{table}{site}/b,Paris,France,2024-03-15\n")
        assert "3 rejects" in stylestream("run", "m.csv", env=env)
        (tmp_path / "m.csv").write_text(f"{table}{site}/b,Paris,2024-03-15\n")
        assert ": 2 stored, 0 duplicates, 0 rejects" in stylestream("rejects", "--retry", env=env)
    assert [one["reason"] for one in records("rejects")] == ["gone"]


def test_a_dump_is_retried_with_each_request_and_an_untried_reject_stays(tmp_path):
    status, env = [403], {"STYLESTREAM_PRIVATE_NETWORKS": "127.0.0.1/32"}
    pages = {
        f"/{city}": lambda to, seed=seed: to.reply(status[0], jpeg(seed))
        for seed, city in enumerate(["paris", "tokyo", "rome"])
    }
    with website(pages) as site:
        (tmp_path / "dump.tsv").write_text(rows := "".join(dump(site)))
        stylestream("run", "dump.tsv", "--city", "Paris", "--city", "Rome", env=env)
        stylestream("run", "dump.tsv", "--city", "Tokyo", env=env)
        (tmp_path / "dump.tsv").write_text(rows.replace("12.5\t41.9", "\t"))
        status[0] = 200
        stylestream("rejects", "--retry", env=env)
    assert stored("city") == ["Paris", "Tokyo"]
    assert [one["source"] for one in records("rejects")] == [f"{site}/rome"]


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    """On a small file system of its own, in a mount namespace."""
    probe = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*probe, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    for seed, name in enumerate(("a.jpg", "b.jpg")):
        dated(tmp_path / name, seed)
    script = """
        mkdir disk && mount -t tmpfs -o size=48m none disk && export STYLESTREAM_DATA=disk/data
        "$0" run a.jpg --city Paris >&2
        cat /dev/zero > disk/filler
        "$0" run b.jpg --city Paris 2>&1 | tail -n 1
        rm disk/filler
        "$0" sql 'SELECT count() AS kept FROM photos' --format json
        "$0" run b.jpg --city Paris | head -n 1
    """
    done = subprocess.run([*probe, "sh", "-c", script, PROGRAM], capture_output=True, text=True)
    error, kept, again = done.stdout.splitlines()
    assert error.startswith("error: the disk is full")
    assert kept == '{"kept":1}'
    assert "1 stored" in again


def test_an_import_obeys_what_was_forgotten(tmp_path):
    rows = "".join(
        f"{at},Paris,2024-03-15,{who},1\n" for at, who in enumerate(["Ann", "Bob", "Ann"])
    )
    (tmp_path / "coded.csv").write_text(f"photo_id,city,taken_at,photographer,codeword\n{rows}")
    stylestream("import", "coded.csv")
    assert stylestream("forget", "--photographer", "ann").startswith("2 photos were removed")
    stylestream("import", "coded.csv")
    assert records("sql", "SELECT sightings FROM histograms WHERE period = 'year'") == [
        {"sightings": 1}
    ]
