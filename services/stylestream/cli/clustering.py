"""`produce`, `replay` and `repository`."""

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from stylestream.kafka.broker import Broker, Topic
from stylestream.settings import Settings

if TYPE_CHECKING:
    from stylestream.ingest.feed import Feed
    from stylestream.ingest.request import Mode, Request

log = logging.getLogger(__name__)


def produce(
    settings: Settings, request: "Request", mode: "Mode", listen: str | None = None
) -> "Feed":
    from stylestream.cli.feeding import feeding
    from stylestream.cli.tallies import print_tally
    from stylestream.runtimes.cluster import producer

    broker = Broker(settings)
    with feeding(settings, request, mode) as (feed, tally), ExitStack() as resources:
        if listen:
            from stylestream.ingest.push import listening
            from stylestream.runtimes.cluster.pushing import pushing_to

            sink = resources.enter_context(pushing_to(broker, tally))
            resources.enter_context(listening(settings, listen, sink, request.city))
        producer.produce(broker, feed, tally)
    print_tally(tally, "sent", "sent before")
    if tally.duplicates and not tally.stored:
        log.info("--again sends them again.")
    return feed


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
