"""The networks on a CPU: exported once to a cache, then run by OpenVINO, one stream a core."""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import openvino as ov
from filelock import FileLock
from PIL import Image

from stylestream.arrays import Floats, Pixels
from stylestream.errors import UserError
from stylestream.presets import Preset
from stylestream.threads import cores
from stylestream.vision import weights
from stylestream.vision.colour import SAMPLED
from stylestream.vision.pictures import CROP_WH, Crop, Picture, detector_input_wh

_EXPORT_FORMAT = 4  # raise it when export.py or what it imports would give another model

log = logging.getLogger(__name__)


class CpuEngine:
    batch_size = 4

    def __init__(
        self, detector: str, trunk: str, preset: Preset, cache: Path, threads: int | None
    ) -> None:
        self.concurrency = threads or cores()
        self.preset = preset
        kind = "detector" if preset.detector_size else "tuned-detector"
        self._detector = Network(_exported(kind, "detector", detector, cache), self.concurrency)
        self._trunk = Network(_exported("trunk", "trunk", trunk, cache), self.concurrency)

    @cached_property
    def trunk_fingerprint(self) -> str:
        return str(self._trunk.model().get_rt_info("fingerprint").astype(str))

    @cached_property
    def _is_tuned(self) -> bool:
        return bool(self._detector.model().has_rt_info("tuned"))

    def detect(self, pictures: Sequence[Picture]) -> list[tuple[Floats, Floats]]:
        answers = []
        for picture in pictures:  # one photo fills a core's vector units; a batch only its cache
            size = detector_input_wh(picture.image.size, self.preset.detector_size, self._is_tuned)
            pixels = np.array(picture.image.resize(size, Image.Resampling.BILINEAR))
            scores, boxes = self._detector(pixels[None])
            answers.append((scores[0], boxes[0]))
        return answers

    def embed(self, crops: Sequence[Crop]) -> tuple[Floats, Pixels]:
        cut = (picture.image.crop(xyxy) for picture, xyxy in crops)
        pixels = np.stack(
            [np.asarray(one.resize(CROP_WH, Image.Resampling.BICUBIC)) for one in cut]
        )
        return np.concatenate([self._trunk(one[None])[0] for one in pixels]), pixels[SAMPLED]


class Network:
    """Compiled when first called, so that a run with nothing new to see loads no model."""

    # OpenVINO sets up its Python bindings on first use, and two threads doing so deadlock.
    _starting = threading.Lock()

    def __init__(self, path: Path, streams: int) -> None:
        self._path = path
        self._streams = streams
        self._compiled: ov.CompiledModel | None = None
        self._per_thread = threading.local()

    def model(self) -> ov.Model:
        return ov.Core().read_model(self._path)

    def __call__(self, pixels: Pixels) -> tuple[Floats, ...]:
        if not hasattr(self._per_thread, "request"):
            with self._starting:
                self._compiled = self._compiled or self._compile()
                self._per_thread.request = self._compiled.create_infer_request()
                return self(pixels)
        return tuple(self._per_thread.request.infer(pixels).to_tuple())

    def _compile(self) -> ov.CompiledModel:
        options = {
            "NUM_STREAMS": self._streams,
            "INFERENCE_NUM_THREADS": self._streams,
            "ENABLE_CPU_PINNING": False,  # decoding and ClickHouse share the cores
        }
        return ov.Core().compile_model(self.model(), "CPU", options)


def _exported(kind: str, role: str, source: str, cache: Path) -> Path:
    local = Path(source).expanduser()
    files = sorted(local.resolve().iterdir()) if local.is_dir() else []
    identity = [(str(one), one.stat().st_size, one.stat().st_mtime_ns) for one in files] or source
    key = hashlib.sha256(repr((identity, _EXPORT_FORMAT, ov.__version__)).encode())
    if tuning := weights.TUNINGS.get(kind):
        key.update(tuning.read_bytes())
    folder = cache / f"{kind}-{key.hexdigest()[:16]}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{role}.lock"):
            if not folder.exists():
                _export(kind, role, source, folder)
    return folder / "model.xml"


def _export(kind: str, role: str, source: str, folder: Path) -> None:
    log.info("Preparing the %s %s. This happens once.", role, source)
    unfinished = folder.with_name(f"{folder.name}.{os.getpid()}")
    module, located = "stylestream.vision.export", weights.locate(source, role)
    try:
        export = subprocess.run(
            [sys.executable, "-P", "-m", module, kind, located, unfinished / "model.xml"],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if export.returncode:
            cause = export.stderr.rstrip().rpartition("\n")[2] or f"status {export.returncode}"
            raise UserError(f"the {role} {source} could not be prepared: {cause}")
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
