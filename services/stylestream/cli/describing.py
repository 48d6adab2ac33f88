"""`describe`: what the admit, see and code stages make of an image."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from more_itertools import chunked

from stylestream.cli.output import print_rows
from stylestream.errors import UnusableError, UserError
from stylestream.images import shrink
from stylestream.ingest.admit import fitted, with_zone
from stylestream.ingest.appearance import is_greyscale
from stylestream.ingest.exif import read_exif
from stylestream.ingest.sources import sidecars
from stylestream.places.atlas import Atlas
from stylestream.processor.see import Person, find_people, whole_pictures
from stylestream.runtimes.models import open_models
from stylestream.settings import Settings
from stylestream.store.origin import Origin, origin_in_use
from stylestream.threads import in_order
from stylestream.vision.heads import DESCRIPTOR_STEPS, descriptors_from
from stylestream.vision.pictures import Picture


def describe(settings: Settings, paths: Sequence[Path], crop: bool) -> None:
    """An image that cannot be read does not keep the others from being described."""
    atlas, origin = Atlas(settings.cities), origin_in_use(settings)
    models = open_models(settings, origin.heads)
    failures = []

    def work(batch: list[Path]) -> list[dict[str, Any]]:
        records, images = [], []
        for path in batch:
            try:
                place_and_time = _place_and_time(path, atlas)
                images.append(shrink(path, models.preset.long_side))
                records.append({"path": _text(path), **place_and_time})
            except UnusableError as error:
                failures.append(f"{_text(path)}: {error.detail}")
        pictures = [Picture(fitted(image)) for image, _ in images]
        everyone = whole_pictures(models, pictures) if crop else find_people(models, pictures)
        for record, (image, size), people in zip(records, images, everyone, strict=True):
            grey = is_greyscale(image)
            record["people"] = [_person(person, size, grey, origin) for person in people]
        return records

    for records in in_order(work, chunked(paths, models.batch_size), models.concurrency):
        print_rows(records, "json")
        sys.stdout.flush()
    if failures:
        more = f" (and {len(failures) - 1} more)" if len(failures) > 1 else ""
        raise UserError(min(failures) + more)


def _text(path: Path) -> str:
    return bytes(path).decode(errors="backslashreplace")


def _place_and_time(path: Path, atlas: Atlas) -> dict[str, Any]:
    position, taken_at, _, name = sidecars.read_files(sidecars.beside(path)).or_else(
        read_exif(path)
    )
    city = None
    with suppress(UnusableError):
        city = atlas.at(position) if position else atlas.named(name) if name else None
    if city and taken_at:
        taken_at = with_zone(taken_at, city.timezone)
        if taken_at.tzinfo is UTC:  # from GPS, which says nothing of the local clock
            taken_at = taken_at.astimezone(ZoneInfo(city.timezone))
    return {
        "latitude": position.latitude if position else None,
        "longitude": position.longitude if position else None,
        "taken_at": taken_at.isoformat() if taken_at else None,
        "city": city.name if city else None,
    }


def _person(person: Person, size: tuple[int, int], grey: bool, origin: Origin) -> dict[str, Any]:
    outfit = person.outfit
    usable = bool(outfit and outfit.passes_gate and not grey)
    record = {"box": person.box(size), "score": round(person.score, 4), "usable": usable}
    if not outfit:
        return record
    descriptors = descriptors_from([outfit.descriptor])
    (codeword,) = origin.codebook.nearest(descriptors)
    shares = origin.heads.named_styles(np.round(outfit.styles, 4)).tolist()
    return record | {
        "styles": dict(zip(origin.heads.style_names, shares, strict=True)),
        "codebook": origin.codebook.version,
        "codeword": codeword.id,
        "name": codeword.name,
        "family": codeword.family,
        "descriptor": (descriptors[0] / DESCRIPTOR_STEPS).round(6).tolist(),
    }
