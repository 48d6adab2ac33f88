"""From what the user names to one stream of offers. A new kind of source is added here."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from more_itertools import ilen

from stylestream.errors import UserError
from stylestream.events import Reject
from stylestream.images import SUFFIXES
from stylestream.ingest.folders import walk_folder
from stylestream.ingest.manifests import Manifest
from stylestream.ingest.offers import Offer, source_name
from stylestream.ingest.times import DateOrder

_COUNTED_BYTES = 2**20  # counting a larger manifest would delay the start


class Feed(NamedTuple):
    offers: Iterator[Offer | Reject]
    total: int | None


def open_feed(sources: Sequence[Path], date_order: DateOrder | None) -> Feed:
    """Every source is tried first, so that a slip in the last is not found hours later."""
    for source in sources:
        if next(_offers(source, date_order), None) is None:
            raise UserError(f"there are no photos in {source}")
    quick = all(one.is_file() and one.stat().st_size < _COUNTED_BYTES for one in sources)
    total = sum(ilen(_offers(source, date_order)) for source in sources) if quick else None
    return Feed(chain.from_iterable(_offers(source, date_order) for source in sources), total)


def _offers(source: Path, date_order: DateOrder | None) -> Iterator[Offer | Reject]:
    if source.is_dir():
        return walk_folder(source)
    if not source.is_file():
        raise UserError(f"{source} is no file or folder")
    if source.suffix.lower() in SUFFIXES:
        return iter([Offer(source, source_name(source))])
    return iter(Manifest(source, date_order))
