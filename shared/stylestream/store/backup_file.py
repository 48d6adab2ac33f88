"""A backup on disk: a zip archive of the tables' rows, in parts, and a list of its contents."""

import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from stylestream.errors import UserError

_CONTENTS = "stylestream-backup.json"


class Table(msgspec.Struct):
    columns: list[str]  # each with its type
    parts: list[str]  # members of the archive: whole rows, as MessagePack values one after another


class Contents(msgspec.Struct):
    format: int  # the store's
    tables: dict[str, Table]


class _Version(msgspec.Struct):
    format: int


@contextmanager
def writing(path: Path, contents: Contents) -> Iterator[ZipFile]:
    """The file appears only once it is whole, and only its owner can read it."""
    path = path.resolve()
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise UserError(f"{path} cannot be written: name a file in a folder that exists")
    descriptor, unfinished = tempfile.mkstemp(".part", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
                archive.writestr(_CONTENTS, msgspec.json.encode(contents))
            file.flush()
            os.fsync(file)
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)


@contextmanager
def reading(path: Path, newest_format: int) -> Iterator[tuple[ZipFile, Contents]]:
    """A part's checksum is tested as it is read."""
    refusal = UserError(f"{path} is no StyleStream backup, or is cut off or damaged")
    try:
        with ZipFile(path) as archive:
            members = set(archive.namelist())
            listed = archive.read(_CONTENTS) if _CONTENTS in members else b""
            if (found := msgspec.json.decode(listed, type=_Version).format) > newest_format:
                raise UserError(
                    f"{path} is from a newer StyleStream (format {found}, this one knows "
                    f"{newest_format}): upgrade StyleStream to restore it"
                )
            contents = msgspec.json.decode(listed, type=Contents)
            if not all(members.issuperset(table.parts) for table in contents.tables.values()):
                raise refusal
            yield archive, contents
    except (BadZipFile, EOFError, NotImplementedError, zlib.error, msgspec.DecodeError) as error:
        raise refusal from error
