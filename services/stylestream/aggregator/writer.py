"""Stores a batch. Any batch may come twice, in part, or after a newer one."""

import threading
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from stylestream.aggregator import rows, stored
from stylestream.aggregator.erasing import erase_forgotten
from stylestream.aggregator.merging import latest, merged, said_at
from stylestream.aggregator.rejecting import update_rejects
from stylestream.aggregator.retiring import Retirer
from stylestream.aggregator.rows import Columns, Filing
from stylestream.aggregator.screen import Screen
from stylestream.aggregator.stored import Described, Filings
from stylestream.errors import UserError
from stylestream.events import City, Duplicate, End, Facts, Outcome, Reject, SeenPhoto
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database
from stylestream.store.origin import Origin


class Written(NamedTuple):
    new: int  # photos
    ends: list[End]  # of each outcome


class Writer:
    def __init__(self, database: Database, origin: Origin) -> None:
        self.screen = Screen(database, origin.salt)
        self._database = database
        self._origin = origin
        self._codebooks = Codebooks(database)
        self._retirer = Retirer(database, origin.salt)
        self._cities: set[City] = set()
        self._turn = threading.Lock()  # two batches that move one photo must see each other

    def filings(self, photo_ids: Collection[str]) -> dict[str, list[Filing]]:
        """Where those of the photos are that the store has."""
        return stored.whereabouts(self._database, photo_ids).filings

    def write(self, outcomes: Sequence[Outcome]) -> Written:
        """A photo's row goes in after all that it refers to."""
        rules = self.screen.refresh()
        outcomes, refused = self.screen.sift(outcomes)
        seen = [one for one in outcomes if isinstance(one, SeenPhoto)]
        if any(photo.heads != self._origin.heads.fingerprint for photo in seen):
            raise UserError("these sightings come from other heads than the store was filled with")
        offers = [photo.facts for photo in seen]
        offers += [one for one in outcomes if isinstance(one, Facts)]
        contents = (
            rows.contents_of(seen, self._origin.heads, self._codebooks.live()) if seen else {}
        )

        with self._turn:
            new = self._store(offers, seen, contents)
            self._retirer.retire(offers)
            ends = self._ends(outcomes)
            update_rejects(self._database, self.screen, ends)
        # Something was forgotten while this batch, or an earlier try at it, was under way.
        if self.screen.refresh() != rules or self.filings(refused):
            erase_forgotten(self._database)
        self._note_intake(ends, seen)
        return Written(new, ends)

    def _store(
        self, offers: Sequence[Facts], seen: Sequence[SeenPhoto], contents: dict[str, Columns]
    ) -> int:
        """Returns the number of new photos."""
        filed, removed_at = stored.whereabouts(self._database, {one.photo_id for one in offers})
        claims = defaultdict(list)
        for facts in offers:
            if facts.offered_at > removed_at.get(facts.photo_id, -1):
                claims[facts.photo_id].append(rows.filing_of(facts, self._origin.salt))
        photos = {one.facts.photo_id: one for one in seen}
        new = {one: photos[one] for one in photos if one in claims and one not in filed}
        changing = {
            one: filings
            for one, filings in filed.items()
            if one in photos or len({its.facts_hash for its in (*filings, *claims[one])}) > 1
        }
        before = stored.described(self._database, changing)
        known = [one for one in offers if one.photo_id in before and one.photo_id not in photos]

        self.add_cities({facts.city for facts in offers if facts.city})
        self._add_thumbnails(new)
        self._retirer.note([one.facts for one in seen], known)
        written = {one: claims[one] for one in (*new, *before)}
        self._database.insert("photo_rows", self._photo_rows(written, before, contents))
        return len(new)

    def _ends(self, outcomes: Sequence[Outcome]) -> list[End]:
        ends = [one.facts if isinstance(one, SeenPhoto) else one for one in outcomes]
        known = self.filings({one.photo_id for one in ends if isinstance(one, Reject)} - {""})
        return [
            Duplicate(one.source, one.offered_at)
            if isinstance(one, Reject) and one.photo_id in known
            else one
            for one in ends
        ]

    def _note_intake(self, ends: Sequence[End], seen: Sequence[SeenPhoto]) -> None:
        rejects = sum(isinstance(one, Reject) for one in ends)
        counts = len(ends) - rejects, sum(len(photo.sightings) for photo in seen), rejects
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
        self, claims: Filings, before: Mapping[str, Described], contents: dict[str, Columns]
    ) -> list[Columns]:
        """The latest claim wins, and a deleted row covers every other shelf that was claimed.

        That includes shelves where nothing lies yet: a writer that was frozen may still put an
        older row there.
        """
        winners, deleted, not_seen_anew = {}, [], {}
        for photo_id, offered in claims.items():
            if len(offered) == 1 and photo_id not in before:
                winners[photo_id] = offered[0]
                continue
            filed = before[photo_id].filings if photo_id in before else []
            winner, last = merged(filed, offered), latest(filed) if filed else None
            if not last or _adds_to(last, winner, is_seen=photo_id in contents):
                winners[photo_id] = winner
                if last and (photo_id not in contents or said_at(winner)[0] == said_at(last)[0]):
                    not_seen_anew[photo_id] = filed
            losers = {filing.shelf for filing in (*filed, *offered)} - {winner.shelf}
            version = last.version if last and photo_id not in winners else winner.version
            deleted += [rows.deleted_row(photo_id, shelf, version) for shelf in losers]

        contents |= stored.contents(self._database, not_seen_anew)
        return [rows.photo_row(one, winners[one], contents[one]) for one in winners] + deleted


def _adds_to(last: Filing, winner: Filing, is_seen: bool) -> bool:
    return winner.facts_hash != last.facts_hash or (is_seen and said_at(winner) != said_at(last))
