"""On MinIO, a real S3 server."""

import os
import shutil
import socket
import subprocess

import fsspec
import pytest

from infra.stack.processes import free_port
from stylestream.errors import Reason, UserError
from tests.commands import wait_until
from tests.feeds import following, names, reasons, take
from tests.ingest.sources.test_archives import pack, sidecar
from tests.made_up import jpeg


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    if not shutil.which("minio"):
        pytest.skip("needs minio on the PATH")
    folder, port = tmp_path_factory.mktemp("minio"), free_port()
    login = {"MINIO_ROOT_USER": "tester", "MINIO_ROOT_PASSWORD": "a-password"}
    quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(folder)}
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", folder / "data"]
    client = {"key": "tester", "secret": "a-password", "endpoint_url": f"http://127.0.0.1:{port}"}

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        subprocess.Popen(command, env=os.environ | login | quiet) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        try:
            patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
            patch.setitem(fsspec.config.conf, "s3", client)
            wait_until(is_up)
            (system := fsspec.filesystem("s3")).mkdir("photos")
            yield system
        finally:
            server.terminate()


def test_a_prefix_is_followed_and_nothing_is_fetched_twice(s3):
    for name in ("in/2024/b", "in/a [1]", "inbox/other"):
        s3.pipe_file(f"photos/{name}.jpg", jpeg(len(name)))
        s3.pipe_file(f"photos/{name}.jpg.json", sidecar(1))
    assert [one.source for one in take("s3://photos/in/")] == [
        "s3://photos/in/a [1].jpg",
        "s3://photos/in/2024/b.jpg",
    ]
    with following("s3://photos/in") as ends:
        s3.pipe_file("photos/in/new.jpg", jpeg(3))
        wait_until(lambda: ends)
    assert names(ends) == ["new.jpg"]


def test_manifests_and_archives_are_read_where_they_lie(s3, tmp_path):
    s3.pipe_file("photos/set/a.jpg", jpeg(1))
    paths = ("a.jpg", "s3://photos/set/a.jpg?", "/etc/hostname", "x::file:///etc/hostname")
    table = "path,city,date\n" + "".join(f"{one},Paris,2024-03-15\n" for one in paths)
    s3.pipe_file("photos/set/m.csv", table.encode())
    assert reasons(take("s3://photos/set/m.csv")) == [
        None,
        Reason.GONE,
        Reason.GONE,
        Reason.FORBIDDEN_URL,
    ]
    for name in ("a.zip", "a.tgz"):
        packed = pack(tmp_path / name, {"a.jpg": jpeg(1), "a.json": sidecar(1)})
        s3.pipe_file(f"photos/{name}", packed.read_bytes())
        assert reasons(take(f"s3://photos/{name}")) == [None]
    with pytest.raises(UserError, match="not there"):
        take("s3://photos/nothing")
