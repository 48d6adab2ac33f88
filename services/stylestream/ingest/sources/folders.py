"""A folder as a source of photos."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stylestream.errors import Reason, UserError
from stylestream.events import Reject
from stylestream.images import SUFFIXES
from stylestream.ingest.offers import Offer, source_name, stamp
from stylestream.ingest.sources import sidecars
from stylestream.ingest.sources.base import Marks, Source
from stylestream.ingest.sources.files import is_complete, version_of

# Hidden files, previews and deleted files.
_HOUSEKEEPING = re.compile(r"(?<![^/])(\.(?!\.?/)|@eaDir|__MACOSX|\$RECYCLE\.BIN)")


def is_photo(path: str) -> bool:
    """By the name alone. The path is relative, with forward slashes."""
    return path[path.rfind(".") :].lower() in SUFFIXES and not _HOUSEKEEPING.search(path)


class Folder(Source):
    def __init__(self, root: Path) -> None:
        self.name, self._root = source_name(root), root

    def outline(self) -> Iterator[object]:
        for _, names in self._walk():
            yield from filter(is_photo, names) if isinstance(names, list) else [names]

    def offers(self, marks: Marks) -> Iterator[Offer | Reject]:
        for folder, names in self._walk():
            marks.wait()
            prefix = source_name(folder).rstrip("/")
            if isinstance(names, OSError):
                reject = Reject(prefix, stamp(), Reason.UNREADABLE, str(names.strerror))
                yield from marks.if_due(reject, reject.detail)
                continue
            notes = set(filter(sidecars.is_sidecar, names))
            for name in filter(is_photo, sorted(names)):
                path = f"{folder}/{name}"
                own = [folder / one for one in sidecars.among(name, notes)]
                source = f"{prefix}/{name}" if name.isascii() else source_name(Path(path))
                version = version_of(path), *map(version_of, own)
                if marks.is_due(source, version, local=True) and (
                    not marks.following or is_complete(Path(path))
                ):
                    offer = Offer(Path(path), source, sidecars=sidecars.read_files(own))
                    yield marks.taken(offer, version)

    def nothing_found(self) -> UserError:
        cure = "an archive or a manifest in it has to be named itself"
        return UserError(f"there are no photos in {self._root}: {cure}")

    def _walk(self) -> Iterator[tuple[Path, list[str] | OSError]]:
        """Each folder's files. It follows links, and enters no folder twice."""
        waiting, entered = [self._root], set()
        while waiting:
            folder, files, below = waiting.pop(), list[str](), list[str]()
            try:
                status = folder.stat()
                if (status.st_dev, status.st_ino) in entered:
                    continue
                entered.add((status.st_dev, status.st_ino))
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if not _HOUSEKEEPING.match(entry.name):
                            (below if _is_folder(entry) else files).append(entry.name)
            except OSError as error:
                yield folder, error
                continue
            yield folder, files
            waiting += (folder / name for name in sorted(below, reverse=True))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # a link to itself
        return entry.is_dir()
    return False
