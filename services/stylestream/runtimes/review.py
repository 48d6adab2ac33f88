"""What follows the rollups in both runtimes: the codebook's upkeep, judging, and delivery."""

from dataclasses import dataclass
from datetime import datetime

from stylestream.aggregator.rollup import catch_up
from stylestream.alerter.judge import Judge
from stylestream.alerter.outbox import Outbox
from stylestream.alerts import Alert
from stylestream.curator.novel import add_novel_codewords
from stylestream.curator.versions import described_sightings, replace_starter_if_due
from stylestream.settings import Settings
from stylestream.store.database import Database
from stylestream.store.origin import Origin

_LOOK_AGAIN_AFTER = 0.05  # of the sightings, and at most:
_MOST_UNSEEN = 5000


@dataclass
class Review:
    database: Database
    origin: Origin
    settings: Settings
    _looked_at: int = 0

    def judge(self, now: datetime) -> list[Alert]:
        """Returns the new alerts. What the present codebook shows is raised before a promotion."""
        database, heads = self.database, self.origin.heads
        learns = self.settings.codebook_learns and not self.origin.synthetic
        if learns and self._has_grown() and add_novel_codewords(database, heads):
            catch_up(database)
        raised = Judge(database, heads).run(now)
        if learns and replace_starter_if_due(database, heads):
            self.deliver(now, impatient=False)
            catch_up(database)
            raised += Judge(database, heads).run(now)
        return raised

    def deliver(self, now: datetime, impatient: bool) -> int:
        return Outbox(self.database, self.settings).deliver(now, impatient)

    def _has_grown(self) -> bool:
        count = described_sightings(self.database)
        if grown := abs(count - self._looked_at) > min(count * _LOOK_AGAIN_AFTER, _MOST_UNSEEN):
            self._looked_at = count
        return grown
