"""`produce`, `worker`, `replay` and `repository`: the cluster's commands."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Literal

from stylestream.cli.stopping import end_if_stopped, stopping_gently
from stylestream.errors import OutageError, UserError
from stylestream.kafka.broker import Broker, Topic
from stylestream.kafka.sender import Sender
from stylestream.retries import patiently
from stylestream.settings import Settings

if TYPE_CHECKING:
    from stylestream.runtimes.cluster.roles import Role

_STORE_DEADLINE_SECONDS = 120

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


def worker(settings: Settings, role: Literal["vision", "store"], reject_other_heads: bool) -> None:
    from stylestream.runtimes.cluster.health import monitoring
    from stylestream.runtimes.cluster.logs import log_as_json
    from stylestream.runtimes.cluster.worker import work

    log_as_json(role)
    broker = Broker(settings)
    with stopping_gently() as stop, ExitStack() as resources:
        try:
            health = resources.enter_context(monitoring(broker, role))
            patiently(broker.create_topics, stop)
            sender = resources.enter_context(Sender(broker))
            if role == "vision":
                playing = _vision(settings, sender, stop)
            else:
                playing = _store(settings, sender, stop, resources, reject_other_heads)
            work(broker, playing, health, stop)
        except Exception as error:
            if not (isinstance(error, OutageError) and stop.asked):
                log.error("%s", error, exc_info=not isinstance(error, UserError))
                raise SystemExit(1) from None
    log.info("Stopped")


def _vision(settings: Settings, sender: Sender, stop: Event) -> "Role":
    from stylestream.ingest.admit import Admission
    from stylestream.runtimes.cluster.bad_messages import Triage
    from stylestream.runtimes.cluster.vision import Vision
    from stylestream.triton.client import TritonModels

    models, admission = TritonModels(settings, stop, patience=None), Admission(settings)
    log.info("Triton serves the heads %s", models.heads_fingerprint)
    return Vision(models, admission, sender, Triage(settings.error_ceiling), stop)


def _store(
    settings: Settings, sender: Sender, stop: Event, resources: ExitStack, reject_other_heads: bool
) -> "Role":
    from stylestream.runtimes.cluster.bad_messages import Triage
    from stylestream.runtimes.cluster.store import Store
    from stylestream.store.origin import settle_origin
    from stylestream.store.schema import open_store

    opening = partial(open_store, settings, create=True, deadline=_STORE_DEADLINE_SECONDS)
    database = patiently(lambda: resources.enter_context(opening()), stop)
    origin = patiently(partial(settle_origin, database, settings.heads), stop)
    return Store(database, origin, sender, Triage(settings.error_ceiling), stop, reject_other_heads)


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
