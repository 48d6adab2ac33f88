"""A folder as a source of photos."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stylestream.errors import Reason, UserError
from stylestream.events import Reject
from stylestream.images import SUFFIXES
from stylestream.ingest.offers import Offer, source_name, stamp
from stylestream.ingest.sources import takeout
from stylestream.ingest.sources.base import Marks, Source

# Hidden files, previews and deleted files.
_HOUSEKEEPING = re.compile(r"(?<![^/])(\.(?!\.?/)|@eaDir|__MACOSX|\$RECYCLE\.BIN)")
QUIET_SECONDS, _LONG_QUIET_SECONDS = 2, 60
_LAST_BYTES = {b"\xff\xd8": b"\xff\xd9", b"\x89P": b"IEND\xaeB`\x82"}  # JPEG and PNG


def is_photo(path: str) -> bool:
    """By the name alone. The path is relative, with forward slashes."""
    return path[path.rfind(".") :].lower() in SUFFIXES and not _HOUSEKEEPING.search(path)


def version_of(path: Path | str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)  # noqa: PTH116
        return status.st_size, status.st_mtime_ns
    return None


def quiet_for(path: Path) -> float:
    """Copying keeps a file's old modification time, but not its change time."""
    return abs(time.time() - path.stat().st_ctime)


def is_complete(path: Path) -> bool:
    """A copy may stall, or fill space that it reserved. So a doubtful end is waited for longer."""
    with suppress(OSError, ValueError):  # admission gives the reason
        if (quiet := quiet_for(path)) >= _LONG_QUIET_SECONDS or not path.is_file():
            return True
        with path.open("rb") as file:
            start = file.read(2)
            file.seek(max(path.stat().st_size - 64, 0))
            end = file.read()
        return quiet >= QUIET_SECONDS and any(end) and end.endswith(_LAST_BYTES.get(start, b""))
    return True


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
            sidecars = {name for name in names if name.endswith(".json")}
            for name in filter(is_photo, sorted(names)):
                path, sidecar = f"{folder}/{name}", takeout.sidecar_of(name, sidecars)
                source = f"{prefix}/{name}" if name.isascii() else source_name(Path(path))
                version = version_of(path), sidecar and version_of(folder / sidecar)
                if marks.is_due(source, version, local=True) and (
                    not marks.following or is_complete(Path(path))
                ):
                    said = takeout.read_file(folder / sidecar) if sidecar else takeout.NOTHING
                    yield marks.taken(said.offer(Path(path), source), version)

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
