"""The cluster's latency, and each worker alone, on real Kafka and real Triton.

python -m benchmarks.cluster MANIFEST [--backlog PHOTOS]
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from more_itertools import chunked
from msgspec.structs import replace

from benchmarks import THUMBNAIL_BYTES
from infra.stack.kafka import kafka
from infra.stack.processes import HOST, Service, free_port
from infra.stack.triton import triton
from infra.stack.workers import worker
from stylestream.events import Photo, Reject, SeenPhoto, Sighting
from stylestream.ingest.admit import Admission
from stylestream.ingest.sources.base import Marks
from stylestream.ingest.sources.manifests import Manifest
from stylestream.kafka.broker import Broker, Group
from stylestream.kafka.lag import lag_of
from stylestream.kafka.messages import photo_message, sightings_messages
from stylestream.kafka.sender import Sender
from stylestream.settings import Settings
from stylestream.store.schema import open_store
from stylestream.vision.heads import Heads
from stylestream.vision.weights import SHIPPED

_PACED_PHOTOS, _PACE = 200, 5.0  # a second
_STORED_PHOTOS = 600_000


@contextmanager
def servers(folder: Path) -> Iterator[Service]:
    """Kafka and Triton, named in the environment meanwhile. Gives Triton."""
    ports = free_port(), free_port()
    named = {"STYLESTREAM_KAFKA": ports[0], "STYLESTREAM_TRITON_URL": ports[1]}
    with kafka(folder, ports[0]) as broker, triton(folder, ports[1]) as models:
        broker.wait_until_ready(), models.wait_until_ready()
        with patch.dict(os.environ, {name: f"{HOST}:{port}" for name, port in named.items()}):
            yield models


@contextmanager
def cluster(folder: Path, name: str) -> Iterator[tuple[Broker, Callable[[str], Service]]]:
    """Topics and a store of its own, and the means to start its workers."""
    os.environ.update(STYLESTREAM_KAFKA_PREFIX=name, STYLESTREAM_DATA=str(folder / name))
    broker = Broker(Settings())
    broker.create_topics()
    with ExitStack() as running:

        def start(role: str) -> Service:
            service = worker(role, folder / f"{name}-{role}.log", 0, {})
            return running.enter_context(service).wait_until_ready()

        yield broker, start


def drain(broker: Broker, group: Group, service: Service) -> tuple[float, list[int]]:
    """Seconds until the group has no lag, and the worker's peak MB in each quarter of them."""
    started, process, memory = time.perf_counter(), psutil.Process(service.process.pid), []
    while lag_of(broker, group):
        service.check_alive()
        memory.append(process.memory_info().rss >> 20)
        time.sleep(0.25)
    peaks = [int(part.max(initial=0)) for part in np.array_split(np.array(memory), 4)]
    return time.perf_counter() - started, peaks


def latency(folder: Path, photos: Sequence[Photo], rate: float) -> None:
    """Each photo gets a city of its own, so that `histograms` shows when it has arrived."""
    sent_at: dict[str, float] = {}
    waits: dict[str, float] = {}
    with cluster(folder, "latency") as (broker, start), Sender(broker) as sender:
        start("store"), start("vision")

        def feed() -> None:
            for number, photo in enumerate(photos):
                assert photo.facts.city
                facts = replace(photo.facts, city=replace(photo.facts.city, name=str(number)))
                sent_at[str(number)] = time.perf_counter()
                sender.send(photo_message(replace(photo, facts=facts)))
                time.sleep(1 / rate)
            time.sleep(15)

        (feeder := threading.Thread(target=feed)).start()
        with open_store(broker.settings) as database:
            while feeder.is_alive():
                for (city,) in database.rows("SELECT city FROM histograms WHERE period = 'year'"):
                    waits.setdefault(city, time.perf_counter() - sent_at[city])
                time.sleep(0.25)
            ((peopled,),) = database.rows("SELECT count() FROM photos WHERE people > 0")
    assert len(waits) == peopled, "some photos had not arrived in the end"
    median, p95 = np.percentile(list(waits.values()), [50, 95])
    print(f"to `histograms` at {rate:.1f} photos/s: median {median:.1f} s, p95 {p95:.1f} s")


def renumbered(photos: Sequence[Photo], count: int) -> Iterator[Photo]:
    """Distinct photos, taken over the last 30 days."""
    now = datetime.now(UTC)
    for number in range(count):
        photo, taken_at = photos[number % len(photos)], now - timedelta(30) * (1 - number / count)
        facts = replace(photo.facts, photo_id=os.urandom(16).hex(), taken_at=taken_at)
        yield replace(photo, facts=facts, perceptual_hash=os.urandom(32))


def vision_alone(folder: Path, photos: Sequence[Photo], backlog: int) -> None:
    with cluster(folder, "vision") as (broker, start), Sender(broker) as sender:
        sender.send_all(map(photo_message, renumbered(photos, backlog)))
        seconds, peaks = drain(broker, "vision", start("vision"))
    print(f"vision worker, models taken out: {backlog / seconds:.0f} photos/s; MB: {peaks}")


def store_alone(folder: Path, photos: Sequence[Photo]) -> None:
    """In messages as a vision worker cuts them, with one sighting a photo."""
    heads = Heads.from_folder(SHIPPED).fingerprint

    def seen(photo: Photo) -> SeenPhoto:
        sighting = Sighting(
            0, (0, 0, 9, 9), os.urandom(256), [0.2] * 5, os.urandom(THUMBNAIL_BYTES)
        )
        return SeenPhoto(
            photo.facts, photo.original_wh, photo.perceptual_hash, 1, [sighting], heads
        )

    with cluster(folder, "store") as (broker, start), Sender(broker) as sender:
        batches = chunked(map(seen, renumbered(photos, _STORED_PHOTOS)), Settings().triton_batch)
        sender.send_all(message for batch in batches for message in sightings_messages(batch))
        seconds, peaks = drain(broker, "store", start("store"))
    print(f"store worker: {_STORED_PHOTOS / seconds:.0f} sightings/s; MB: {peaks}")


def without_models(folder: Path, service: Service) -> Service:
    for model in ("detector", "outfits"):
        code = f"from benchmarks.instant_models import Instant{model.title()} as TritonPythonModel"
        root = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})"
        (folder / "models" / model / "1" / "model.py").write_text(f"{root}\n{code}\n")
    return service.start().wait_until_ready()


def main() -> None:
    parts = ("latency", "vision", "store")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--backlog", type=int, default=50_000)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    admission = Admission(Settings())
    offers = admission.identify_all(Manifest(arguments.manifest, None).offers(Marks()))
    admitted = (admission.admit(one) for one in offers if not isinstance(one, Reject))
    photos = [one for one in admitted if isinstance(one, Photo)]
    with tempfile.TemporaryDirectory() as name, servers(folder := Path(name)) as models:
        if "latency" in arguments.only:
            latency(folder, photos[:_PACED_PHOTOS], _PACE)
        if "vision" in arguments.only:
            models.stop()
            without_models(folder, models)
            vision_alone(folder, photos, arguments.backlog)
        if "store" in arguments.only:
            store_alone(folder, photos)


if __name__ == "__main__":
    main()
