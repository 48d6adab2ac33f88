"""Whether a file has changed, and whether it is still being written."""

import os
import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stylestream.events import Reject
from stylestream.ingest.offers import Offer, source_name
from stylestream.ingest.sources.base import Marks, Source
from stylestream.locations import Location

QUIET_SECONDS, _LONG_QUIET_SECONDS = 2, 60
_LAST_BYTES = {b"\xff\xd8": b"\xff\xd9", b"\x89P": b"IEND\xaeB`\x82"}  # JPEG and PNG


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


class WholeFile(Source):
    """A file that is costly to read, and so is read again only once it has changed."""

    def __init__(self, location: Location) -> None:
        self.name, self.location = source_name(location), location
        self._read_as: object = ()

    @abstractmethod
    def read(self, marks: Marks) -> Iterator[Offer | Reject]: ...

    def goes_on(self, following: bool) -> bool:
        return following and isinstance(self.location, Path)

    def offers(self, marks: Marks) -> Iterator[Offer | Reject]:
        path = self.location if isinstance(self.location, Path) else None
        is_being_written = path and marks.following and quiet_for(path) < QUIET_SECONDS
        if (version := path and version_of(path)) != self._read_as and not is_being_written:
            yield from self.read(marks)
            self._read_as = version
