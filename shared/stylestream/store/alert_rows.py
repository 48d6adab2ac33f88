"""Alerts into the store, and out of it."""

import time
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import astuple

from stylestream.alerts import Alert
from stylestream.errors import UnknownError
from stylestream.store.database import Database
from stylestream.windows import EPOCH


def read_alerts(database: Database, where: str, **parameters: Any) -> list[Alert]:
    query = f"SELECT * FROM alert_rows FINAL WHERE {where} ORDER BY window_start, city, id"
    return [
        msgspec.json.decode(row, type=Alert) for row in database.json_lines(query, **parameters)
    ]


def alert_by_id(database: Database, written: str) -> Alert:
    for alert in read_alerts(database, "id = {id:String}", id=written.strip().lower()):
        return alert
    raise UnknownError(f"there is no alert {written!r}: `stylestream alerts` lists their ids")


def write_alerts(database: Database, alerts: Iterable[Alert]) -> None:
    def row(alert: Alert) -> tuple[Any, ...]:
        alert_id, city, period, start, *rest = astuple(alert)
        return alert_id, city, period, (start - EPOCH).days, *rest, time.time_ns()

    database.insert("alert_rows", map(row, alerts))
