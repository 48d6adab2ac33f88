"""`produce`, `replay` and `repository`."""

import logging
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

from stylestream.cli.stopping import end_if_stopped, stopping_gently
from stylestream.kafka.broker import Broker, Topic
from stylestream.settings import Settings

log = logging.getLogger(__name__)


def produce(settings: Settings, sources: Sequence[Path], again: bool) -> None:
    from stylestream.cli.tallies import print_tally
    from stylestream.ingest.admit import Admission
    from stylestream.ingest.sources import open_feed
    from stylestream.progress import progress_bar
    from stylestream.runtimes.cluster import producer

    started = time.monotonic()
    feed, admission = open_feed(sources, settings.date_order), Admission(settings)
    with (
        stopping_gently() as stop,
        progress_bar("Photos", feed.total) as advance,
        closing(admission.identify_all(feed.offers)) as identified,
    ):
        tally = producer.produce(Broker(settings), identified, advance, stop, again)
    print_tally(tally, time.monotonic() - started, "sent", "sent before")
    if tally.duplicates and not tally.stored:
        log.info("--again sends them again.")
    end_if_stopped(stop)


def replay(settings: Settings, topic: Topic) -> None:
    from stylestream.runtimes.cluster.replay import replay_rejects, rewind

    if topic == "rejects":
        counts = replay_rejects(Broker(settings))
        print(f"{counts[True]} messages sent back; {counts[False]} rejects had none to send")
    else:
        group: Literal["vision", "store"] = "vision" if topic == "photos" else "store"
        count = rewind(Broker(settings), group)
        print(f"The {group} workers will handle {count} messages again when they start.")


def repository(settings: Settings, folder: Path) -> None:
    from stylestream.store.origin import origin_in_use
    from stylestream.triton.repository import write_repository
    from stylestream.vision.engines import open_engine

    heads = origin_in_use(settings).heads
    heads.check_trunk(open_engine(settings).trunk_fingerprint)  # and fills the model cache
    write_repository(folder, heads)
    print(f"Wrote a Triton model repository with the heads {heads.fingerprint} to {folder}")
