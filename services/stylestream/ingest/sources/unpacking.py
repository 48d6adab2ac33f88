"""The files in a zip or tar archive. No name in it is ever used as a path."""

import io
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from stylestream.errors import UserError
from stylestream.locations import DAMAGE, Location, decompressed, open_raw, shown, suffixes

MAX_EXPANSION = 100  # times; photos hardly compress
_FREE_BYTES = 64 * 2**20  # below this, any expansion is harmless
_BYTES_A_HEADER = 1024
_MAX_HEADER_BYTES = 2**20
_MACOS_OR_UNIX = (3, 19)


class Member(NamedTuple):
    name: str
    size: int
    version: object
    open: Callable[[], Any]  # before the next member is asked for


def members(archive: Location, wanted: Callable[[str], bool]) -> Iterator[Member]:
    """Regular files alone: a link could point anywhere."""
    try:
        with open_raw(archive, seeking=True) as raw:
            size = raw.seek(0, io.SEEK_END)
            raw.seek(0)
            if suffixes(archive)[0] == ".zip":
                yield from _zipped(raw, size, wanted)
            else:
                yield from _tarred(raw, decompressed(raw, archive), size, wanted)
    except _BombError:
        cause = f"expands over {MAX_EXPANSION} times, which photos do not"
        raise UserError(f"{shown(archive)} {cause}: unpack it yourself if you trust it") from None
    except (*DAMAGE, zipfile.BadZipFile, tarfile.TarError, ValueError, RuntimeError) as error:
        raise UserError(f"{shown(archive)} is damaged or cut short: {error}") from None


class _BombError(Exception):
    pass


def _check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > _FREE_BYTES + MAX_EXPANSION * packed:
        raise _BombError


def _zipped(raw: IO[bytes], size: int, wanted: Callable[[str], bool]) -> Iterator[Member]:
    with zipfile.ZipFile(raw) as archive:
        named = [(one.filename.replace("\\", "/"), one) for one in archive.infolist()]
        chosen = [(name, one) for name, one in named if wanted(name) and not _is_link(one)]
        _check_expansion(sum(one.file_size for _, one in chosen), size)
        for name, one in chosen:
            yield Member(
                name, one.file_size, (one.file_size, one.CRC), partial(_open, archive, one)
            )


def _is_link(entry: zipfile.ZipInfo) -> bool:
    return entry.create_system in _MACOS_OR_UNIX and stat.S_ISLNK(entry.external_attr >> 16)


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise NotImplementedError("the archive has a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # With the others, zipfile unpacks a whole chunk before it looks at the stated size.
        raise NotImplementedError("only the zip methods store and deflate are read")
    return archive.open(entry)


class _Header(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses. It would read a long name or a pax header whole."""
        if self.type in b"LKxgX" and self.size > _MAX_HEADER_BYTES:
            raise _BombError
        return super()._proc_member(archive)  # type: ignore[misc]


def _tarred(
    raw: IO[bytes], content: IO[bytes], size: int, wanted: Callable[[str], bool]
) -> Iterator[Member]:
    unpacked = 0
    with tarfile.TarFile(fileobj=content, tarinfo=_Header) as archive:
        for one in archive:
            _check_expansion(unpacked, raw.tell())
            unpacked = max(unpacked, one.offset_data) + one.size + _BYTES_A_HEADER
            _check_expansion(unpacked, size)
            if one.isreg() and wanted(one.name):
                opening = partial(archive.extractfile, one)
                yield Member(one.name, one.size, (one.size, one.mtime), opening)
        if content.tell() - archive.offset < tarfile.BLOCKSIZE:
            raise EOFError("its end is missing")
