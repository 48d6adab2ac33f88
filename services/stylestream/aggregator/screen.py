"""Keeps out of the store what was forgotten, and what is past the retention."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from stylestream.aggregator.erasing import first_day_kept
from stylestream.aggregator.rows import hash64, photographer_hash, placed
from stylestream.errors import Reason
from stylestream.events import Facts, Outcome, Reject, SeenPhoto
from stylestream.store.database import Database, statement
from stylestream.windows import EPOCH


class _Rules(NamedTuple):
    version: int = 0
    photos: frozenset[str] = frozenset()
    photographers: frozenset[str] = frozenset()
    folders: tuple[str, ...] = ()  # sources, each with a slash at its end


class Screen:
    def __init__(self, database: Database, salt: bytes) -> None:
        self._database, self._salt = database, salt
        self._rules, self._retention_days = _Rules(), 0

    def refresh(self) -> int:
        """Returns the version of the rules."""
        ((version, self._retention_days),) = self._database.rows(statement("screen"))
        if version != self._rules.version:
            keys = dict(
                self._database.rows("SELECT kind, groupArray(key) FROM forgotten GROUP BY 1")
            )
            ids = (frozenset(keys.get(kind, ())) for kind in ("photo", "photographer"))
            folders = tuple(f"{source}/" for source in keys.get("source", ()))
            self._rules = _Rules(version, next(ids), next(ids), folders)
        return int(version)

    def sift(self, outcomes: Sequence[Outcome]) -> tuple[Sequence[Outcome], set[str]]:
        """With a reject for each that may not enter. Also gives the ids of forgotten photos."""
        if not self._rules.version and not self._retention_days:
            return outcomes, set()
        sifted, forgotten = list[Outcome](), set()
        for outcome in outcomes:
            about = outcome.facts if isinstance(outcome, SeenPhoto) else outcome
            sifted.append((refusal := self.refusal(about)) or outcome)
            if refusal and refusal.reason == Reason.FORGOTTEN and isinstance(about, Facts):
                forgotten.add(about.photo_id)
        return sifted, forgotten

    @property
    def has_ever_forgotten(self) -> bool:
        return bool(self._rules.version)

    def alias(self, source: str) -> str:
        """What a forgotten photo's reject is listed as: its source may name the photographer."""
        return f"forgotten:{hash64(source.encode(), self._salt):016x}"

    def refusal(self, about: Facts | Reject) -> Reject | None:
        if self._is_forgotten(about):
            source = self.alias(about.source)
            return Reject(source, about.offered_at, Reason.FORGOTTEN, "by `stylestream forget`")
        if isinstance(about, Facts) and about.city and (days := self._retention_days):
            first_kept = (first_day_kept(datetime.now(UTC), days) - EPOCH).days
            if placed(about.city, about.taken_at)[1] < first_kept:
                detail = f"taken over {days} days ago"
                return Reject(about.source, about.offered_at, Reason.EXPIRED, detail, about.feed)
        return None

    def _is_forgotten(self, about: Facts | Reject) -> bool:
        rules = self._rules
        if any(f"{name}/".startswith(rules.folders) for name in (about.source, about.feed)):
            return True
        return about.photo_id in rules.photos or (
            isinstance(about, Facts)
            and str(photographer_hash(about.photographer, self._salt)) in rules.photographers
        )
