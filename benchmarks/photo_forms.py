"""Makes a larger feed from a manifest: each photo mirrored or slightly cropped, at full size."""

import csv
from datetime import datetime, timedelta
from pathlib import Path

from PIL import Image, ImageOps

# Mirrored or not, and the share that is cut from the left, top, right and bottom.
_FORMS = (
    (True, (0, 0, 0, 0)),
    (False, (0.03, 0.03, 0, 0)),
    (False, (0, 0, 0.03, 0.03)),
    (True, (0.03, 0, 0, 0.03)),
    (True, (0, 0.03, 0.03, 0)),
)


def write_forms(manifest: Path, folder: Path) -> tuple[Path, Path]:
    """Manifests of a tenth and of all. Each form has its own day, so that none is a copy."""
    folder.mkdir()
    rows: list[dict[str, str]] = []
    originals = list(csv.DictReader(manifest.read_text().splitlines()))
    for days, (mirrored, cut) in enumerate(_FORMS):
        for row in originals:
            image = Image.open(manifest.parent / row["path"]).convert("RGB")
            border = [round(share * side) for share, side in zip(cut, image.size * 2, strict=True)]
            image = ImageOps.crop(image, tuple(border))
            name = f"{len(rows)}.jpg"
            (ImageOps.mirror(image) if mirrored else image).save(folder / name, quality=92)
            taken_at = datetime.fromisoformat(row["taken_at"]) - timedelta(days)
            rows.append(row | {"path": name, "taken_at": taken_at.isoformat()})
    small, large = folder / "small.csv", folder / "large.csv"
    for path, some in ((small, rows[: len(rows) // 10]), (large, rows)):
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(some)
    return small, large


def rows_of(manifest: Path) -> list[tuple[Path, dict[str, str]]]:
    """Each photo, with the rest of its row."""
    rows = csv.DictReader(manifest.read_text().splitlines())
    return [(manifest.parent / row.pop("path"), row) for row in rows]
