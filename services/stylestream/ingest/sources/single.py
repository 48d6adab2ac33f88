"""One photo as a source."""

from collections.abc import Iterator
from pathlib import Path

from stylestream.ingest.offers import InBucket, Offer, source_name
from stylestream.ingest.sources import takeout
from stylestream.ingest.sources.base import Marks, Source
from stylestream.ingest.sources.files import is_complete, version_of
from stylestream.locations import Location, is_web


class Single(Source):
    def __init__(self, location: Location) -> None:
        self.name, self._location = source_name(location), location

    def outline(self) -> Iterator[object]:
        yield self.name

    def offers(self, marks: Marks) -> Iterator[Offer]:
        path = self._location
        if isinstance(path, str):
            yield from marks.if_due(Offer(path if is_web(path) else InBucket(path), self.name), "")
        elif not marks.following or is_complete(path):
            sidecars = map(path.with_name, takeout.sidecar_names(path.name))
            sidecar: Path | None = next(filter(version_of, sidecars), None)
            said = takeout.read_file(sidecar) if sidecar else takeout.NOTHING
            yield from marks.if_due(said.offer(path, self.name), (version_of(path), said), True)
