"""What follows the rollups: retention, the codebook's upkeep, judging, and delivery."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime

from stylestream.aggregator.erasing import erase_before, first_day_kept
from stylestream.aggregator.rollup import catch_up
from stylestream.alerter.judge import Judge
from stylestream.alerter.outbox import Outbox
from stylestream.alerts import Alert
from stylestream.curator.novel import add_novel_codewords
from stylestream.curator.versions import described_sightings, replace_starter_if_due
from stylestream.settings import Settings
from stylestream.store.database import Database
from stylestream.store.origin import Origin
from stylestream.store.remembered import remember, remembered

_LOOK_AGAIN_AFTER = 0.02  # of the sightings, and at most:
_MOST_UNSEEN = 2000
_JUDGING_IS_ONE_IN = 5


@dataclass
class Review:
    database: Database
    origin: Origin
    settings: Settings
    _judge_at: float = 0
    _expired_before: date | None = None

    def judge(self, now: datetime) -> list[Alert]:
        """Returns the new alerts. What the present codebook shows is raised before a promotion."""
        database, heads = self.database, self.origin.heads
        self._expire(now)
        learns = self.settings.codebook_learns and not self.origin.synthetic
        if learns:
            self._search_for_novel_styles()
        raised = Judge(database, heads).run(now)
        if learns and replace_starter_if_due(database, heads):
            self.deliver(now, impatient=False)
            catch_up(database)
            raised += Judge(database, heads).run(now)
        return raised

    def deliver(self, now: datetime, impatient: bool) -> int:
        return Outbox(self.database, self.settings).deliver(now, impatient)

    def keep_up(self) -> tuple[list[Alert], int]:
        """For a loop: judging takes a fifth of the time at most. Also counts what waits."""
        raised = []
        if (started := time.monotonic()) >= self._judge_at:
            raised = self.judge(datetime.now(UTC))
            self._judge_at = started + (time.monotonic() - started) * _JUDGING_IS_ONE_IN
        return raised, self.deliver(datetime.now(UTC), impatient=False)

    def _expire(self, now: datetime) -> None:
        if days := int(remembered(self.database)["retention_days"]):
            first_kept = first_day_kept(now, days)
            if first_kept != self._expired_before and erase_before(self.database, first_kept):
                catch_up(self.database)
            self._expired_before = first_kept

    def _search_for_novel_styles(self) -> None:
        """Only once the store has grown, so that running the same photos again changes nothing."""
        count = described_sightings(self.database)
        unseen = abs(count - remembered(self.database)["searched_at"])
        if unseen > min(count * _LOOK_AGAIN_AFTER, _MOST_UNSEEN):
            added = add_novel_codewords(self.database, self.origin.heads)
            remember(self.database, "searched_at", count)
            if added:
                catch_up(self.database)
