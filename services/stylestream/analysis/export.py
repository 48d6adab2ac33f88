"""The views as Parquet or CSV files, written in parts so that memory does not grow with them."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from more_itertools import constrained_batches

from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.errors import UserError
from stylestream.store.database import ITEMS_PER_QUERY, statement
from stylestream.store.text_rows import write_csv

_BY_DAY = ("photos", "sightings")
_BY_WINDOW = ("histograms", "ftd", "style_mix", "alerts")
VIEWS = (*_BY_DAY, *_BY_WINDOW, "codewords", "cities", "rejects")
_PHOTOS_AT_ONCE = 50_000
_IN_THE_DATES = statement("analysis/overlapping")

Part = tuple[str, dict[str, Any]]


def export(store: Store, view: str, path: Path, asked: Question) -> int:
    """Returns the number of rows. The file appears only once it is whole."""
    if view not in VIEWS:
        raise UserError(f"there is no view {view!r} to export. There are: {', '.join(VIEWS)}")
    writers = {".parquet": _as_parquet, ".csv": _as_csv}
    if not (write := writers.get(path.suffix.lower())):
        raise UserError(f"the file's name must end in {' or '.join(writers)}")
    unfinished = path.with_name(f".{path.name}.part")
    try:
        count = write(store, view, _parts(store, view, asked), unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return count


def _parts(store: Store, view: str, asked: Question) -> Iterator[Part]:
    cities, brands = store.cities(asked.city), store.brands(asked.brand)
    dates = {"first": asked.first, "end": asked.end}
    if view in _BY_DAY:
        days = store.database.rows(statement("analysis/days"), cities=cities, **dates)
        for some in constrained_batches(
            [] if brands and not cities else days,
            _PHOTOS_AT_ONCE,
            ITEMS_PER_QUERY,
            get_len=lambda day: day[2],
            strict=False,
        ):
            yield (
                "(city, day) IN {days:Array(Tuple(String, Date32))}",
                {"days": [day[:2] for day in some]},
            )
        if brands or not cities:
            chosen = (
                "has(arrayMap(one -> lowerUTF8(one), {brands:Array(String)}), lowerUTF8(brand))"
            )
            runway = {"brands": brands or store.brands(), "seasons": store.seasons(asked)}
            yield f"city = '' AND has({{seasons:Array(String)}}, season) AND {chosen}", runway
    elif view in _BY_WINDOW:
        every = [city for (city,) in store.database.rows("SELECT city FROM cities ORDER BY city")]
        period = {"period": asked.period.value if asked.period else ""}
        for city in cities if cities or brands else every:
            yield (
                "city = {city:String} AND has(['', period], {period:String}) "
                f"AND {_IN_THE_DATES}",
                {"city": city, **dates, **period},
            )
    else:
        yield "true", {}


def _as_csv(store: Store, view: str, parts: Iterator[Part], path: Path) -> int:
    lines = (
        line
        for where, parameters in parts
        for line in store.database.json_lines(f"SELECT * FROM {view} WHERE {where}", **parameters)
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        return write_csv(
            file, lines, lambda: store.database.table(f"SELECT * FROM {view} LIMIT 0")[0]
        )


def _as_parquet(store: Store, view: str, parts: Iterator[Part], path: Path) -> int:
    from pyarrow import parquet

    def part(where: str, parameters: dict[str, Any]) -> Any:
        content = store.database.run(
            f"SELECT * FROM {view} WHERE {where} FORMAT Parquet", **parameters
        )
        return parquet.read_table(io.BytesIO(content))

    count = 0
    with parquet.ParquetWriter(path, part("false", {}).schema, compression="zstd") as writer:
        for table in (part(*one) for one in parts):
            writer.write_table(table)
            count += len(table)
    return count
