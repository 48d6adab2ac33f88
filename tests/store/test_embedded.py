import stat
import subprocess
import sys
from pathlib import Path

import pytest

from stylestream.settings import Settings
from stylestream.store.schema import open_store
from tests.commands import wait_until

HOLDER = """
import sys
from stylestream.settings import Settings
from stylestream.store.schema import open_store
with open_store(Settings(data=sys.argv[1]), create=True):
    print("holding", flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("name", ["data", "long" * 40])
def test_a_visitor_uses_a_private_socket_and_takes_over_when_the_holder_dies(tmp_path, name):
    folder, pipes = tmp_path / name, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, folder], **pipes) as holder:
        assert holder.stdout.readline() == b"holding\n"
        assert stat.S_IMODE((folder / "store.sock").stat().st_mode) == 0o600
        with open_store(Settings(data=folder)) as database:
            database.insert("city_rows", [("Åre", "SE", 63.4, 13.1, "Europe/Stockholm")])
            holder.kill()
            holder.wait()
            assert database.rows("SELECT city FROM cities") == [("Åre",)]


@pytest.mark.skipif(sys.platform != "linux", reason="counts the open files in /proc")
def test_a_burst_of_threads_leaves_no_files_open(tmp_path):
    with open_store(Settings(data=tmp_path / "data"), create=True) as database:
        before = len(list(Path("/proc/self/fd").iterdir()))
        database.rows(
            "SELECT sum(sleepEachRow(0.01)) FROM numbers_mt(2000) "
            "SETTINGS max_threads = 100, max_block_size = 10"
        )
        wait_until(lambda: len(list(Path("/proc/self/fd").iterdir())) < before + 70, seconds=10)
