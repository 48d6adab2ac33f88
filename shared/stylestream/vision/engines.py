"""The two ways to run the pretrained networks, and the choice between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from stylestream.arrays import Floats, Pixels
from stylestream.errors import UserError
from stylestream.presets import Preset
from stylestream.vision.pictures import Crop, Picture

if TYPE_CHECKING:
    from stylestream.settings import ModelSettings


class Engine(Protocol):
    """Thread-safe. A result never depends on what else is in its batch."""

    batch_size: int  # photos a call, and
    concurrency: int  # calls at once, to keep the hardware busy
    preset: Preset

    @property
    def trunk_fingerprint(self) -> str: ...

    def detect(self, pictures: Sequence[Picture]) -> list[tuple[Floats, Floats]]:
        """For each picture, every query's person score and xyxy box in fractions."""

    def embed(self, crops: Sequence[Crop]) -> tuple[Floats, Pixels]:
        """For each crop, the trunk's tokens and the pixels that the colour histogram counts."""


def open_engine(settings: "ModelSettings") -> Engine:
    networks = settings.detector, settings.trunk, settings.looking
    if settings.device != "cpu" and has_gpu():
        from stylestream.vision.gpu import GpuEngine

        return GpuEngine(*networks)
    if settings.device == "cuda":
        raise UserError("the device is set to cuda, but PyTorch finds no GPU")
    from stylestream.vision.cpu import CpuEngine

    return CpuEngine(*networks, settings.cache, settings.threads)


def has_gpu() -> bool:
    # Importing PyTorch takes seconds, so look for a driver first (Linux, then WSL).
    if not any(Path(device).exists() for device in ("/dev/nvidiactl", "/dev/dxg")):
        return False
    import torch

    return torch.cuda.is_available()
