"""A folder as a source of photos."""

import os
from collections.abc import Iterator
from pathlib import Path

from stylestream.errors import Reason
from stylestream.events import Reject
from stylestream.images import SUFFIXES
from stylestream.ingest.offers import Offer, source_name, stamp

_HOUSEKEEPING = (".", "@eaDir", "__MACOSX", "$RECYCLE.BIN")  # previews and deleted files


def walk_folder(root: Path) -> Iterator[Offer | Reject]:
    """In name order, following links, and entering no folder twice."""
    waiting, entered = [root], set()
    while waiting:
        folder = waiting.pop()
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            paths = sorted(folder.iterdir(), key=lambda path: path.name)
        except OSError as error:
            yield Reject(source_name(folder), stamp(), Reason.UNREADABLE, str(error.strerror))
            continue
        below = []
        for path in (path for path in paths if not path.name.startswith(_HOUSEKEEPING)):
            if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where this says no)
                below.append(path)
            elif path.suffix.lower() in SUFFIXES:
                yield Offer(path, source_name(path))
        waiting += reversed(below)
