"""`backup` and `restore`."""

import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from stylestream.aggregator.erasing import erase_forgotten
from stylestream.aggregator.rollup import catch_up
from stylestream.errors import UserError
from stylestream.ingest.bookmarks import BOOKMARKS_FILE
from stylestream.settings import Settings
from stylestream.store.backup import back_up, restored
from stylestream.store.backup_file import reading
from stylestream.store.origin import stored_origin
from stylestream.store.schema import FORMAT, open_store


def backup(settings: Settings, path: Path) -> None:
    _tidy_up_when_terminated()
    with open_store(settings) as database:
        if not stored_origin(database):  # it must not replace a backup of a store that was lost
            raise UserError("the store has never held a photo")
        back_up(database, path)
    print(f"Wrote {path}, {path.stat().st_size / 1e6:.1f} MB")


def restore(settings: Settings, path: Path) -> None:
    _tidy_up_when_terminated()
    with (
        reading(path, FORMAT) as (archive, contents),
        open_store(settings, create=True) as database,
    ):
        with restored(database, archive, contents):
            erase_forgotten(database)  # what was forgotten while the backup was written
            catch_up(database)
            _drop_bookmarks(settings.data / BOOKMARKS_FILE)
        with open_store(settings) as whole:
            ((photos, sightings),) = whole.rows("SELECT count(), sum(people) FROM photos")
    print(f"Restored {photos} photos with {sightings} sightings")


def _tidy_up_when_terminated() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _drop_bookmarks(path: Path) -> None:
    """They would pass over the photos that were stored after the backup."""
    if path.exists():
        with closing(sqlite3.connect(path, timeout=60)) as bookmarks, bookmarks:
            bookmarks.execute("DELETE FROM marks")
