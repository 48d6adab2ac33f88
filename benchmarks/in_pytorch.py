"""Our own networks and input sizes in plain PyTorch: float32, eager, a photo at a time.

python -m benchmarks.in_pytorch MANIFEST
"""

import sys
import time
from pathlib import Path

from benchmarks.photo_forms import rows_of
from stylestream.processor.see import find_people
from stylestream.settings import Settings
from stylestream.vision.gpu import GpuEngine
from stylestream.vision.heads import Heads
from stylestream.vision.models import LocalModels
from stylestream.vision.pictures import Picture
from stylestream.vision.weights import SHIPPED

_PHOTOS = 100


def main(manifest: Path) -> None:
    settings = Settings()
    engine = GpuEngine(settings.detector, settings.trunk, settings.looking, "cpu")
    models = LocalModels(engine, Heads.from_folder(SHIPPED))
    paths = [path for path, _ in rows_of(manifest)[:_PHOTOS]]
    for some in (paths[:5], paths):  # the first few load the networks
        started = time.perf_counter()
        for path in some:
            find_people(models, [Picture(path.read_bytes())])
    print(f"photos_per_s={len(paths) / (time.perf_counter() - started):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
