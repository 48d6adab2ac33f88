"""The store role: from the sightings and rejects topics to ClickHouse, and its rollups."""

from collections.abc import Collection, Sequence
from functools import partial
from threading import Event

from stylestream.aggregator.rollup import Pace
from stylestream.aggregator.writer import Outcome, Writer
from stylestream.errors import Reason, UnusableError, UserError
from stylestream.events import Reject, SeenPhoto
from stylestream.kafka import messages as wire
from stylestream.kafka.broker import Group, Topic
from stylestream.kafka.messages import Incoming, Outgoing
from stylestream.kafka.sender import Sender
from stylestream.retries import patiently
from stylestream.runtimes.cluster import metrics
from stylestream.runtimes.cluster.bad_messages import Triage
from stylestream.runtimes.cluster.roles import Batching
from stylestream.store.database import Database
from stylestream.store.origin import Origin
from stylestream.vision.heads import STYLES

_PAUSE_PER_SECOND_OF_ROLLUP = 4


class Store:
    group: Group = "store"
    batching = Batching(messages=512, within_seconds=0.5, at_once=1)

    def __init__(
        self,
        database: Database,
        origin: Origin,
        sender: Sender,
        triage: Triage,
        stop: Event,
        reject_other_heads: bool,
    ) -> None:
        self._writer = Writer(database, origin)
        self._pace = Pace(database, _PAUSE_PER_SECOND_OF_ROLLUP)
        self._heads = origin.heads
        self._sender, self._triage, self._stop = sender, triage, stop
        self._reject_other_heads = reject_other_heads
        self._rolled_up = False

    def handle(self, messages: Sequence[Incoming]) -> None:
        self._triage.count(len(messages))
        outcomes: list[Outcome] = []
        dead_letters: list[Outgoing] = []
        for message in messages:
            read = self._triage.one(self._read, message)
            if not isinstance(read, UnusableError):
                outcomes += read
            elif message.topic == "rejects":  # sending it there again would never end
                outcomes.append(Reject.of(message.source, message.offered_at, read))
            else:
                reject = Reject.of(message.source, message.offered_at, read)
                dead_letters.append(wire.reject_message(reject, message))
        self._rolled_up = False
        with metrics.stage("store"):
            patiently(partial(self._writer.write, outcomes), self._stop)
        patiently(partial(self._sender.send_all, dead_letters), self._stop)
        metrics.count_photos([one for one in outcomes if isinstance(one, SeenPhoto)])
        for reject in (one for one in outcomes if isinstance(one, Reject)):
            metrics.REJECTS.labels(reject.reason).inc()

    def between_batches(self, assigned: Collection[Topic]) -> None:
        """Whoever has the sightings rolls up, and begins with what the one before left undone."""
        if "sightings" not in assigned:
            self._rolled_up = False
        elif not self._rolled_up and self._pace.is_time():
            with metrics.stage("roll_up"):
                self._rolled_up = patiently(self._pace.roll_up, self._stop)

    def _read(self, message: Incoming) -> Sequence[Outcome]:
        if message.topic == "rejects":
            return [wire.read_reject(message)]
        return [self._checked(photo) for photo in wire.read_sightings(message)]

    def _checked(self, photo: SeenPhoto) -> SeenPhoto | Reject:
        if photo.heads == self._heads.fingerprint:
            styles = len(STYLES) + len(self._heads.own_labels)
            if any(len(sighting.styles) != styles for sighting in photo.sightings):
                raise UnusableError(Reason.BAD_MESSAGE, f"a sighting must have {styles} styles")
            return photo
        if not self._reject_other_heads:
            raise UserError(
                "Triton serves other heads than the store was filled with. Serve the store's, "
                "from `stylestream repository`; start this worker once with --reject-other-heads; "
                "then `stylestream replay photos`"
            )
        detail = "described by other heads than the store's"
        return Reject(photo.facts.source, photo.facts.offered_at, Reason.OTHER_HEADS, detail)
