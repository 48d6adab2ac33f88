"""Keeps the list of rejects: what has been stored after all leaves it."""

from collections.abc import Sequence

from more_itertools import chunked

from stylestream.aggregator import rows
from stylestream.aggregator.screen import Screen
from stylestream.aggregator.stored import rows_by_id
from stylestream.events import End, Facts, Reject
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement


def update_rejects(database: Database, screen: Screen, ends: Sequence[End]) -> None:
    database.insert(
        "reject_rows", (rows.reject_row(one) for one in ends if isinstance(one, Reject))
    )
    if not ends or not database.rows("SELECT 1 FROM reject_rows LIMIT 1"):
        return
    versions = {
        rows.hash64(name.encode()): end.offered_at
        for end in sorted(ends, key=lambda end: end.offered_at)
        for name in _no_longer_listed(end, screen)
    }
    cures = [
        rows.cure_row(source_hash, versions[source_hash])
        for hashes in chunked(versions, 4 * ITEMS_PER_QUERY)
        for (source_hash,) in database.rows(statement("rejected_sources"), hashes=hashes)
    ]
    ids = {one.photo_id for one in ends if isinstance(one, Facts)}
    elsewhere = rows_by_id(database, "rejected_photos", ids)
    cures += (rows.cure_row(source_hash, version + 1) for source_hash, version in elsewhere)
    database.insert("reject_rows", cures)


def unlist(database: Database, rejects: Sequence[tuple[str, int]]) -> None:
    """By their sources and times of offer. It holds also if the reject itself comes later."""
    cures = (rows.cure_row(rows.hash64(source.encode()), at + 1) for source, at in rejects)
    database.insert("reject_rows", cures)


def _no_longer_listed(end: End, screen: Screen) -> list[str]:
    own = [] if isinstance(end, Reject) else [end.source]
    return [*own, screen.alias(end.source)] if screen.has_ever_forgotten else own
