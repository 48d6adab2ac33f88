"""Retires a photo whose source has since brought the same picture with other bytes.

That is a file whose metadata was corrected. It may lie on any day, so no rollup would find it.
A fixed camera's next frame comes by the same source too, and looks much alike, but is a new photo.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from stylestream.aggregator import rows, stored
from stylestream.aggregator.merging import latest, merged
from stylestream.aggregator.stored import Described
from stylestream.events import PUSH, Facts
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement

_MOST_BITS_APART = 15  # as for a re-saved copy
_MOST_FINE_DISTANCE = 12  # saving a photo again makes about 5, a person a tenth of its height 50
_ROOM_FOR_RECODING = 1000  # versions
_TAKEN_AT = 0  # among the details


class _Offer(NamedTuple):
    offered_at: int
    photo_id: str
    fine_hash: bytes
    source: str


class Retirer:
    def __init__(self, database: Database, salt: bytes) -> None:
        self._database, self._salt = database, salt

    def note(self, seen: Sequence[Facts], known: Sequence[Facts]) -> None:
        """Before their rows are written, so that no stored photo is missing here."""
        ids = {one.photo_id for one in known}
        earlier = dict(stored.rows_by_id(self._database, "fine_hashes", ids))
        noted = (
            (source_hash, key, one.offered_at, earlier.get(key, one.fine_hash))
            for source_hash, some in self._by_source([*seen, *known]).items()
            for one in some
            for key in [bytes.fromhex(one.photo_id)]
        )
        self._database.insert("offer_rows", noted)

    def retire(self, offers: Sequence[Facts]) -> None:
        """After their rows are written, so that of two writers at once, one sees both photos."""
        if not (pairs := sorted(set(self._successions(offers)))):
            return
        database, ids = self._database, {one.photo_id for pair in pairs for one in pair}
        found = stored.described(database, stored.whereabouts(database, ids).filings)
        filings = {photo_id: one.filings for photo_id, one in found.items()}
        pairs = [
            (old, new)
            for old, new in pairs
            if {old.photo_id, new.photo_id} <= found.keys()
            and _is_one_picture(old, found[old.photo_id], new, found[new.photo_id])
        ]
        # One that was last offered from elsewhere is still there.
        retired = {
            old.photo_id
            for old, _ in pairs
            if latest(filings[old.photo_id]).details[rows.SOURCE] == old.source
        }
        legacies = defaultdict[str, list[rows.Filing]](list)
        for old, new in pairs:
            if old.photo_id in retired and new.photo_id not in retired:
                legacies[new.photo_id] += filings[old.photo_id]
        contents = stored.contents(database, {one: filings[one] for one in legacies})
        changes = [
            rows.photo_row(one, merged(filings[one], inherited=legacies[one]), content)
            for one, content in contents.items()
        ]
        changes += (
            rows.deleted_row(one, filing.shelf, filing.version + _ROOM_FOR_RECODING)
            for one in retired
            for filing in filings[one]
        )
        for some in chunked(retired, ITEMS_PER_QUERY):
            database.run(statement("drop_thumbnails"), ids=some)
        database.insert("photo_rows", changes)

    def _by_source(self, offers: Sequence[Facts]) -> dict[int, list[Facts]]:
        by_source = defaultdict(list)
        for facts in offers:
            if facts.source not in ("", PUSH):  # these name no one file
                by_source[rows.hash64(facts.source.encode(), self._salt)].append(facts)
        return by_source

    def _successions(self, offers: Sequence[Facts]) -> Iterator[tuple[_Offer, _Offer]]:
        """Each is an earlier and a later offer by one source."""
        by_source, brought = self._by_source(offers), defaultdict(list)
        for hashes in chunked(by_source, 5 * ITEMS_PER_QUERY):
            shared = [
                at for (at,) in self._database.rows(statement("shared_sources"), hashes=hashes)
            ]
            noted = self._database.rows(statement("offers"), hashes=shared) if shared else ()
            for source_hash, offered_at, key, fine_hash in noted:
                offer = offered_at, key.hex(), fine_hash
                brought[source_hash].append(_Offer(*offer, by_source[source_hash][0].source))
        for source_hash, every in brought.items():
            ids = {facts.photo_id for facts in by_source[source_hash]}
            for one, other in product([one for one in every if one.photo_id in ids], every):
                if one is not other:
                    yield min(one, other), max(one, other)


def _is_one_picture(old: _Offer, before: Described, new: _Offer, after: Described) -> bool:
    bits = int.from_bytes(before.perceptual_hash) ^ int.from_bytes(after.perceptual_hash)
    if bits.bit_count() > _MOST_BITS_APART:
        return False
    was_taken_at, taken_at = (latest(one.filings).details[_TAKEN_AT] for one in (before, after))
    if taken_at == was_taken_at:
        return True
    # What was taken after the old one had been offered cannot be the old one.
    if taken_at and taken_at * 10**9 > old.offered_at:
        return False
    steps = np.frombuffer(old.fine_hash, np.int8) - np.frombuffer(new.fine_hash, np.int8)
    return bool(np.mean(steps.astype(float) ** 2) <= _MOST_FINE_DISTANCE**2)
