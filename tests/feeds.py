"""A feed as both runtimes read it, up to the models."""

import threading
from contextlib import closing, contextmanager

from stylestream.events import Reject
from stylestream.ingest.bookmarks import Bookmarks
from stylestream.ingest.feed import Feed
from stylestream.ingest.request import Mode, Request
from stylestream.settings import Settings


def take(*sources, city=(), since=None, mode=None, stop=None, ends=None, **settings):
    """The facts or the reject of each photo."""
    settings = Settings(private_networks=["127.0.0.1/32"], **settings)
    request = Request.of(map(str, sources), settings, city, since)
    feed = Feed(request, mode or Mode(), settings, stop or threading.Event())
    ends = [] if ends is None else ends
    with closing(Bookmarks(settings.data)) as bookmarks:
        for offers in feed.rounds(bookmarks, lambda reason: None):
            for item in map(feed.admission.admit, feed.admission.identify_all(offers)):
                ends.append(item if isinstance(item, Reject) else item.facts)
                feed.settle(ends[-1:])
    return ends


@contextmanager
def following(*sources, **options):
    """Yields the list that fills meanwhile."""
    stop, ends = threading.Event(), []
    options = {"mode": Mode(follow=True), "poll_seconds": 0.05} | options
    thread = threading.Thread(target=lambda: take(*sources, stop=stop, ends=ends, **options))
    thread.start()
    try:
        yield ends
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join()


def names(ends):
    return [one.source.rpartition("/")[2] for one in ends]


def reasons(ends):
    return [getattr(one, "reason", None) for one in ends]
