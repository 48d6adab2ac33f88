"""What `run` and `produce` share: a feed with its progress, and a gentle stop."""

from collections.abc import Iterator
from contextlib import contextmanager

from stylestream.cli.stopping import stopping_gently
from stylestream.ingest.feed import Feed
from stylestream.ingest.request import Mode, Request
from stylestream.progress import progress_bar
from stylestream.runtimes.tally import Tally
from stylestream.settings import Settings


@contextmanager
def feeding(settings: Settings, request: Request, mode: Mode) -> Iterator[tuple[Feed, Tally]]:
    tally = Tally()
    with stopping_gently() as stop:
        feed = Feed(request, mode, settings, stop)
        with progress_bar("Photos", feed.total, announce=True) as tally.advance:
            yield feed, tally
