import stat
import subprocess
import sys

import pytest

from stylestream.settings import Settings
from stylestream.store.schema import open_store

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
