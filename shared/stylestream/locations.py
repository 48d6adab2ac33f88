"""Files that the user names: on this machine, or wherever fsspec reaches."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import urlsplit

from stylestream.errors import OutageError, UserError

Location = Path | str  # a string is a URL

DAMAGE = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile)  # of a compressed file
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".tbz2": bz2.open,
    ".xz": lzma.open,
    ".txz": lzma.open,
}
_SECRET = re.compile(
    r"([?&][\w.-]{0,40}?(?:sig|signature|token|credential|secret|password|auth|key|keyid)=)"
    r"(?!hidden-)([^&#]+)",
    re.IGNORECASE,
)


def location_of(written: str) -> Location:
    return written if re.match(r"\w[\w+]+://", written) else Path(written).expanduser()


def is_web(location: Location) -> bool:
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """A token may be all that tells two photos' URLs apart, so its hash stays."""

    def hidden(found: re.Match[str]) -> str:
        digest = hashlib.sha256(found[2].encode(errors="replace")).hexdigest()
        return f"{found[1]}hidden-{digest[:12]}"

    return _SECRET.sub(hidden, re.sub(r"^(\w+://)[^/?#]*@", r"\1", url.strip()))


def shown(location: Location) -> str:
    return without_secrets(location) if isinstance(location, str) else str(location)


def suffixes(location: Location) -> tuple[str, str]:
    """Of the content and of its compression, such as (".csv", ".gz"). Either may be empty."""
    name = PurePosixPath((urlsplit(str(location)).path if is_web(location) else location) or "")
    packed = name.suffix.lower() if name.suffix.lower() in _DECOMPRESSORS else ""
    content = PurePosixPath(name.stem if packed else name).suffix.lower()
    return ".tar" if packed.startswith(".t") else content, packed


@contextmanager
def reaching(url: str) -> Iterator[None]:
    """Each of fsspec's backends raises its own library's errors."""
    try:
        yield
    except UserError:
        raise
    except FileNotFoundError:
        raise NotThereError(f"{shown(url)} is not there") from None
    except ImportError as error:
        raise UserError(f"{shown(url)}: {error}") from None
    except Exception as error:
        cause = str(error).replace(url, shown(url)) or type(error).__name__
        raise OutageError(f"{shown(url)}: {cause}") from error


class NotThereError(UserError):
    pass


def file_system(url: str) -> tuple[Any, str]:
    """With the URL's path in it."""
    import fsspec

    with reaching(url):
        options = {} if is_web(url) else {"use_listings_cache": False}
        system, path = fsspec.core.url_to_fs(url, **options)
    return system, path


def open_raw(location: Location, seeking: bool = False) -> IO[bytes]:
    if isinstance(location, Path):
        return location.open("rb")
    system, path = file_system(location)
    # Not every web server answers requests for a range.
    options = {"block_size": 0} if is_web(location) and not seeking else {}
    with reaching(location):
        return io.BufferedReader(_Remote(location, system.open(path, "rb", **options)), 2**20)


def decompressed(raw: IO[bytes], location: Location) -> IO[bytes]:
    packed = suffixes(location)[1]
    content: IO[bytes] = _DECOMPRESSORS[packed](raw) if packed else raw
    return content


@contextmanager
def open_content(location: Location, seeking: bool = False) -> Iterator[IO[bytes]]:
    try:
        with open_raw(location, seeking) as raw, closing(decompressed(raw, location)) as content:
            yield content
    except DAMAGE as error:
        raise UserError(f"{shown(location)} is damaged or cut short: {error}") from None


class _Remote(io.RawIOBase):
    def __init__(self, url: str, file: Any) -> None:
        self._url, self._file = url, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return int(self._file.tell())

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with reaching(self._url):
            self._file.seek(offset, whence)
        return self.tell()

    def readinto(self, buffer: Any) -> int:
        with reaching(self._url):
            return int(self._file.readinto(buffer))

    def close(self) -> None:
        self._file.close()
        super().close()
