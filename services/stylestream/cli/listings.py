"""The commands that read the store."""

import logging
import re
import sys
from datetime import date

from stylestream.cli.output import print_lines, print_query, print_rows
from stylestream.errors import Reason, UserError
from stylestream.runtimes.status import has_kafka, lags, stored_figures
from stylestream.settings import Settings
from stylestream.store.database import Database, statement
from stylestream.store.names import known_name
from stylestream.store.schema import open_store, store_exists
from stylestream.windows import Period, Window

_FIRST_WORD = re.compile(r"(?:\s|\(|--[^\n]*\n|/\*.*?\*/)*+(\w*)", re.DOTALL)
_OWN_OUTPUT = re.compile(r"\bFORMAT\s+[A-Z]\w+(\s+SETTINGS\s[^()]*)?$|\bINTO\s+OUTFILE\s+'", re.I)
_TRENDS_TABLE = (
    *("city", "window_start", "kind", "codeword", "name", "previous_share", "share", "delta"),
    *("sightings", "window_sightings"),
)

log = logging.getLogger(__name__)


def sql(settings: Settings, query: str, form: str) -> None:
    query = query.strip().rstrip("; \t\r\n")
    if not (start := _FIRST_WORD.match(query)) or not (verb := start[1].lower()):
        raise UserError("the query is empty, or does not start with a word such as SELECT")
    with open_store(settings) as database:
        if _OWN_OUTPUT.search(query):
            sys.stdout.buffer.write(database.run(query))
        elif verb in ("select", "with", "from"):
            print_query(database, query, form)
        elif verb in ("show", "describe", "desc", "explain", "exists", "check"):
            print_lines(database.run(f"{query}\nFORMAT JSONEachRow ").splitlines(True), form)
        else:
            database.run(query)


def trends(
    settings: Settings, city: str | None, period: Period, day: date | None, top: int, form: str
) -> None:
    with open_store(settings) as database:
        print_trends(database, stored_city(database, city), period, day, top, form)


def print_trends(
    database: Database, city: str, period: Period, day: date | None, top: int, form: str
) -> None:
    query = statement("trends")
    if form == "table":
        query = f"SELECT {', '.join(_TRENDS_TABLE)} FROM (\n{query})"
    start = Window.holding(day, period).start if day else None
    if not print_query(database, query, form, city=city, period=period.value, start=start, top=top):
        log.info("Nothing appears or disappears. That takes sightings in two %ss running.", period)


def stored_city(database: Database, written: str | None) -> str:
    """Empty for all cities."""
    cities = [city for (city,) in database.rows("SELECT city FROM cities")]
    return known_name("city", written, cities) if written else ""


def rejects(settings: Settings, reason: Reason | None, form: str) -> None:
    with open_store(settings) as database:
        print_query(database, statement("rejects"), form, reason=reason.value if reason else "")


def status(settings: Settings, form: str) -> None:
    """On a producer's machine there may be no store, and on a laptop no Kafka."""
    figures: dict[str, object] = {}
    in_a_cluster = has_kafka(settings)
    if store_exists(settings) or not in_a_cluster:
        with open_store(settings) as database:
            figures = stored_figures(database)
    try:
        figures |= lags(settings) if in_a_cluster else {}
    finally:
        tall = [{"figure": name, "value": value} for name, value in figures.items()]
        print_rows(tall if form == "table" or not figures else [figures], form)
