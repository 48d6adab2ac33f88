"""A zip or tar archive as a source, Google Takeout's among them."""

import logging
import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from stylestream.errors import Reason, UnusableError
from stylestream.events import Reject
from stylestream.ingest.downloads import chunks_of, saved
from stylestream.ingest.offers import Offer, as_text, stamp
from stylestream.ingest.said import NOTHING, Said
from stylestream.ingest.sources import sidecars
from stylestream.ingest.sources.base import Marks
from stylestream.ingest.sources.files import WholeFile, version_of
from stylestream.ingest.sources.folders import is_photo
from stylestream.ingest.sources.unpacking import Member, members
from stylestream.locations import DAMAGE, Location, shown, suffixes

_SPOILT = (*DAMAGE, zipfile.BadZipFile, NotImplementedError)

log = logging.getLogger(__name__)


class Sidecars:
    """Of all the archives that were named: Takeout may put a photo's sidecar in another part."""

    def __init__(self) -> None:
        self.archives: list[Location] = []
        self._by_folder: dict[str, dict[str, Said]] = defaultdict(dict)
        self._read: set[tuple[Location, object]] = set()

    def of(self, photo: str, own: Location) -> Said:
        folder, name = posixpath.split(posixpath.normpath(photo))
        beside = self._by_folder.get(_shelf(own, folder), {})
        return sidecars.joined(beside[one] for one in sidecars.among(name, beside))

    def read(self, marks: Marks) -> None:
        versions = ((one, version_of(one)) for one in self.archives)
        for archive, version in (one for one in versions if one not in self._read):
            if suffixes(archive)[1]:
                log.info("Looking through %s.", shown(archive))
            for member in members(
                archive, lambda name: is_photo(name) or sidecars.is_sidecar(name)
            ):
                marks.wait()
                if sidecars.is_sidecar(member.name) and member.size <= sidecars.MAX_BYTES:
                    self._add(archive, member)
            self._read.add((archive, version))

    def _add(self, archive: Location, member: Member) -> None:
        folder, name = posixpath.split(posixpath.normpath(member.name))
        with suppress(*_SPOILT), member.open() as content:
            if (said := sidecars.read(name, content.read(member.size))) != NOTHING:
                self._by_folder[_shelf(archive, folder)][name] = said


def _shelf(archive: Location, folder: str) -> str:
    """Archives that are not Takeout's may use the same names for other photos."""
    return folder if "Takeout" in folder.split("/") else f"{archive}/{folder}"


class Archive(WholeFile):
    is_part = True  # one of a Takeout may hold only sidecars or videos

    def __init__(self, location: Location, of_all: Sidecars) -> None:
        super().__init__(location)
        self._sidecars = of_all
        of_all.archives.append(location)

    def outline(self) -> Iterator[object] | None:
        return members(self.location, is_photo) if suffixes(self.location)[0] == ".zip" else None

    def read(self, marks: Marks) -> Iterator[Offer | Reject]:
        self._sidecars.read(marks)
        for member in members(self.location, is_photo):
            source = as_text(f"{self.name}/{member.name}")
            said = self._sidecars.of(member.name, self.location)
            if marks.is_due(source, version := (member.version, said)):
                try:
                    yield marks.taken(Offer(_unpacked(member), source, sidecars=said), version)
                except UnusableError as error:
                    yield marks.taken(Reject.of(source, stamp(), error), version)


def _unpacked(member: Member) -> IO[bytes]:
    try:
        with member.open() as content:
            return saved(chunks_of(content), member.size)
    except _SPOILT as error:
        raise UnusableError(Reason.UNREADABLE, str(error)) from None
