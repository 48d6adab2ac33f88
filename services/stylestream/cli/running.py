"""`run` and `demo`: the embedded pipeline, with progress before and a summary after."""

import shlex
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from stylestream.cli import showing
from stylestream.cli.feeding import feeding
from stylestream.cli.stopping import end_if_stopped
from stylestream.cli.tallies import print_tally
from stylestream.errors import Reason
from stylestream.ingest.feed import Feed
from stylestream.ingest.request import Mode, Request
from stylestream.ingest.spool import Spool
from stylestream.settings import Settings
from stylestream.windows import Period


def run(
    settings: Settings,
    request: Request,
    mode: Mode,
    listen: str | None = None,
    serve: bool = False,
    synthetic: bool = False,
) -> Feed:
    with ExitStack() as store:
        with feeding(settings, request, mode) as (feed, tally), ExitStack() as servers:
            # These take a second to load, so they wait until the progress shows.
            from stylestream.cli.alerting import review
            from stylestream.cli.summary import print_movers
            from stylestream.runtimes.embedded import Pipeline
            from stylestream.runtimes.models import open_models
            from stylestream.store.origin import origin_in, settle_origin
            from stylestream.store.rejects import clear_rejects
            from stylestream.store.schema import open_store

            database = store.enter_context(open_store(settings, create=True))
            # The models come first: a new store must not be tied to heads that cannot run.
            models = open_models(settings, origin_in(database, settings.heads).heads)
            origin = settle_origin(database, settings.heads, synthetic)
            if serve:
                store.enter_context(showing.shown(settings))
            spool = Spool(settings.data, settings.max_spooled)
            if listen:
                from stylestream.ingest.push import listening

                spool.sweep()
                servers.enter_context(listening(settings, listen, spool, request.city))
            Pipeline(feed, models, database, origin, tally).run(spool, gives_way=serve)
        if not mode.retry:  # a mended row goes by its photo's name, no longer by its line
            clear_rejects(database, feed.read_whole, [Reason.BAD_ROW], feed.started_at)
        print_tally(tally, "stored", "duplicates")
        print_movers(database)
        if not feed.stop.is_set():
            review(database, origin, settings)
            if serve:
                sys.stdout.flush()
                showing.wait_for_ctrl_c()
    return feed


def demo(settings: Settings, folder: Path) -> None:
    from stylestream.cli.alerting import list_alerts
    from stylestream.cli.listings import print_trends
    from stylestream.demo.feed import RISING_CITY, draw_feed
    from stylestream.store.schema import open_store

    # The demo shares only the model settings: it must not reach a server that is configured.
    own = Settings.model_construct(**settings.of_models(), data=folder)
    print("This feed is SYNTHETIC: drawn figures, with invented places and dates.")
    print(f"In its last month, red dresses are made to rise in {RISING_CITY}.\n", flush=True)
    with tempfile.TemporaryDirectory() as drawings:
        request = Request((str(draw_feed(Path(drawings))),))
        end_if_stopped(run(own, request, Mode(), synthetic=True).stop)
    print(f"\n$ stylestream trends --top 2 --data {shlex.quote(str(folder))}")
    with open_store(own) as database:
        print_trends(database, "", Period.MONTH, day=None, top=2, form="table")
    print(f"\n$ stylestream alerts --data {shlex.quote(str(folder))}")
    list_alerts(own, city=None, period=None, kind=None, form="table")
    print("\nNow try your own photos, in a folder or listed in a manifest:")
    print("  stylestream run ~/Pictures --serve")
    if sys.stdin.isatty() and sys.stdout.isatty():
        showing.serve(own.model_copy(update={"dashboard_port": 0}))
