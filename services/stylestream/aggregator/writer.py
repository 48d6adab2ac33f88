"""Stores a batch. Any batch may come twice, in part, or after a newer one."""

import base64
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from more_itertools import chunked
from msgspec.structs import astuple

from stylestream.aggregator import rows
from stylestream.aggregator.erasing import erase_forgotten
from stylestream.aggregator.rows import Columns, Filing, Shelf
from stylestream.aggregator.screen import Screen
from stylestream.errors import UserError
from stylestream.events import City, Facts, Outcome, Reject, SeenPhoto
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement
from stylestream.store.origin import Origin
from stylestream.windows import EPOCH


class Written(NamedTuple):
    new: int  # photos
    ends: list[Facts | Reject]  # of each outcome


class Writer:
    def __init__(
        self, database: Database, origin: Origin, retention_days: int | None = None
    ) -> None:
        self.screen = Screen(database, origin.salt, retention_days)
        self._database = database
        self._origin = origin
        self._codebooks = Codebooks(database)
        self._cities: set[City] = set()
        self._turn = threading.Lock()  # two batches that move one photo must see each other

    def filings(self, photo_ids: Collection[str]) -> dict[str, list[Filing]]:
        """Where those of the photos are that the store has."""
        found = defaultdict(list)
        for ids in chunked(sorted(photo_ids), 5 * ITEMS_PER_QUERY):
            packed = base64.b64encode(bytes.fromhex("".join(ids))).decode()
            stored = self._database.rows(statement("filings"), ids=packed, count=len(ids))
            for photo_id, city, day, version, facts_hash in stored:
                shelf = Shelf(city, (day - EPOCH).days)
                found[photo_id.hex()].append(Filing(version, shelf, facts_hash))
        return dict(found)

    def write(self, outcomes: Sequence[Outcome]) -> Written:
        """A photo's row goes in after all that it refers to."""
        rules = self.screen.refresh()
        outcomes, refused = self.screen.sift(outcomes)
        seen = [one for one in outcomes if isinstance(one, SeenPhoto)]
        if any(photo.heads != self._origin.heads.fingerprint for photo in seen):
            raise UserError("these sightings come from other heads than the store was filled with")
        offers = [photo.facts for photo in seen]
        offers += [one for one in outcomes if isinstance(one, Facts)]
        claims = defaultdict(list)
        for facts in offers:
            claims[facts.photo_id].append(rows.filing_of(facts, self._origin.salt))
        contents = (
            rows.contents_of(seen, self._origin.heads, self._codebooks.live()) if seen else {}
        )

        with self._turn:
            stored = self.filings(claims)
            new = {one.facts.photo_id: one for one in seen if one.facts.photo_id not in stored}
            self.add_cities({facts.city for facts in offers if facts.city})
            self._add_thumbnails(new)
            self._database.insert("photo_rows", self._photo_rows(claims, stored, contents))
            self._update_rejects([one for one in outcomes if isinstance(one, Reject)], offers)
        # Something was forgotten while this batch, or an earlier try at it, was under way.
        if self.screen.refresh() != rules or self.filings(refused):
            erase_forgotten(self._database)
        self._note_intake(outcomes, seen)
        ends = [one.facts if isinstance(one, SeenPhoto) else one for one in outcomes]
        return Written(len(new), ends)

    def _note_intake(self, outcomes: Sequence[Outcome], seen: Sequence[SeenPhoto]) -> None:
        rejects = sum(isinstance(one, Reject) for one in outcomes)
        counts = len(outcomes) - rejects, sum(len(photo.sightings) for photo in seen), rejects
        self._database.insert("intake_rows", [(int(time.time()) // 60 * 60, *counts)] * any(counts))

    def add_cities(self, cities: set[City]) -> None:
        self._database.insert("city_rows", map(astuple, cities - self._cities))
        self._cities |= cities

    def _add_thumbnails(self, photos: Mapping[str, SeenPhoto]) -> None:
        thumbnails = (
            (bytes.fromhex(photo_id), sighting.person, sighting.thumbnail)
            for photo_id, photo in photos.items()
            for sighting in photo.sightings
            if sighting.thumbnail
        )
        self._database.insert("thumbnail_rows", thumbnails)

    def _photo_rows(
        self,
        claims: Mapping[str, list[Filing]],
        stored: Mapping[str, list[Filing]],
        contents: dict[str, Columns],
    ) -> list[Columns]:
        """The latest claim wins, and a deleted row covers every other shelf that was claimed.

        That includes shelves where nothing lies yet: a writer that was frozen may still put an
        older row there.
        """
        winners, deleted = {}, []
        for photo_id, offered in claims.items():
            if len(offered) == 1 and photo_id not in stored and photo_id in contents:
                winners[photo_id] = offered[0]
                continue
            filings = [*stored.get(photo_id, ()), *offered]
            winner = max(filings, key=lambda filing: filing.version)
            contested = len({filing.facts_hash for filing in filings}) > 1
            if winner.details and (contested or photo_id in contents):
                winners[photo_id] = winner
            losers = {filing.shelf for filing in filings} - {winner.shelf}
            deleted += [rows.deleted_row(photo_id, shelf, winner.version) for shelf in losers]

        contents |= self._stored_contents({one: stored[one] for one in winners.keys() - contents})
        return [rows.photo_row(one, winners[one], contents[one]) for one in winners] + deleted

    def _stored_contents(self, stored: Mapping[str, list[Filing]]) -> dict[str, Columns]:
        keys = [
            (filing.shelf.city, EPOCH + timedelta(filing.shelf.day), photo_id)
            for photo_id, filings in stored.items()
            for filing in filings
        ]
        return {
            photo_id.hex(): content
            for some in chunked(keys, ITEMS_PER_QUERY // 2)
            for photo_id, *content in self._database.rows(statement("contents"), filings=some)
        }

    def _update_rejects(self, rejects: Sequence[Reject], admitted: Sequence[Facts]) -> None:
        """A source that was rejected and has now been admitted is a reject no more."""
        self._database.insert("reject_rows", map(rows.reject_row, rejects))
        if not admitted or not self._database.rows("SELECT 1 FROM reject_rows LIMIT 1"):
            return
        by_age = sorted(admitted, key=lambda facts: facts.offered_at)
        versions = {rows.hash64(facts.source.encode()): facts.offered_at for facts in by_age}
        for hashes in chunked(versions, 4 * ITEMS_PER_QUERY):
            cured = self._database.rows(statement("rejected_sources"), hashes=hashes)
            self._database.insert("reject_rows", (rows.cure_row(h, versions[h]) for (h,) in cured))
