"""`POST /photos`. A photo is admitted at the door, and confirmed only once it is durable."""

import asyncio
import logging
import os
import secrets
import tempfile
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import IO, Protocol

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from stylestream.errors import Reason, UnusableError, UserError
from stylestream.events import PUSH, Photo, Reject
from stylestream.images import MAX_FILE_BYTES, too_large
from stylestream.ingest.admit import Admission, Identified
from stylestream.ingest.offers import source_name, stamp
from stylestream.ingest.rows import COLUMNS, offer_of_cells
from stylestream.ingest.times import lone_time
from stylestream.serving import address_of, bearer_of, is_token, serving
from stylestream.settings import Settings
from stylestream.tables import MAX_LINE, cells_of
from stylestream.threads import cores

TOKEN_FILE = "push-token"
_REQUESTS_AT_ONCE = 64
_BODY_SECONDS = 300
_LATER = {"Retry-After": "5"}

log = logging.getLogger(__name__)


class Sink(Protocol):
    """The spool, or Kafka."""

    def is_behind(self) -> bool: ...

    def accept(self, photo: Photo) -> None: ...


@contextmanager
def listening(
    settings: Settings, address: str, sink: Sink, cities: Sequence[str]
) -> Iterator[None]:
    door = _Door(settings, _token(settings), sink, cities[0] if len(cities) == 1 else "")
    app = Starlette(routes=[Route("/photos", door.post, methods=["POST"])])
    with serving(app, *address_of(address)) as url:
        kept = "the setting push_token" if settings.push_token else settings.data / TOKEN_FILE
        log.info("Taking photos at %s/photos, with the token in %s.", url, kept)
        yield


def _token(settings: Settings) -> str:
    if settings.push_token:
        return settings.push_token.get_secret_value()
    path = settings.data / TOKEN_FILE
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(0)
        if not (token := file.read().strip()):
            file.write(token := secrets.token_urlsafe(32))
    return token


class _Door:
    def __init__(self, settings: Settings, token: str, sink: Sink, city: str) -> None:
        self._admission = Admission(settings)
        self._time = partial(lone_time, order=settings.date_order)
        self._token, self._sink, self._city = token, sink, city
        self._inside, self._decoders = 0, asyncio.Semaphore(max(cores(), 4))

    async def post(self, request: Request) -> Response:
        if not is_token(bearer_of(request.headers.get("Authorization", "")), self._token):
            cure = "send the header Authorization: Bearer TOKEN"
            return _refusal(401, "unauthorized", cure, {"WWW-Authenticate": "Bearer"})
        self._inside += 1
        try:
            if self._inside > _REQUESTS_AT_ONCE or await run_in_threadpool(self._sink.is_behind):
                return _refusal(429, "behind", "the pipeline is behind: try again", _LATER)
            return await self._take(request)
        except UnusableError as error:
            status = 413 if error.reason == Reason.TOO_LARGE else 422
            return _refusal(status, error.reason, error.detail)
        except (ClientDisconnect, TimeoutError):
            return _refusal(408, "incomplete", "the request did not end")
        except (UserError, OSError) as error:
            log.warning("A pushed photo could not be kept: %s", error)
            return _refusal(503, "unavailable", "the photo could not be kept: try again", _LATER)
        finally:
            self._inside -= 1

    async def _take(self, request: Request) -> Response:
        async with AsyncExitStack() as files:
            async with asyncio.timeout(_BODY_SECONDS):
                fields, file = await _read(request, files)
            async with self._decoders:
                photo = await run_in_threadpool(
                    self._admit, {**request.query_params, **fields}, file
                )
        await run_in_threadpool(self._sink.accept, photo)
        facts = photo.facts
        return JSONResponse(
            {"photo_id": facts.photo_id, "city": facts.city and facts.city.name}, 202
        )

    def _admit(self, fields: Mapping[str, object], file: IO[bytes] | None) -> Photo:
        try:
            cells = cells_of(fields, COLUMNS)
        except UserError as error:
            raise UnusableError(Reason.BAD_ROW, str(error)) from None
        if not (place := file or cells.get("url")):
            raise UnusableError(Reason.BAD_ROW, "the request has no photo and no url")
        source = source_name(place) if isinstance(place, str) else PUSH
        offer = offer_of_cells(place, source, cells, self._time, stamp())
        found: Identified | Reject
        found = self._admission.identify(replace(offer, feed=PUSH, city_if_none=self._city))
        photo = self._admission.admit(found)
        if isinstance(photo, Reject):
            raise UnusableError(photo.reason, photo.detail)
        return photo


async def _read(
    request: Request, files: AsyncExitStack
) -> tuple[Mapping[str, object], IO[bytes] | None]:
    """A form with one file, a JSON object, or the photo itself."""
    kind = request.headers.get("Content-Type", "").lower()
    if kind.startswith("multipart/form-data"):
        body = _bounded(request, MAX_FILE_BYTES + MAX_LINE)
        try:
            form = await MultiPartParser(request.headers, body, max_files=1, max_fields=50).parse()
        except (MultiPartException, ValueError, LookupError) as error:
            raise UnusableError(Reason.BAD_ROW, f"the form is not understood: {error}") from None
        files.push_async_callback(form.close)
        uploads = (one.file for _, one in form.multi_items() if isinstance(one, UploadFile))
        fields = {name: one for name, one in form.items() if isinstance(one, str)}
        return fields, next(uploads, None)
    if kind.startswith("application/json"):
        content = b"".join([chunk async for chunk in _bounded(request, MAX_LINE)])
        with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
            return msgspec.json.decode(content, type=dict[str, object]), None
        raise UnusableError(Reason.BAD_ROW, "the body is not a JSON object")
    file = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    async for chunk in _bounded(request, MAX_FILE_BYTES):
        file.write(chunk)
    return {}, file if file.tell() else None


async def _bounded(request: Request, most: int) -> AsyncGenerator[bytes, None]:
    size = 0
    if int(request.headers.get("Content-Length", 0)) > most:
        raise too_large(most)
    async for chunk in request.stream():
        if (size := size + len(chunk)) > most:
            raise too_large(most)
        yield chunk


def _refusal(
    status: int, reason: str, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    return JSONResponse({"reason": reason, "detail": detail}, status, headers)
