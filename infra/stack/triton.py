"""NVIDIA's Triton server, from the nvidia-pytriton wheel."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from infra.stack.processes import HOST, PROGRAMS, STYLESTREAM, Service, answers, free_port
from stylestream.errors import UserError

# With NumPy 2 this server reports ready, then gives empty tensors. SciPy has to match.
_PACKAGES = ("nvidia-pytriton==0.7.0", "numpy==1.26.4", "scipy==1.15.3")
_PYTHON = sysconfig.get_python_version()
_HOME = PROGRAMS / f"triton-{_PYTHON}"
_SITE = _HOME / "lib" / f"python{_PYTHON}" / "site-packages"
_SERVER = _SITE / "pytriton" / "tritonserver"


def triton(folder: Path, port: int, more: Sequence[str] = ()) -> Service:
    _install()
    models, http_port = folder.resolve() / "models", free_port()
    subprocess.run([STYLESTREAM, "repository", models], check=True, stdout=subprocess.DEVNULL)
    command = [
        _SERVER / "bin" / "tritonserver",
        f"--model-repository={models}",
        f"--backend-directory={_SERVER / 'backends'}",
        *(f"--{protocol}-address={HOST}" for protocol in ("grpc", "http")),
        f"--grpc-port={port}",
        f"--http-port={http_port}",
        "--allow-metrics=false",
        "--exit-timeout-secs=10",
        *more,
    ]
    variables = {
        "PATH": f"{_HOME / 'bin'}{os.pathsep}{os.environ['PATH']}",  # it ignores PYTHONPATH
        "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
    }
    ready = partial(answers, http_port, "/v2/health/ready")
    return Service(command, folder / "triton.log", ready, variables)


def _install() -> None:
    """An environment with its own NumPy, and all else borrowed from the one that we run in."""
    borrowed = _SITE / "borrowed.pth"
    if sys.platform != "linux" or sys.version_info >= (3, 13):
        raise UserError(
            "Triton's wheel needs Linux and Python 3.11 or 3.12: use infra/compose.yaml"
        )
    if not borrowed.exists():
        venv.create(_HOME, clear=True, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", str(_HOME / "bin" / "python")]
        subprocess.run([*pip, "install", "--quiet", "--no-deps", *_PACKAGES], check=True)
        stub = _SERVER / "python_backend_stubs" / _PYTHON / "triton_python_backend_stub"
        for program in (
            shutil.copy(stub, _SERVER / "backends/python"),
            _SERVER / "bin/tritonserver",
        ):
            Path(program).chmod(0o755)
    borrowed.write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n")
