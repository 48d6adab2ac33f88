"""`run` and `demo`: the embedded pipeline, with progress before and a summary after."""

import logging
import shlex
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from stylestream.cli.listings import print_trends
from stylestream.cli.summary import print_summary
from stylestream.ingest.sources import open_feed
from stylestream.places.atlas import Atlas
from stylestream.progress import progress_bar
from stylestream.runtimes.embedded import Pipeline
from stylestream.settings import Settings
from stylestream.store.origin import settle_origin
from stylestream.store.schema import open_store
from stylestream.vision.engines import open_engine
from stylestream.vision.models import LocalModels
from stylestream.windows import Period

log = logging.getLogger(__name__)


def run(settings: Settings, sources: Sequence[Path], synthetic: bool = False) -> None:
    started = time.monotonic()
    feed, atlas = open_feed(sources, settings.date_order), Atlas(settings.cities)
    engine = open_engine(settings)
    with open_store(settings, create=True) as database:
        origin = settle_origin(database, settings.heads, synthetic, engine.trunk_fingerprint)
        pipeline = Pipeline(atlas, LocalModels(engine, origin.heads), database, origin)
        with stopping_gently() as stop, progress_bar("Photos", feed.total) as advance:
            tally = pipeline.run(feed.offers, advance, stop)
        print_summary(database, tally, time.monotonic() - started)
    if stop.is_set():
        log.info("Stopped early. The same command goes on from here.")
        raise SystemExit(128 + signal.SIGINT)


def demo(settings: Settings, folder: Path) -> None:
    from stylestream.demo.feed import RISING_CITY, draw_feed

    # The demo shares only the model settings: it must not reach a server that is configured.
    own = Settings.model_construct(**settings.of_models(), data=folder)
    print("This feed is SYNTHETIC: drawn figures, with invented places and dates.")
    print(f"In its last month, red dresses are made to rise in {RISING_CITY}.\n", flush=True)
    with tempfile.TemporaryDirectory() as drawings:
        run(own, [draw_feed(Path(drawings))], synthetic=True)
    print(f"\n$ stylestream trends --top 2 --data {shlex.quote(str(folder))}")
    with open_store(own) as database:
        print_trends(database, "", Period.MONTH, day=None, top=2, form="table")
    print("\nNow try your own photos, in a folder or listed in a manifest:")
    print("  stylestream run ~/Pictures")


@contextmanager
def stopping_gently() -> Iterator[Event]:
    """The first Ctrl-C or SIGTERM sets the event. A second ends the process, which is safe too."""
    stop = Event()

    def ask_to_stop(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    before = {one: signal.signal(one, ask_to_stop) for one in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
