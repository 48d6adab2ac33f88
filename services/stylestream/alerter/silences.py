"""A silenced subject still gets its alerts listed, but none of them is sent."""

import time
from collections.abc import Sequence
from datetime import datetime

from stylestream.alerts import Alert
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database
from stylestream.vision.heads import descriptors_from


def silence(database: Database, alert: Alert, now: datetime, until: datetime) -> None:
    """The alert's subject in its city. A later silence replaces an earlier one."""
    key = alert.city, alert.codebook, alert.level, alert.subject
    database.insert("silence_rows", [(*key, int(until.timestamp()), int(now.timestamp() * 1e6))])


def acknowledge(database: Database, alert: Alert, holds: bool) -> None:
    """Somebody has seen it. That only moves it down the dashboard."""
    database.insert("acknowledged_rows", [(alert.id, holds, time.time_ns())])


def unsilenced(database: Database, alerts: Sequence[Alert], now: datetime) -> list[Alert]:
    query = (
        "SELECT city, codebook, level, subject FROM silence_rows FINAL WHERE until > {now:Int64}"
    )
    silences = database.rows(query, now=int(now.timestamp())) if alerts else []
    codebooks = Codebooks(database)
    imported = codebooks.imported().values() if silences else ()

    def covers(alert: Alert, city: str, book: int, level: str, subject: int) -> bool:
        """A family's silence covers its codewords. Under another version of the codebook, a
        codeword stands for the one that its centroid would have had.
        """
        if city != alert.city or "style" in (level, alert.level):
            return (city, level, subject) == (alert.city, alert.level, alert.subject)
        codeword, family = alert.codeword, alert.family
        if book != alert.codebook:
            if book in imported or alert.codebook in imported:
                return False
            own = {one.id: one for one in codebooks.version(alert.codebook).codewords}[codeword]
            (then,) = codebooks.version(book).nearest(descriptors_from([own.centroid]))
            codeword, family = then.id, then.family
        return subject == (codeword if level == "codeword" else family)

    return [one for one in alerts if not any(covers(one, *silence) for silence in silences)]
