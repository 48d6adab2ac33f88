"""Pushed photos wait in a folder until the embedded store has them."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from stylestream.errors import Reason
from stylestream.events import PUSH, Photo, Reject
from stylestream.ingest.sources.base import Marks, Source

_SUFFIX, _UNFINISHED = ".photo", ".part"


class Spool(Source):
    name = PUSH
    pause_seconds = 0.2

    def __init__(self, data: Path, most: int) -> None:
        self._folder, self._most = data / "spool", most
        self._taken: dict[int, Path] = {}

    def is_behind(self) -> bool:
        return len(self.waiting()) >= self._most

    def accept(self, photo: Photo) -> None:
        """Returns once the photo would outlast a power cut."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self._folder / f"{photo.facts.offered_at}{_SUFFIX}"
        unfinished = path.with_suffix(_UNFINISHED)
        try:
            with unfinished.open("wb") as file:
                file.write(msgspec.msgpack.encode(photo))
                file.flush()
                os.fsync(file.fileno())
            unfinished.rename(path)
        finally:
            unfinished.unlink(missing_ok=True)
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def sweep(self) -> None:
        """What a crash left half written was never confirmed."""
        for path in self._folder.glob(f"*{_UNFINISHED}"):
            path.unlink(missing_ok=True)

    def offers(self, marks: Marks) -> Iterator[Photo | Reject]:
        for name in sorted(self.waiting()):
            path, offered_at = self._folder / name, int(name.removesuffix(_SUFFIX))
            with suppress(FileNotFoundError):  # another command took it
                content, self._taken[offered_at] = path.read_bytes(), path
                try:
                    yield msgspec.msgpack.decode(content, type=Photo)
                except msgspec.DecodeError as error:
                    yield Reject(f"{PUSH}:{name}", offered_at, Reason.UNREADABLE, str(error), PUSH)

    def remove(self, ended: Container[int]) -> None:
        for offered_at in [one for one in self._taken if one in ended]:
            self._taken.pop(offered_at).unlink(missing_ok=True)

    def waiting(self) -> list[str]:
        with suppress(FileNotFoundError):
            names = os.listdir(self._folder)  # noqa: PTH208
            return [
                one for one in names if one.endswith(_SUFFIX) and one[: -len(_SUFFIX)].isdigit()
            ]
        return []
