"""Rejects that no longer hold."""

from collections.abc import Sequence

from stylestream.errors import Reason
from stylestream.store.database import Database, statement


def clear_rejects(
    database: Database, feeds: Sequence[str], reasons: Sequence[Reason], since: int
) -> None:
    """Those from before `since`, in Unix nanoseconds."""
    asked = {"feeds": list(feeds), "reasons": [one.value for one in reasons], "since": since}
    database.run(statement("clear_rejects"), **asked)
