"""Fetches by URL: politely, with retries, and within bounds of size and time."""

import re
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cached_property, lru_cache, partial
from importlib.metadata import version
from itertools import count
from threading import Event
from typing import IO, Any
from urllib.parse import quote, urljoin

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, LocationValueError, SSLError

from stylestream.errors import Reason, StoppedError, UnusableError, UserError
from stylestream.images import MAX_FILE_BYTES, too_large
from stylestream.ingest.connections import deadline, guarded_pools
from stylestream.ingest.manners import Manners
from stylestream.ingest.offers import InBucket
from stylestream.locations import NotThereError, is_web, open_raw
from stylestream.settings import Settings

DEADLINE_SECONDS = 60  # of one request
_REDIRECTS = 5
_TRIES, _TRIES_IF_TOLD_WHEN = 4, 8
_FIRST_BACKOFF_SECONDS = 0.5
_BUSY, _FAILING = (429, 503), (408, 500, 502, 504)
_FLICKRS_STAND_IN = re.compile(r"/photo_unavailable\w*\.\w+$")


class _PassingError(Exception):
    """A later try may succeed."""

    def __init__(self, detail: str, busy: bool = False, after: float | None = None) -> None:
        self.detail, self.busy, self.after = detail, busy, after


class Downloads:
    """Thread-safe. `patience` is the longest `Retry-After` that is waited out."""

    def __init__(self, settings: Settings, stop: Event | None = None, patience: float = 15) -> None:
        self._settings, self._stop, self._patience = settings, stop or Event(), patience
        self._usual = lru_cache(4096)(lambda host: Manners(settings.downloads_per_host))
        self._agreed: dict[str | None, Manners] = {}

    def keep_to(self, manners: Manners, url: str) -> None:
        """For a service that states its own limits."""
        self._agreed[urllib3.util.parse_url(url).netloc] = manners

    def fetch(self, place: str | InBucket) -> IO[bytes]:
        if isinstance(place, InBucket):
            return _from_bucket(place.url)
        for _ in range(1 + _REDIRECTS):
            if not is_web(place):
                raise UnusableError(Reason.FORBIDDEN_URL, "only http and https are fetched")
            if _FLICKRS_STAND_IN.search(place):
                raise UnusableError(Reason.GONE, "Flickr says that the photo is unavailable")
            try:
                answer = self._with_retries(place)
                if not isinstance(answer, str):
                    return answer
                place = urljoin(place, answer)
            except ValueError:
                raise UnusableError(Reason.FORBIDDEN_URL, "not a valid URL") from None
        raise UnusableError(Reason.DOWNLOAD_FAILED, f"over {_REDIRECTS} redirects")

    def _with_retries(self, url: str) -> IO[bytes] | str:
        host = urllib3.util.parse_url(url).netloc
        manners = self._agreed.get(host) or self._usual(host)
        for tried in count(1):
            backoff = _FIRST_BACKOFF_SECONDS * 2 ** (tried - 1)
            with manners.turn(self._stop, self._patience):
                try:
                    return self._request(url)
                except _PassingError as error:
                    failure = error
                    if error.busy:
                        manners.hold_back(backoff if error.after is None else error.after)
            if tried >= (_TRIES if failure.after is None else _TRIES_IF_TOLD_WHEN):
                break
            if self._stop.wait(0 if failure.busy else backoff):
                raise StoppedError
        raise UnusableError(Reason.DOWNLOAD_FAILED, failure.detail)

    def _request(self, url: str) -> IO[bytes] | str:
        """The content, or where it has moved."""
        options: dict[str, Any] = {"preload_content": False, "headers": self._headers}
        try:
            with (
                deadline(DEADLINE_SECONDS),
                self._pools.urlopen("GET", url, redirect=False, **options) as reply,
            ):
                if reply.status == 200:
                    return saved(reply.stream(2**16), reply.length_remaining or 0)
                if moved := reply.get_redirect_location():
                    return moved
                raise _refusal(reply)
        except LocationValueError:
            raise
        except SSLError as error:
            raise UnusableError(Reason.DOWNLOAD_FAILED, f"TLS: {error}") from None
        except HTTPError as error:  # its text may repeat the URL, and a key in it
            cause = error.args[-1] if isinstance(error.args[-1], OSError) else type(error).__name__
            raise _PassingError(str(cause)) from None

    @cached_property
    def _pools(self) -> urllib3.PoolManager:
        return guarded_pools(self._settings.private_networks, self._settings.downloads_per_host)

    @cached_property
    def _headers(self) -> dict[str, str]:
        contact = quote(self._settings.contact or "", safe="@:/+?=&#~ ")
        product = f"StyleStream/{version('stylestream')}"
        return {"User-Agent": f"{product} ({contact})" if contact else product}


def _refusal(reply: urllib3.BaseHTTPResponse) -> Exception:
    detail, after = f"status {reply.status}", None
    if reply.status not in _BUSY + _FAILING:
        gone = reply.status in (404, 410)
        return UnusableError(Reason.GONE if gone else Reason.DOWNLOAD_FAILED, detail)
    with suppress(InvalidHeader):
        after = urllib3.Retry().get_retry_after(reply)
    return _PassingError(detail, reply.status in _BUSY or after is not None, after)


def saved(chunks: Iterable[bytes], announced: int = 0) -> IO[bytes]:
    """In a file without a name, so that no crash leaves a photo behind."""
    if announced > MAX_FILE_BYTES:
        raise too_large()
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        for chunk in chunks:
            file.write(chunk)
            if file.tell() > MAX_FILE_BYTES:
                raise too_large()
        file.seek(0)
        on_failure.pop_all()
    return file


def chunks_of(content: IO[bytes]) -> Iterable[bytes]:
    return iter(partial(content.read, 2**20), b"")


def _from_bucket(url: str) -> IO[bytes]:
    try:
        with open_raw(url) as content:
            return saved(chunks_of(content))
    except NotThereError:
        raise UnusableError(Reason.GONE, "no such object") from None
    except UserError as error:
        raise UnusableError(Reason.DOWNLOAD_FAILED, str(error)) from None
