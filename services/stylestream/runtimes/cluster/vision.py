"""The vision role: from the photos topic, through Triton, to the sightings topic."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Event

from stylestream.errors import UnusableError
from stylestream.events import Photo, Reject, SeenPhoto
from stylestream.ingest.admit import Admission, Identified
from stylestream.ingest.links import offer_of_link
from stylestream.kafka import messages as wire
from stylestream.kafka.broker import Group, Topic
from stylestream.kafka.messages import Incoming, Outgoing, PhotoLink
from stylestream.kafka.sender import Sender
from stylestream.processor.see import see
from stylestream.retries import patiently
from stylestream.runtimes.cluster import metrics
from stylestream.runtimes.cluster.bad_messages import Triage
from stylestream.runtimes.cluster.roles import Batching
from stylestream.threads import in_order
from stylestream.vision.models import Models

_DOWNLOADS_PER_BATCH = 4


@dataclass
class Vision:
    models: Models
    admission: Admission
    sender: Sender
    triage: Triage
    stop: Event
    group: Group = "vision"

    @property
    def batching(self) -> Batching:
        return Batching(self.models.batch_size, 0.1, self.models.concurrency)

    def handle(self, messages: Sequence[Incoming]) -> None:
        self.triage.count(len(messages))
        with metrics.stage("admit"):
            admitted = self._admit_all(messages)
        photos = [one for one in admitted if isinstance(one, Photo)]
        with metrics.stage("see"):
            results = iter(self.triage.batch(self._see, photos))
        seen: list[SeenPhoto] = []
        others: list[Outgoing] = []
        for message, one in zip(messages, admitted, strict=True):
            outcome = _outcome(one, next(results)) if isinstance(one, Photo) else one
            if isinstance(outcome, SeenPhoto):
                seen.append(outcome)
            else:
                others.append(wire.reject_message(outcome, message))
                metrics.REJECTS.labels(outcome.reason).inc()
            if message.mends and not (isinstance(one, Reject) and one.source == message.mends):
                others.append(wire.mended_message(message))
        self.triage.check()
        with metrics.stage("send"):
            outgoing = [*wire.sightings_messages(seen), *others]
            patiently(partial(self.sender.send_all, outgoing), self.stop)
        metrics.count_photos(seen)

    def between_batches(self, assigned: Collection[Topic]) -> None:
        pass

    def _admit_all(self, messages: Sequence[Incoming]) -> list[Photo | Reject]:
        read = [(one, self.triage.one(wire.read_photo, one)) for one in messages]
        links = any(isinstance(event, PhotoLink) for _, event in read)
        work = self._admit
        return list(in_order(work, read, _DOWNLOADS_PER_BATCH) if links else map(work, read))

    def _admit(self, read: tuple[Incoming, Photo | PhotoLink | UnusableError]) -> Photo | Reject:
        message, event = read

        def fetch(link: PhotoLink) -> Photo | Reject:
            found: Identified | Reject = self.admission.identify(
                offer_of_link(link, message.offered_at)
            )
            return self.admission.admit(found)

        outcome = self.triage.one(fetch, event) if isinstance(event, PhotoLink) else event
        if isinstance(outcome, UnusableError):
            return Reject.of(message.source, message.offered_at, outcome)
        return outcome

    def _see(self, photos: Sequence[Photo]) -> list[SeenPhoto]:
        return see(self.models, photos)


def _outcome(photo: Photo, result: SeenPhoto | UnusableError) -> SeenPhoto | Reject:
    if isinstance(result, UnusableError):
        return Reject.of(photo.facts.source, photo.facts.offered_at, result, photo.facts.feed)
    return result
