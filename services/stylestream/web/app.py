"""The dashboard as an application: its guard, its API, its pages and their panels."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO, Annotated, Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from stylestream.analysis.answers import TooLittleError
from stylestream.errors import OutageError, UnknownError, UserError
from stylestream.serving import serving
from stylestream.settings import Settings
from stylestream.web import api
from stylestream.web.desk import Desk
from stylestream.web.guard import Guard
from stylestream.web.pages import PAGES
from stylestream.web.panels import in_the_browser, panel_html
from stylestream.web.rendering import link, render

STATIC = Path(__file__).with_name("static")
_LISTS = ("city", "brand")


@contextmanager
def dashboard(settings: Settings) -> Iterator[str]:
    """Yields its URL."""
    with closing(Desk(settings)) as desk:
        app = create_app(desk)
        desk.version()  # a missing store is told now, not on the first page
        with serving(app, settings.dashboard_host, settings.dashboard_port) as url:
            desk.prepare(_vega)
            yield url


def create_app(desk: Desk) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="StyleStream", version=version("stylestream"), docs_url=None, redoc_url=None
    )
    app.middleware("http")(Guard(desk.settings))
    app.include_router(api.routes(desk))
    app.exception_handler(UserError)(
        lambda _, error: JSONResponse({"detail": str(error)}, api.status_of(error))
    )
    app.exception_handler(RequestValidationError)(_invalid)
    for path in PAGES:
        app.get(path, include_in_schema=False)(_page(desk, path))

    @app.get("/panel/{name}", include_in_schema=False)
    def panel(name: str, request: Request) -> Response:
        return _panel(desk, name, request, {})

    @app.post("/panel/search", include_in_schema=False)
    def found(request: Request, photo: Annotated[IO[bytes], Depends(api.uploaded)]) -> Response:
        return _panel(desk, "search", request, {"photo": photo})

    @app.get("/static/vega.js", include_in_schema=False)
    def vega() -> Response:
        return Response(
            _vega(), headers={"Cache-Control": "max-age=86400"}, media_type="text/javascript"
        )

    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def _page(desk: Desk, path: str) -> Callable[[Request], Response]:
    def page(request: Request) -> Response:
        asked = request.query_params
        common: dict[str, Any] = {"path": path, "asked": asked, "pages": PAGES, "synthetic": False}
        try:
            with desk.store() as store:
                common["synthetic"] = store.is_synthetic()
                values = PAGES[path](store, asked)
        except UserError as error:
            lost = render(
                "pages/lost.html",
                title="Nothing to show",
                problem=_advice(error),
                panels=[],
                **common,
            )
            return HTMLResponse(lost, api.status_of(error))
        return HTMLResponse(render(f"pages/{PAGES[path].__name__}.html", **values, **common))

    return page


def _panel(desk: Desk, name: str, request: Request, more: dict[str, Any]) -> Response:
    """Also a failure is a panel, which says what to do."""
    if not (analysis := api.SERVED.get(name)):
        raise UnknownError(f"there is no panel {name!r}")
    asked = request.query_params
    options = {
        one: asked.getlist(one) if one in _LISTS else asked[one]
        for one in api.open_options(analysis)
        if asked.get(one)
    }
    try:
        with desk.store() as store:
            frame = desk.ask(store, name, options | more)
            csv = link(f"/api/{name}", **options, format="csv")
            return HTMLResponse(panel_html(store, frame, in_the_browser, csv))
    except UserError as error:
        failing = not isinstance(error, TooLittleError)
        return HTMLResponse(
            render(
                "panels/empty.html", title=analysis.summary, advice=_advice(error), failing=failing
            )
        )


def _advice(error: UserError) -> str:
    return (
        f"{error}. This is tried again once the store answers"
        if isinstance(error, OutageError)
        else str(error)
    )


def _invalid(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return Response(
        json.dumps({"detail": f"{first['loc'][-1]}: {first['msg']}"}),
        422,
        media_type="application/json",
    )


@cache
def _vega() -> str:
    """The very library that draws the files, so that no copy has to be kept or fetched."""
    import vl_convert

    return str(vl_convert.javascript_bundle())  # type: ignore[call-arg]
