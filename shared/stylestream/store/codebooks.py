"""The versions of the codebook in a store, and the codebooks that came with imports."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import astuple

from stylestream.codebook.codewords import Codebook, Codeword
from stylestream.store.database import Database
from stylestream.store.remembered import remembered


class Live(NamedTuple):
    """The versions that sightings are coded with. They differ only during a promotion."""

    shown: Codebook
    target: Codebook

    @property
    def both(self) -> list[Codebook]:
        return list({one.version: one for one in self}.values())

    @property
    def coding(self) -> int:
        """Changes with a promotion and with each new codeword, since no id is used twice."""
        return self.target.codewords[-1].id + 1


class Codebooks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._loaded: dict[int, tuple[object, Codebook]] = {}

    def live(self) -> Live:
        settings = remembered(self._database)
        shown = self.version(int(settings["codebook"]))
        promoting = settings["next_codebook"] != shown.version
        return Live(shown, self.version(int(settings["next_codebook"])) if promoting else shown)

    def version(self, number: int) -> Codebook:
        """Without codewords if there is no such version."""
        of_it = "WHERE codebook = {number:UInt32}"
        query = (
            f"SELECT count(), (SELECT max(version) FROM name_rows) FROM codeword_rows FINAL {of_it}"
        )
        (stamp,) = self._database.rows(query, number=number)
        if number not in self._loaded or self._loaded[number][0] != stamp:
            query = f"SELECT * EXCEPT codebook FROM named_codeword_rows {of_it} ORDER BY codeword"
            found = self._database.rows(query, number=number)
            self._loaded[number] = stamp, Codebook(number, [Codeword(*row) for row in found])
        return self._loaded[number][1]

    def imported(self) -> dict[str, int]:
        query = "SELECT name, codebook FROM codebook_names WHERE name != ''"
        return dict(self._database.rows(query))

    def claim_number(self, name: str = "") -> int:
        """For a new version of ours, or for an imported codebook. The first claim holds."""
        while name not in (imported := self.imported()):
            query = "SELECT greatest(max(codebook), 1) + 1 FROM codebook_rows"
            ((number,),), claimed_at = self._database.rows(query), time.time_ns()
            self._database.insert("codebook_rows", [(number, claimed_at, name)])
            query = "SELECT min(created_at) FROM codebook_rows WHERE codebook = {number:UInt32}"
            if self._database.rows(query, number=number)[0][0] == claimed_at:
                return int(number)
        return imported[name]

    def add(self, number: int, codewords: Iterable[Codeword]) -> None:
        """In one insert, so that nobody sees a part of a version."""
        self._database.insert("codeword_rows", ((number, *astuple(one)) for one in codewords))
