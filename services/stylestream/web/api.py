"""The JSON API: a route for each analysis, and the few things that an analyst may change."""

import io
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import IO, Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import JSONResponse
from pandas import DataFrame
from pydantic import BaseModel, Field, create_model

from stylestream.alerter import silences
from stylestream.analysis.answers import TooLittleError, answer
from stylestream.analysis.catalogue import ANALYSES, Analysis
from stylestream.analysis.charts.marks import records
from stylestream.analysis.counts import Streets
from stylestream.analysis.outfits import thumbnails
from stylestream.analysis.question import Question
from stylestream.curator import names
from stylestream.errors import OutageError, UnknownError, UserError
from stylestream.store.alert_rows import alert_by_id
from stylestream.store.text_rows import write_csv
from stylestream.web.desk import Desk

_NAME_FILES = ("photo", "ratings")  # no request may name a file
SERVED = {name: one for name, one in ANALYSES.items() if name != "experts"}


class Answer(BaseModel):
    title: str
    notes: list[str] = Field(description="With no rows, they say what is lacking")
    rows: list[dict[str, Any]]


class Problem(BaseModel):
    detail: str


class Version(BaseModel):
    version: str


class Renaming(BaseModel, extra="forbid"):
    style: str = Field(max_length=200)
    codebook: str | None = Field(None, max_length=200)
    name: str = Field(max_length=names.MAX_NAME, description="An empty one restores ours")


class Silence(BaseModel, extra="forbid"):
    days: int = Field(90, ge=0, le=36500, description="0 ends a silence")


class Acknowledgement(BaseModel, extra="forbid"):
    acknowledged: bool = True


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem} for status in (400, 401, 403, 404, 413, 422, 503)
}
_OR_CSV: dict[int | str, dict[str, Any]] = {
    200: {"model": Answer, "content": {"text/csv": {"schema": {"type": "string"}}}}
}
_PHOTO_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
AlertId = Annotated[str, Path(pattern="^[0-9a-f]{16}$")]


def open_options(analysis: Analysis) -> list[str]:
    return [one for one in analysis.options.split() if one not in _NAME_FILES]


async def uploaded(request: Request) -> Any:
    with tempfile.TemporaryFile() as file:
        async for chunk in request.stream():
            file.write(chunk)
        yield file


def routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/api", responses=PROBLEMS)
    for name, analysis in SERVED.items():
        router.get(f"/{name}", name=name, summary=analysis.summary, responses=_OR_CSV)(
            _asking(desk, analysis)
        )
    searching = _asking(desk, ANALYSES["search"], by_upload=True)
    router.post("/search", name="search by photo", responses=_OR_CSV, openapi_extra=_PHOTO_BODY)(
        searching
    )

    @router.get("/version")
    def version() -> Version:
        """Changes whenever an answer may have."""
        return Version(version=desk.version())

    @router.get(
        "/outfits/{photo_id}/{person}",
        response_class=Response,
        responses={200: {"content": {"image/jpeg": {}}}},
    )
    def thumbnail(
        photo_id: Annotated[str, Path(pattern="^[0-9a-f]{32}$")],
        person: Annotated[int, Path(ge=0, lt=2**16)],
    ) -> Response:
        with desk.store() as store:
            for jpeg in thumbnails(store, [f"{photo_id}/{person}"]).values():
                return Response(jpeg, media_type="image/jpeg")
        raise UnknownError("there is no picture of that outfit")

    @router.post("/names", status_code=204)
    def rename(renaming: Renaming) -> None:
        with desk.store() as store:
            streets = Streets(store, Question(codebook=renaming.codebook))
            style = streets.style_named(renaming.style, labels=())
            names.rename(store.database, streets.book, style.level, int(style.id), renaming.name)

    @router.post("/alerts/{alert_id}/silence", status_code=204)
    def silence(alert_id: AlertId, wish: Silence) -> None:
        with desk.store() as store:
            alert, now = alert_by_id(store.database, alert_id), datetime.now(UTC)
            silences.silence(store.database, alert, now, now + timedelta(wish.days))

    @router.post("/alerts/{alert_id}/acknowledgement", status_code=204)
    def acknowledge(alert_id: AlertId, wish: Acknowledgement) -> None:
        with desk.store() as store:
            alert = alert_by_id(store.database, alert_id)
            silences.acknowledge(store.database, alert, wish.acknowledged)

    return router


def _asking(desk: Desk, analysis: Analysis, by_upload: bool = False) -> Callable[..., Response]:
    fields: dict[str, Any] = {
        name: (Question.model_fields[name].annotation, Question.model_fields[name])
        for name in open_options(analysis)
    }
    fields["format"] = Literal["json", "csv"], "json"
    Options = create_model(
        f"{analysis.name.title()}Options", __config__={"extra": "forbid"}, **fields
    )

    def ask(
        options: Annotated[Options, Query()],
        photo: Annotated[IO[bytes] | None, Depends(uploaded if by_upload else lambda: None)],
    ) -> Response:
        given = BaseModel.model_dump(options, exclude_defaults=True) | (
            {"photo": photo} if photo else {}
        )
        as_csv = given.pop("format", None)
        try:
            with desk.store() as store:
                frame = desk.ask(store, analysis.name, given)
        except TooLittleError as error:
            frame = answer(DataFrame(), analysis.summary, str(error))
        if as_csv:
            return _csv(frame, analysis.name)
        return JSONResponse(
            {"title": frame.attrs["title"], "notes": frame.attrs["notes"], "rows": records(frame)}
        )

    return ask


def _csv(frame: DataFrame, name: str) -> Response:
    write_csv(text := io.StringIO(), map(msgspec.json.encode, records(frame)), lambda: list(frame))
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(text.getvalue(), headers=headers, media_type="text/csv")


def status_of(error: UserError) -> int:
    if isinstance(error, OutageError):
        return 503
    return 404 if isinstance(error, UnknownError | TooLittleError) else 422
