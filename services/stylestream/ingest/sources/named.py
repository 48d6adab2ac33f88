"""From what the user wrote to a source. A new kind of source is added here."""

from collections.abc import Sequence
from pathlib import Path

from stylestream.errors import UnusableError, UserError
from stylestream.images import SUFFIXES
from stylestream.ingest.sources import yfcc
from stylestream.ingest.sources.archives import Archive, Sidecars
from stylestream.ingest.sources.base import Context, Source
from stylestream.ingest.sources.buckets import Bucket
from stylestream.ingest.sources.commons import Commons
from stylestream.ingest.sources.flickr import Flickr
from stylestream.ingest.sources.folders import Folder
from stylestream.ingest.sources.live import LiveSource
from stylestream.ingest.sources.manifests import Manifest
from stylestream.ingest.sources.piped import Piped
from stylestream.ingest.sources.single import Single
from stylestream.locations import file_system, is_web, location_of, open_content, reaching, suffixes

_SERVICES: dict[str, type[LiveSource]] = {"flickr:": Flickr, "commons:": Commons}
_UNREAD_ARCHIVES = (".7z", ".rar", ".zst")


def sources_named(written: Sequence[str], context: Context) -> list[Source]:
    sidecars = Sidecars()
    try:
        for city in context.cities:
            context.atlas.named(city)
        return [_source(one, context, sidecars) for one in written]
    except UnusableError as error:
        raise UserError(error.detail) from None


def is_service(written: str) -> bool:
    return written.lower().startswith(tuple(_SERVICES))


def _source(written: str, context: Context, sidecars: Sidecars) -> Source:
    if written == "-":
        return Piped(context)
    if is_service(written):
        service, _, city = written.partition(":")
        return _SERVICES[f"{service.lower()}:"](city.strip(), context)
    location = location_of(written)
    if isinstance(location, Path):
        if location.is_dir():
            return Folder(location)
        if not location.is_file():
            cure = ": pipe it to standard input, and name -" if location.exists() else ""
            raise UserError(f"{location} is no file or folder{cure}")
    elif not is_web(location) and _is_folder(location):
        return Bucket(location)
    suffix, _ = suffixes(location)
    if suffix in SUFFIXES:
        return Single(location)
    if suffix in (".zip", ".tar"):
        return Archive(location, sidecars)
    if suffix in _UNREAD_ARCHIVES:
        raise UserError(f"a {suffix} archive is not read: unpack it, or make it a zip or a tar")
    with open_content(location) as content:
        is_dump = yfcc.is_dump(content.read(2**16))
    return (
        yfcc.Dump(location, context) if is_dump else Manifest(location, context.settings.date_order)
    )


def _is_folder(url: str) -> bool:
    system, path = file_system(url)
    with reaching(url):
        return bool(system.info(path)["type"] == "directory")
