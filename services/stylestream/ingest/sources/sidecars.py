"""The files beside a photo that tell of it: an editor's XMP, and Google Takeout's JSON."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path

from stylestream.ingest.said import NOTHING, Said
from stylestream.ingest.sources import takeout
from stylestream.ingest.xmp import read_xmp
from stylestream.locations import Location, open_raw

MAX_BYTES = 2**22
_XMP = (".xmp", ".XMP")


def is_sidecar(name: str) -> bool:
    return name.endswith((".json", *_XMP))


def among(photo: str, names: Collection[str]) -> list[str]:
    """The photo's own, one of each kind at most. An editor's corrections come first."""
    kinds = _possible_names(photo) if names else ()
    return [found for kind in kinds if (found := next((n for n in kind if n in names), None))]


def beside(photo: Path) -> list[Path]:
    """Without listing its folder, which may be large."""
    possible = (name for kind in _possible_names(photo.name) for name in kind)
    there = [name for name in possible if os.path.isfile(photo.parent / name)]  # noqa: PTH113
    return [photo.parent / name for name in among(photo.name, there)]


def read(name: str, content: bytes) -> Said:
    return read_xmp(content) if name.endswith(_XMP) else takeout.read(content)


def read_files(sidecars: Iterable[Location]) -> Said:
    return joined(map(_read_file, sidecars))


def joined(said: Iterable[Said]) -> Said:
    return reduce(Said.or_else, said, NOTHING)


def _possible_names(photo: str) -> tuple[Iterator[str], Iterator[str]]:
    stems = photo, photo.rpartition(".")[0]
    return (stem + suffix for stem in stems for suffix in _XMP), takeout.sidecar_names(photo)


def _read_file(sidecar: Location) -> Said:
    with suppress(OSError), open_raw(sidecar) as file:
        return read(str(sidecar), file.read(MAX_BYTES))
    return NOTHING
