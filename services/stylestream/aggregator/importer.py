"""Stores sightings that were coded elsewhere. A photo's rows may lie anywhere in their table, so
they are gathered in ClickHouse first, and nothing shows before the whole table has been read.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial

from stylestream.aggregator import rows
from stylestream.aggregator.erasing import erase_forgotten
from stylestream.aggregator.writer import Writer
from stylestream.codebook.codewords import Codeword
from stylestream.errors import UserError
from stylestream.events import DESCRIPTOR_SIZE, CodedSighting, Reject
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database, statement
from stylestream.store.origin import Origin

MAX_CODEWORDS = 20_000
_SIGHTINGS_AT_ONCE = 400_000


@dataclass
class Importer:
    database: Database
    origin: Origin
    codebook_name: str
    file: str
    source: str  # if given, a photo's id alone identifies it within this source

    def run(self, batches: Iterable[list[CodedSighting | Reject]]) -> None:
        batch_id = time.time_ns()
        try:
            count, codewords = self._gather(batches, batch_id)
            book = self._codebook_for(codewords) if codewords else 0
            parts = -(-count // _SIGHTINGS_AT_ONCE)
            asked = {"batch": batch_id, "book": book, "source": self.source, "file": self.file}
            for part in range(parts):
                self.database.run(statement("import_photos"), part=part, parts=parts, **asked)
            erase_forgotten(self.database)
        finally:
            self.database.run(f"ALTER TABLE import_rows DROP PARTITION {batch_id}")

    def _gather(
        self, batches: Iterable[list[CodedSighting | Reject]], batch_id: int
    ) -> tuple[int, set[int]]:
        writer, count, codewords = Writer(self.database, self.origin), 0, set()
        placed = lru_cache(2**16)(rows.placed)
        voice = partial(rows.photographer_hash, salt=self.origin.salt)
        for batch in batches:
            good = [one for one in batch if isinstance(one, CodedSighting)]
            codewords |= {one.codeword for one in good if not one.descriptor}
            self._check_size(codewords)
            writer.add_cities({one.city for one in good if one.city})
            writer.write([one for one in batch if isinstance(one, Reject)])
            staged = (
                (batch_id, row, own_id, *placed(city, taken_at), voice(name), *rest)
                for row, (own_id, city, taken_at, name, *rest) in enumerate(good, count)
            )
            self.database.insert("import_rows", staged)
            count += len(good)
        return count, codewords

    def _codebook_for(self, codewords: set[int]) -> int:
        codebooks = Codebooks(self.database)
        book = codebooks.claim_number(self.codebook_name)
        known = {codeword.id for codeword in codebooks.version(book).codewords}
        self._check_size(known | codewords)
        nowhere = bytes(DESCRIPTOR_SIZE)
        new = (Codeword(one, f"codeword {one}", None, "", [], nowhere) for one in codewords - known)
        codebooks.add(book, new)
        return book

    def _check_size(self, codewords: set[int]) -> None:
        if len(codewords) > MAX_CODEWORDS:
            raise UserError(
                f"the codebook {self.codebook_name} has over {MAX_CODEWORDS:,} codewords"
            )
