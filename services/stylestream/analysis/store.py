"""A store as the analyses read it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pandas import DataFrame

from stylestream.analysis.answers import TooLittleError, listed
from stylestream.analysis.memo import Memo
from stylestream.analysis.question import Question
from stylestream.errors import UnknownError
from stylestream.seasons import season_start
from stylestream.settings import Settings, load_settings
from stylestream.store.database import Database, statement
from stylestream.store.names import known_name
from stylestream.store.schema import open_store

Result = TypeVar("Result")


@contextmanager
def connect(data: Path | str | None = None) -> Iterator["Store"]:
    """The store in that folder, or else the one that the settings name."""
    settings = load_settings(data=data)
    with open_store(settings) as database:
        yield Store(database, settings)


@dataclass
class Store:
    database: Database
    settings: Settings
    memo: Memo | None = None

    def shared(self, key: object, work: Callable[[], Result]) -> Result:
        """For what follows from the rollups and the codebooks alone. Do not change the result."""
        return self.memo.get(repr(key), work) if self.memo else work()

    def sql(self, query: str, **parameters: Any) -> DataFrame:
        columns, rows = self.database.table(query, **parameters)
        return DataFrame(rows, columns=list(columns))

    def frame(self, name: str, **parameters: Any) -> DataFrame:
        return self.sql(statement(f"analysis/{name}"), **parameters)

    def is_synthetic(self) -> bool:
        return bool(self.database.rows("SELECT 1 FROM origin_rows WHERE synthetic"))

    def volumes(self) -> DataFrame:
        """The sightings of each city in each codebook, the most first."""
        return self.shared("volumes", lambda: self.frame("volumes"))

    def cities(self, written: Sequence[str]) -> list[str]:
        if not written:
            return []
        rows = self.shared("cities", lambda: self.database.rows("SELECT city FROM cities"))
        known = [city for (city,) in rows]
        return _known("city", written, known)

    def brands(self, written: Sequence[str] | None = None) -> list[str]:
        """Those that are named, or else all."""
        known = [brand for (brand,) in self.database.rows(statement("analysis/brands"))]
        return known if written is None else _known("brand", written, known)

    def seasons(self, asked: Question) -> list[str]:
        """Those that start within the dates, in the fashion calendar's order."""
        query = "SELECT DISTINCT season FROM photo_rows WHERE city = '' AND season != ''"
        seasons = sorted((one for (one,) in self.database.rows(query)), key=season_start)
        return [one for one in seasons if asked.first <= season_start(one) < asked.end]

    def codebook(self, asked: Question) -> int:
        volumes = self.volumes()
        if volumes.empty:
            raise TooLittleError("the store has no street outfits yet: `stylestream run` adds some")
        if not asked.codebook:
            chosen = volumes[volumes["city"].isin(self.cities(asked.city))]
            return int(
                (volumes if chosen.empty else chosen)
                .groupby("codebook")["sightings"]
                .sum()
                .idxmax()
            )
        for book, name in zip(volumes["codebook"], volumes["name"], strict=True):
            if asked.codebook.casefold() in (str(book), name.casefold()):
                return int(book)
        known = listed(volumes["name"].unique(), 20)
        raise UnknownError(f"no codebook {asked.codebook!r} has sightings. These do: {known}")


def _known(kind: str, written: Sequence[str], known: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(known_name(kind, one, known) for one in written))
