"""Brings stored sightings up to the live codebooks, after a promotion or a new codeword."""

from collections.abc import Sequence
from datetime import date

from stylestream.aggregator.rows import codes_of, spans_of
from stylestream.store.codebooks import Live
from stylestream.store.database import Database, statement

_VERSION, _CODING, _CODES, _DESCRIPTORS = 3, 21, 22, 25  # columns of photo_rows
_ROWS_AT_ONCE = 50_000


def recode(
    database: Database, live: Live, days: Sequence[tuple[str, date]], rows: int, unchanged_too: bool
) -> None:
    """A recoded row is one version newer, so that any later offer of the photo still wins.

    Rewriting the unchanged ones spares a busy day from being looked through at every rollup.
    """
    parts = 1 + rows // _ROWS_AT_ONCE
    for part in range(parts):
        asked = {"days": days, "coding": live.coding, "part": part, "parts": parts}
        stale = database.blobs(statement("stale_rows"), **asked)
        descriptors = [descriptor for row in stale for descriptor in row[_DESCRIPTORS]]
        spans, recoded = spans_of(len(row[_DESCRIPTORS]) for row in stale), []
        for row, codes in zip(stale, codes_of(descriptors, spans, live), strict=True):
            if unchanged_too or not codes.items() <= row[_CODES].items():
                new = list(row)
                new[_VERSION], new[_CODING], new[_CODES] = row[_VERSION] + 1, live.coding, codes
                recoded.append(new)
        database.insert("photo_rows", recoded)
