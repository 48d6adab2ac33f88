"""Judges the cities whose windows have changed, and brings their alerts in line with that.

An alert's id follows from what it is about, so judging twice raises nothing twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from more_itertools import chunked
from msgspec.structs import replace

from stylestream.alerter.findings import Findings
from stylestream.alerter.voices import count_voices, read_voices
from stylestream.alerter.wording import message_of
from stylestream.alerts import Alert
from stylestream.store.alert_rows import read_alerts, write_alerts
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement
from stylestream.store.remembered import remembered
from stylestream.vision.heads import Heads
from stylestream.windows import Period

_OF_CITY = "codebook = {book:UInt32} AND city = {city:String} AND period = {period:String}"


@dataclass
class Judge:
    database: Database
    heads: Heads

    def run(self, now: datetime) -> list[Alert]:
        """Returns the rising and novel alerts that are new."""
        settings, codebooks = remembered(self.database), Codebooks(self.database)
        period = list(Period)[int(settings["alert_period"])]
        question = settings["alert_confidence"], settings["alert_least_rise"]
        count_voices(self.database, period, own_labels=bool(self.heads.own_labels.size))
        asked = {"period": period.value, "now": int(now.timestamp())}
        asked |= {"question": repr((period, question)), "window_seconds": period.most_days * 86400}
        imported, raised = codebooks.imported().values(), []
        for book, city, zone, stamp in self.database.rows(statement("due_cities"), **asked):
            windows = read_voices(self.database, book, city, period)
            today = now.astimezone(ZoneInfo(zone)).date()
            findings = Findings(
                city, codebooks.version(book), self.heads.style_names, windows, today
            )
            stored = read_alerts(self.database, _OF_CITY, book=book, city=city, period=period.value)
            found = findings.all(*question, [one for one in stored if one.state == "firing"])
            inherits = book not in imported and self._last_judged_under(city) not in (None, book)
            raised += self._reconcile(found, stored, inherits, now)
            row = (
                book,
                city,
                stamp,
                findings.shortfall(),
                book in imported,
                int(now.timestamp() * 1e6),
            )
            self.database.insert("judged_rows", [row])
        self._resolve_outdated(period)
        return [one for one in raised if one.kind in ("rising", "novel")]

    def _last_judged_under(self, city: str) -> int | None:
        """A city that had too little data has no verdict for a new codebook to repeat."""
        query = (
            "SELECT codebook FROM judged_rows FINAL WHERE city = {city:String} AND NOT imported "
            "AND NOT startsWith(shortfall, 'it takes') ORDER BY judged_at DESC LIMIT 1"
        )
        return next((book for (book,) in self.database.rows(query, city=city)), None)

    def _reconcile(
        self, found: Sequence[Alert], stored: Sequence[Alert], inherits: bool, now: datetime
    ) -> list[Alert]:
        before, new, changed = {one.id: one for one in stored}, [], []
        for alert in found:
            if not (old := before.pop(alert.id, None)):
                alert.raised_at = int(now.timestamp())
                alert.state = "inherited" if inherits else alert.state
                new.append(alert)
            elif old.state != "inherited" and (old.state, old.share) != (alert.state, alert.share):
                alert.raised_at = old.raised_at
                changed.append(alert)
        undone = [one for one in before.values() if one.state in ("firing", "resolved")]
        self._illustrate(new + changed)
        retracted = [replace(one, state="retracted") for one in undone]
        write_alerts(self.database, new + changed + retracted)
        return [] if inherits else new

    def _illustrate(self, alerts: Sequence[Alert]) -> None:
        for some in chunked(alerts, ITEMS_PER_QUERY // 4):
            wanted = list({(one.window_start, one.window.end, one.codeword) for one in some})
            starts, ends, codewords = map(list, zip(*wanted, strict=True))
            rows = self.database.rows(
                statement("examples"),
                book=some[0].codebook,
                city=some[0].city,
                first=min(starts),
                end=max(ends),
                codewords=codewords,
                wanted=wanted,
            )
            shown = {(start, codeword): outfits for start, codeword, outfits in rows}
            for one in some:
                one.examples = shown.get((one.window_start, one.codeword), [])
                one.message = one.message or message_of(one)

    def _resolve_outdated(self, period: Period) -> None:
        """Nothing watches over the alerts of a former codebook or period any more."""
        where = (
            "state = 'firing' AND (period != {period:String} "
            "OR codebook NOT IN (SELECT codebook FROM shown_codebooks))"
        )
        outdated = read_alerts(self.database, where, period=period.value)
        write_alerts(self.database, (replace(one, state="resolved") for one in outdated))
