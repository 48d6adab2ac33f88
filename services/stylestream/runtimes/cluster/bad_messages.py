"""Keeps one bad message from stopping a worker, and one bad release from draining a topic."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

from stylestream.errors import Reason, UnusableError, UserError

Item = TypeVar("Item")
Result = TypeVar("Result")

RECENT = 200  # messages

log = logging.getLogger(__name__)


class Triage:
    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._taken = 0
        self._unexpected_at: deque[int] = deque(maxlen=ceiling + 1)
        self._turn = threading.Lock()

    def count(self, messages: int) -> None:
        with self._turn:
            self._taken += messages

    def one(self, work: Callable[[Item], Result], item: Item) -> Result | UnusableError:
        try:
            return work(item)
        except UnusableError as error:
            return error
        except UserError:  # an outage, or a wrong setting: never the message's fault
            raise
        except Exception as error:
            log.exception("Unexpected error on a message")
            self._note_unexpected()
            return UnusableError(Reason.INTERNAL_ERROR, repr(error))

    def batch(
        self, work: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
    ) -> Sequence[Result | UnusableError]:
        """All at once and, if that fails, each alone."""
        try:
            return work(items)
        except UserError:
            raise
        except Exception:
            return [self.one(lambda alone: work([alone])[0], item) for item in items]

    def check(self) -> None:
        """Once over the ceiling, no batch may finish."""
        with self._turn:
            times = self._unexpected_at
            if len(times) > self._ceiling and times[-1] - times[0] <= RECENT:
                raise UserError(
                    f"halted after more than {self._ceiling} unexpected errors in {RECENT} "
                    "messages; the log has them, and the setting error_ceiling allows more"
                )

    def _note_unexpected(self) -> None:
        self.check()
        with self._turn:
            self._unexpected_at.append(self._taken)
        self.check()
