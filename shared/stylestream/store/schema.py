"""Opens the store that the settings name, at this version's schema."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from string import Template

from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store.database import Connect, Database, steps_of
from stylestream.store.embedded import connect_embedded
from stylestream.store.remembered import DEFAULTS, remember
from stylestream.store.server import connect_to_server, version_of
from stylestream.windows import Period

_MIGRATIONS = {
    int(path.name.partition("_")[0]): path
    for path in sorted((Path(__file__).parent / "migrations").glob("*.sql"))
}
FORMAT = max(_MIGRATIONS)
_VIEWS = Path(__file__).parent / "views.sql"
# An older server gets by without, at the cost of slower look-ups by id.
_TUNES_PROJECTIONS, _PROJECTION_TUNING = (26, 12), re.compile(r"\s+WITH SETTINGS \(.*?\)")

log = logging.getLogger(__name__)


def store_exists(settings: Settings) -> bool:
    return bool(settings.clickhouse_url or _formats_in(settings.data))


@contextmanager
def open_store(
    settings: Settings, create: bool = False, deadline: int = 24 * 3600
) -> Iterator[Database]:
    """`deadline` is the seconds that another process may take to answer. A user's query is long."""
    connect: Connect
    if settings.clickhouse_url:
        connect = partial(connect_to_server, settings, create, deadline)
    else:
        if not create and not store_exists(settings):
            raise UserError(
                f"there is no store in {settings.data}: fill one with `stylestream run`, "
                "or name another folder with --data"
            )
        _mark_folder(settings.data)
        connect = partial(connect_embedded, settings.data, deadline)
    with Database(connect) as database:
        _migrate(database)
        for name in (one for one in DEFAULTS if one in Settings.model_fields):
            value = getattr(settings, name)
            number = list(Period).index(value) if isinstance(value, Period) else value
            if value is not None and remember(database, name, number):
                log.info("The store's %s is now %s.", name, value)
        yield database


def _formats_in(folder: Path) -> list[int]:
    marks = (re.fullmatch(r"format-(\d+)", path.name) for path in folder.glob("format-*"))
    return [int(mark[1]) for mark in marks if mark]


def _mark_folder(folder: Path) -> None:
    """The format is marked outside ClickHouse too, since merely starting it writes to its files."""
    found = max(_formats_in(folder), default=0)
    _refuse_newer(found)
    if found < FORMAT:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "clickhouse").mkdir(mode=0o700, exist_ok=True)
        (folder / f"format-{FORMAT}").touch()


def _refuse_newer(found: int) -> None:
    if found > FORMAT:
        raise UserError(
            f"the store is from a newer StyleStream (format {found}, this one knows {FORMAT}): "
            "upgrade StyleStream to open it"
        )


def _migrate(database: Database) -> None:
    """Each statement can be repeated, so a migration that was cut short is just run again."""
    applied = 0
    if database.run("EXISTS TABLE migrations").strip() == b"1":
        ((applied,),) = database.rows("SELECT max(number) FROM migrations")
    _refuse_newer(applied)
    if applied == FORMAT:
        return
    tuned = version_of(database.run("SELECT version()").decode()) >= _TUNES_PROJECTIONS
    database.run(
        "CREATE TABLE IF NOT EXISTS migrations (number UInt32) "
        "ENGINE = ReplacingMergeTree ORDER BY number"
    )
    for number, path in _MIGRATIONS.items():
        if number > applied:
            for script in [path, _VIEWS] if number == FORMAT else [path]:
                text = Template(script.read_text()).safe_substitute(DEFAULTS)
                for statement in steps_of(text if tuned else _PROJECTION_TUNING.sub("", text)):
                    database.run(statement)
            database.insert("migrations", [(number,)])
