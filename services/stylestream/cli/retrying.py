"""`rejects --retry`. The store keeps too little of a reject to offer it, so its feed is read again.

Only a feed that the user has named from this data folder is opened: a reject may come from Kafka.
"""

import logging
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from stylestream.cli import clustering, running
from stylestream.cli.stopping import end_if_stopped
from stylestream.errors import Reason, UserError
from stylestream.ingest.bookmarks import Bookmarks
from stylestream.ingest.feed import Feed
from stylestream.ingest.offers import source_name, stamp
from stylestream.ingest.request import Mode, Request, Retry
from stylestream.settings import Settings
from stylestream.store.rejects import clear_rejects
from stylestream.store.schema import open_store

_FINAL = (Reason.GONE, Reason.FORGOTTEN, Reason.EXPIRED)  # unless asked for by name

log = logging.getLogger(__name__)


def retry(settings: Settings, reason: Reason | None, city: str | None) -> None:
    reasons = [reason] if reason else [one for one in Reason if one not in _FINAL]
    with open_store(settings) as database, closing(Bookmarks(settings.data)) as bookmarks:
        query = (
            "SELECT feed, source, reason FROM rejects WHERE has({reasons:Array(String)}, reason)"
        )
        rejects = database.rows(query, reasons=list(map(str, reasons)))
        requests = [(feed, request) for feed, request in bookmarks.requests() if feed != "-"]
    by_feed, by_request = defaultdict(list), defaultdict[bytes, list[tuple[str, str, str]]](list)
    for reject in rejects:
        by_feed[reject[0]].append(reject)
    for name, request in requests:
        by_request[request] += by_feed[name]
    if others := sum(len(by_feed[name]) for name in by_feed.keys() - dict(requests).keys()):
        log.warning(
            "%d rejects came by import, standard input, Kafka or another data folder. Offer them "
            "again as before, or use `stylestream replay rejects`.",
            others,
        )
    if others == len(rejects):
        print("There are no rejects to try again.")
    failures, tried, started_at = [], set[str](), stamp()
    for request, some in by_request.items():
        if not (untried := [reject for reject in some if reject[1] not in tried]):
            continue
        names, sources, causes = map(frozenset, zip(*untried, strict=True))
        mode = Mode(retry=Retry(names, sources, Reason.BAD_ROW in causes, city or ""))
        try:
            feed = _read_again(settings, Request.from_bytes(request), mode)
            tried |= feed.retried
            _clear_vanished(settings, feed, reasons, started_at)
        except UserError as error:  # one feed that is gone must not hold up the others
            failures.append(str(error))
    if failures:
        raise UserError("; ".join(failures))


def _read_again(settings: Settings, request: Request, mode: Mode) -> Feed:
    cities = settings.cities or (request.cities and Path(request.cities)) or None
    then = {"cities": cities, "date_order": settings.date_order or request.date_order}
    # The other sources matter only as parts of a Takeout, and may be gone by now.
    wanted = mode.retry.feeds if mode.retry else frozenset()
    kept = (
        one
        for one in request.sources
        if one != "-" and (not _is_gone(one) or source_name(Path(one)) in wanted)
    )
    request = replace(request, sources=tuple(kept))
    take = clustering.produce if settings.kafka else running.run
    feed = take(settings.model_copy(update=then), request, mode)
    end_if_stopped(feed.stop)
    return feed


def _clear_vanished(settings: Settings, feed: Feed, reasons: list[Reason], since: int) -> None:
    """A dump or a service may still hold a photo that it did not offer. It offers every bad row."""
    complete = [name for name in feed.read_whole if name not in feed.selective]
    with open_store(settings) as database:
        clear_rejects(database, complete, reasons, since)
        if Reason.BAD_ROW in reasons:
            clear_rejects(database, feed.read_whole, [Reason.BAD_ROW], since)


def _is_gone(source: str) -> bool:
    return Path(source).is_absolute() and not Path(source).exists()
