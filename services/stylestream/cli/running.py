"""`run` and `demo`: the embedded pipeline, with progress before and a summary after."""

import shlex
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from stylestream.cli.alerting import list_alerts, review
from stylestream.cli.listings import print_trends
from stylestream.cli.stopping import end_if_stopped, stopping_gently
from stylestream.cli.summary import print_movers
from stylestream.cli.tallies import print_tally
from stylestream.ingest.admit import Admission
from stylestream.ingest.sources import open_feed
from stylestream.progress import progress_bar
from stylestream.runtimes.embedded import Pipeline
from stylestream.runtimes.models import open_models
from stylestream.settings import Settings
from stylestream.store.origin import origin_in, settle_origin
from stylestream.store.schema import open_store
from stylestream.windows import Period


def run(settings: Settings, sources: Sequence[Path], synthetic: bool = False) -> None:
    started = time.monotonic()
    feed, admission = open_feed(sources, settings.date_order), Admission(settings)
    with open_store(settings, create=True) as database:
        # The models come first: a new store must not be tied to heads that cannot run.
        models = open_models(settings, origin_in(database, settings.heads).heads)
        origin = settle_origin(database, settings.heads, synthetic)
        pipeline = Pipeline(admission, models, database, origin)
        with stopping_gently() as stop, progress_bar("Photos", feed.total) as advance:
            tally = pipeline.run(feed.offers, advance, stop)
        print_tally(tally, time.monotonic() - started, "stored", "duplicates")
        print_movers(database)
        if not stop.asked:
            review(database, origin, settings)
    end_if_stopped(stop)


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
    print(f"\n$ stylestream alerts --data {shlex.quote(str(folder))}")
    list_alerts(own, city=None, period=None, kind=None, form="table")
    print("\nNow try your own photos, in a folder or listed in a manifest:")
    print("  stylestream run ~/Pictures")
