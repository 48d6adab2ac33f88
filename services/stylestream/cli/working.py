"""`worker`: wires a role to its servers, and runs it."""

import gc
import logging
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from threadpoolctl import threadpool_limits

from stylestream.cli.stopping import Stop, stopping_gently
from stylestream.errors import OutageError, UserError
from stylestream.kafka.broker import LOCAL_KAFKA, Broker
from stylestream.kafka.sender import Sender
from stylestream.retries import patiently
from stylestream.runtimes.cluster.bad_messages import Triage
from stylestream.runtimes.cluster.health import Health, monitoring
from stylestream.runtimes.cluster.logs import log_as_json
from stylestream.runtimes.cluster.worker import work
from stylestream.settings import Settings

if TYPE_CHECKING:
    from stylestream.store.database import Database

_STORE_DEADLINE_SECONDS = 300

log = logging.getLogger(__name__)


def worker(
    settings: Settings, role: Literal["vision", "store", "alerts"], reject_other_heads: bool
) -> None:
    log_as_json(role)
    settings.kafka = settings.kafka or LOCAL_KAFKA
    broker = Broker(settings)
    with stopping_gently() as stop, ExitStack() as resources:
        try:
            health = resources.enter_context(monitoring(broker, None if role == "alerts" else role))
            wiring = _Wiring(settings, broker, health, stop, resources)
            match role:
                case "vision":
                    wiring.vision()
                case "store":
                    wiring.store(reject_other_heads)
                case "alerts":
                    wiring.alerts()
        except Exception as error:
            if not (isinstance(error, OutageError) and stop.asked):
                log.error("%s", error, exc_info=not isinstance(error, UserError))
                raise SystemExit(1) from None
    log.info("Stopped")


@dataclass
class _Wiring:
    """Each role imports only its own clients."""

    settings: Settings
    broker: Broker
    health: Health
    stop: Stop
    resources: ExitStack

    def vision(self) -> None:
        from stylestream.ingest.admit import Admission
        from stylestream.runtimes.cluster.vision import Vision
        from stylestream.triton.client import TritonModels

        models = TritonModels(self.settings, self.stop, patience=None)
        role = Vision(models, Admission(self.settings), self._sender(), self._triage(), self.stop)
        log.info("Triton serves the heads %s", models.heads_fingerprint)
        work(self.broker, role, self.health, self.stop)

    def store(self, reject_other_heads: bool) -> None:
        from stylestream.runtimes.cluster.store import Store
        from stylestream.store.origin import settle_origin

        threadpool_limits(1, "blas")  # its threads would spin on the cores that ClickHouse needs
        gc.set_threshold(1_000_000)  # more than the batches under way hold
        sender, database = self._sender(), self._database()
        origin = patiently(partial(settle_origin, database, self.settings.heads), self.stop)
        role = Store(database, origin, sender, self._triage(), self.stop, reject_other_heads)
        work(self.broker, role, self.health, self.stop)

    def alerts(self) -> None:
        from stylestream.runtimes.cluster.alerts import watch
        from stylestream.runtimes.review import Review
        from stylestream.store.origin import stored_origin

        database = self._database()
        # Which heads a new store gets is the store worker's to say.
        while not (origin := patiently(partial(stored_origin, database), self.stop)):
            if self.stop.wait(1):
                return
        watch(Review(database, origin, self.settings), self.health, self.stop)

    def _sender(self) -> Sender:
        patiently(self.broker.create_topics, self.stop)
        return self.resources.enter_context(Sender(self.broker))

    def _triage(self) -> Triage:
        return Triage(self.settings.error_ceiling)

    def _database(self) -> "Database":
        from stylestream.store.schema import open_store

        opening = partial(open_store, self.settings, create=True, deadline=_STORE_DEADLINE_SECONDS)
        return patiently(lambda: self.resources.enter_context(opening()), self.stop)
