"""Keeps libraries from reporting home, in this process and its children only."""

import os
import sys


def switch_off() -> None:
    """Call before importing openvino, nncf or huggingface_hub."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # OpenVINO reports its own import, and its opt-out is a file that binds the whole account.
    # When this module cannot be imported, it and NNCF use their silent stubs.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
