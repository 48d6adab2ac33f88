"""Copies the tables into a backup while others write to them, and back into an empty store."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import msgspec
from more_itertools import constrained_batches

from stylestream.errors import OutageError, UserError
from stylestream.progress import progress_bar
from stylestream.store.backup_file import Contents, Table, writing
from stylestream.store.database import Database, statement
from stylestream.store.schema import FORMAT

# ClickHouse has no snapshot across tables. So each is read before those that it is made from or
# refers to, which gives a state that the next rollup completes. All others are read last: a new
# table that is derived from the photos must be named here.
_READ_FIRST = (
    "outbox_rows",
    "judged_rows",
    "alert_rows",
    "voice_rows",
    "rolled_day_rows",
    "window_rows",
    "copy_rows",
    "reject_rows",
    "photo_rows",
    "setting_rows",
    "codeword_rows",
)
_LEFT_OUT = ("migrations", "import_rows")
_FILLED_ON_OPENING = {"setting_rows"}
_PART_BYTES = 16 * 2**20

log = logging.getLogger(__name__)


class _Row(msgspec.Struct, gc=False):
    packed: bytes


def back_up(database: Database, path: Path) -> None:
    columns, contents = _columns(database), Contents(FORMAT, {})
    with writing(path, contents) as archive, progress_bar("Rows", None) as advance:
        for name in dict.fromkeys(one for one in (*_READ_FIRST, *columns) if one in columns):
            table = contents.tables[name] = Table(columns[name], [])
            for rows in constrained_batches(_rows(database, name), _PART_BYTES, strict=False):
                table.parts.append(f"{name}/{len(table.parts)}.msgpack")
                archive.writestr(table.parts[-1], b"".join(rows))
                advance(len(rows))


@contextmanager
def restored(database: Database, archive: ZipFile, contents: Contents) -> Iterator[None]:
    """Nobody else can open the store until the block ends. A failure leaves it empty again."""
    tables = _fitting(_columns(database), contents)
    for name in tables.keys() - _FILLED_ON_OPENING:
        if database.rows("SELECT 1 FROM {table:Identifier} LIMIT 1", table=name):
            raise UserError("the store is not empty: restore into a new folder or database")
    database.run(statement("backup/bar"))
    try:
        _load(database, archive, tables)
        yield
    except BaseException:
        for name in tables:
            database.run("TRUNCATE TABLE {table:Identifier}", table=name)
        _lift_the_bar(database)
        raise
    _lift_the_bar(database)


def _columns(database: Database) -> dict[str, list[str]]:
    found = database.rows(statement("backup/tables"))
    return {table: columns for table, columns in found if table not in _LEFT_OUT}


def _rows(database: Database, table: str) -> Iterator[bytes]:
    decoder = msgspec.json.Decoder(_Row)
    try:
        for line in database.json_lines(statement("backup/rows"), table=table):
            yield decoder.decode(line).packed
    except msgspec.DecodeError as error:  # a server puts a late error among the rows
        raise OutageError(f"ClickHouse failed in the middle of {table}: see its log") from error


def _fitting(columns: dict[str, list[str]], contents: Contents) -> dict[str, Table]:
    """A store's database may hold tables of its user's too."""
    tables = {name: table for name, table in contents.tables.items() if name in columns}
    if contents.format != FORMAT or any(tables[name].columns != columns[name] for name in tables):
        raise UserError(
            "the backup's tables differ from this version's: restore it with the StyleStream that "
            "wrote it, then upgrade"
        )
    for name in sorted(contents.tables.keys() - tables.keys()):
        log.info("The table %r is not StyleStream's, and is left out.", name)
    return tables


def _load(database: Database, archive: ZipFile, tables: dict[str, Table]) -> None:
    parts = [(name, part) for name, table in tables.items() for part in table.parts]
    with progress_bar("Parts", len(parts)) as advance:
        for name, part in parts:
            database.insert(name, [[msgspec.Raw(archive.read(part))]])
            advance(1)
    database.run(statement("backup/drop_strays"))


def _lift_the_bar(database: Database) -> None:
    """The next command to open the store repeats the migrations, which makes their table anew."""
    database.run("DROP VIEW IF EXISTS migrations")
