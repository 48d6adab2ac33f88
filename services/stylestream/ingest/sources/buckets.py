"""A folder in S3, or in whatever else fsspec reaches, as a source."""

from collections.abc import Iterator
from typing import Any

from stylestream.ingest.offers import InBucket, Offer, source_name
from stylestream.ingest.sources import sidecars
from stylestream.ingest.sources.base import Marks, Source
from stylestream.ingest.sources.folders import is_photo
from stylestream.locations import file_system, reaching

_CHANGES_WITH_CONTENT = ("size", "ETag", "etag", "mtime")


class Bucket(Source):
    pause_seconds = 30

    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self.name = source_name(self._url)

    def offers(self, marks: Marks) -> Iterator[Offer]:
        for folder, files in self._walk():
            marks.wait()
            notes = set(filter(sidecars.is_sidecar, files))
            for name in sorted(name for name in files if is_photo(f"{folder}/{name}")):
                url, own = f"{self._url}{folder}/{name}", sidecars.among(name, notes)
                source, version = source_name(url), [files[one] for one in (name, *own)]
                if marks.is_due(source, version):
                    said = sidecars.read_files(f"{self._url}{folder}/{one}" for one in own)
                    yield marks.taken(Offer(InBucket(url), source, sidecars=said), version)

    def _walk(self) -> Iterator[tuple[str, dict[str, list[Any]]]]:
        """Each folder below ours, with its files' versions."""
        system, root = file_system(self._url)
        with reaching(self._url):
            for folder, _, files in system.walk(root, detail=True, on_error="raise"):
                versions = {
                    name: [about.get(key) for key in _CHANGES_WITH_CONTENT]
                    for name, about in files.items()
                }
                yield folder.removeprefix(root).rstrip("/"), versions
