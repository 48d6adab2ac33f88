"""Writes a Triton model repository with its heads in it, so that an upgrade cannot swap them."""

import shutil
from pathlib import Path

from stylestream.triton.protocol import OUTFITS
from stylestream.vision.heads import HEADS_FILE, Heads

_TEMPLATE = Path(__file__).parent / "models"


def write_repository(folder: Path, heads: Heads) -> None:
    shutil.copytree(_TEMPLATE, folder, dirs_exist_ok=True, ignore=lambda *_: ["__pycache__"])
    (folder / OUTFITS / "1" / HEADS_FILE).write_bytes(heads.to_bytes())
