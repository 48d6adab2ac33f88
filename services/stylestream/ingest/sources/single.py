"""One photo as a source."""

from collections.abc import Iterator

from stylestream.ingest.offers import InBucket, Offer, source_name
from stylestream.ingest.sources import sidecars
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
            offer = Offer(path, self.name, sidecars=sidecars.read_files(sidecars.beside(path)))
            yield from marks.if_due(offer, (version_of(path), offer.sidecars), local=True)
