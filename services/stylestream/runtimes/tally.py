"""How the photos of one command ended."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence

from stylestream.errors import Reason
from stylestream.events import End, Reject

CURES = {
    Reason.NO_PLACE: "add --city NAME, or list these in a manifest with latitude and longitude",
    Reason.NO_DATE: "list these in a manifest with taken_at",
}
_ENOUGH_TO_TELL = 20

log = logging.getLogger(__name__)


class Tally:
    def __init__(self, advance: Callable[[int], None] = lambda count: None) -> None:
        self.advance = advance  # the progress, which may be ahead of the count
        self.offered = self.stored = 0
        self.rejects: Counter[Reason] = Counter()
        self._started, self._told = time.monotonic(), set[Reason]()
        self._turn = threading.Lock()

    @property
    def duplicates(self) -> int:
        return self.offered - self.stored - self.rejects.total()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def count(self, ends: Sequence[End], stored: int) -> None:
        with self._turn:
            self.offered, self.stored = self.offered + len(ends), self.stored + stored
            self.rejects.update(one.reason for one in ends if isinstance(one, Reject))
        for reason in CURES.keys() - self._told:
            if self.offered >= _ENOUGH_TO_TELL and self.rejects[reason] > self.offered / 2:
                self._told.add(reason)
                lacking = reason.value.replace("_", " ")
                log.warning("Most photos so far have %s: %s.", lacking, CURES[reason])

    def count_known(self, reason: Reason | None) -> None:
        """A photo that was not looked at, since it is known how it ends."""
        self.advance(1)
        with self._turn:
            self.offered += 1
            self.rejects.update([reason] if reason else [])
