"""What a command is asked to read, and how."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from stylestream.ingest.sources.named import is_service
from stylestream.ingest.times import DateOrder
from stylestream.locations import location_of
from stylestream.settings import Settings


class Request(Struct, frozen=True):
    """What the user asked for. It is kept, so that `rejects --retry` can ask the same again."""

    sources: tuple[str, ...]
    city: tuple[str, ...] = ()
    since: date | None = None
    cities: str | None = None
    date_order: DateOrder | None = None

    @classmethod
    def of(
        cls, sources: Iterable[str], settings: Settings, city: Sequence[str], since: date | None
    ) -> "Request":
        cities = str(settings.cities.absolute()) if settings.cities else None
        return cls(tuple(map(_absolute, sources)), tuple(city), since, cities, settings.date_order)

    def to_bytes(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self)).encode()  # it escapes names that are not UTF-8

    @classmethod
    def from_bytes(cls, content: bytes) -> "Request":
        return msgspec.convert(json.loads(content), cls)


class Retry(NamedTuple):
    """Only these feeds are read, from their start, and only these sources are taken."""

    feeds: frozenset[str]
    sources: frozenset[str]
    mended_too: bool  # a mended row may have another name than its reject
    city: str  # for those without a place


class Mode(NamedTuple):
    follow: bool = False
    again: bool = False  # bookmarks from before count for nothing
    limit: int | None = None
    retry: Retry | None = None


def _absolute(written: str) -> str:
    location = written if written == "-" or is_service(written) else location_of(written)
    return str(location.absolute()) if isinstance(location, Path) else location
