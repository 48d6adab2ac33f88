"""Delivery, at least once. A notification is stored before it is sent, and keeps its id."""

import hashlib
import logging
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from more_itertools import chunked, map_reduce

from stylestream.alerter import channels
from stylestream.alerter.payloads import payload_of
from stylestream.alerter.silences import unsilenced
from stylestream.alerts import Alert
from stylestream.codebook.naming import style_word
from stylestream.errors import UserError
from stylestream.places.geonames import plain
from stylestream.settings import Receiver, Settings
from stylestream.store.alert_rows import read_alerts
from stylestream.store.database import Database

_ALERTS_IN_ONE = 100
_LONGEST_WAIT_SECONDS = 600
_TOLD = "FROM outbox_rows ARRAY JOIN alerts AS alert WHERE receiver = {receiver:String}"
_WAITING = (
    "SELECT * EXCEPT (sent, version) FROM outbox_rows FINAL "
    "WHERE receiver = {receiver:String} AND NOT sent ORDER BY queued_at, id"
)

log = logging.getLogger(__name__)


@dataclass
class Outbox:
    database: Database
    settings: Settings

    def deliver(self, now: datetime, impatient: bool) -> int:
        """Returns how many notifications still wait. `impatient` ignores their pauses."""
        waiting = 0
        for receiver in self.settings.all_receivers():
            self.database.insert("outbox_rows", self._news_for(receiver, now))
            waiting += self._flush(receiver, now, impatient)
        return waiting

    def _news_for(self, receiver: Receiver, now: datetime) -> Iterator[tuple[Any, ...]]:
        label = channels.label_of(receiver)
        told = {
            tuple(row) for row in self.database.rows(f"SELECT alert, state {_TOLD}", receiver=label)
        }
        where = f"state = 'firing' OR id IN (SELECT alert {_TOLD})"
        zones = dict(self.database.rows("SELECT city, timezone FROM cities"))

        def is_news(alert: Alert) -> bool:
            if (alert.id, alert.state) in told or alert.state == "inherited":
                return False
            if alert.state == "firing":
                today = now.astimezone(ZoneInfo(zones[alert.city])).date()
                return alert.window.is_recent(today) and wants(receiver, alert)
            return alert.state == "retracted" or receiver.send_resolved

        news = list(filter(is_news, read_alerts(self.database, where, receiver=label)))
        for related in map_reduce(unsilenced(self.database, news, now), _relation).values():
            for alerts in chunked(related, _ALERTS_IN_ONE):
                ids, state = sorted(alert.id for alert in alerts), alerts[0].state
                own_id = hashlib.sha256(repr((ids, state)).encode()).hexdigest()[:16]
                dashboard = self.settings.dashboard_url or ""
                payload = msgspec.json.encode(payload_of(own_id, alerts, now, dashboard))
                yield label, own_id, ids, state, payload, time.time_ns(), 0, 0, False, 0

    def _flush(self, receiver: Receiver, now: datetime, impatient: bool) -> int:
        """In order, so that an alert's end never comes before its start."""
        label = channels.label_of(receiver)
        waiting: Sequence[Sequence[Any]] = self.database.rows(_WAITING, receiver=label)
        for done, (*row, tries, next_try) in enumerate(waiting):
            if not impatient and now.timestamp() < next_try:
                return len(waiting) - done
            try:
                channels.send(self.settings, receiver, row[4].encode())
            except UserError as error:
                log.warning("The receiver %s failed: %s", label, error)
                next_try = int(now.timestamp()) + min(2 ** min(tries, 20), _LONGEST_WAIT_SECONDS)
                self.database.insert("outbox_rows", [(*row, tries + 1, next_try, False, tries + 1)])
                return len(waiting) - done
            self.database.insert("outbox_rows", [(*row, tries + 1, 0, True, 2**63)])
        return 0


def wants(receiver: Receiver, alert: Alert) -> bool:
    in_city = not receiver.cities or plain(alert.city) in map(plain, receiver.cities)
    words = [rf"\b{re.escape(style_word(one.casefold()))}\b" for one in receiver.styles]
    shares = sorted((alert.share, alert.expected_share))
    return (
        alert.kind in receiver.kinds
        and in_city
        and bool(re.search("|".join(words), alert.name, re.IGNORECASE))
        and (alert.probability or 1) >= receiver.confidence
        and shares[1] >= receiver.least_rise * shares[0]
    )


def _relation(alert: Alert) -> tuple[object, ...]:
    kin = ("codeword", alert.codeword) if alert.family is None else alert.family
    return alert.city, alert.window, alert.codebook, kin, alert.state, alert.kind == "fading"
