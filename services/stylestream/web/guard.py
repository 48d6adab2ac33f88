"""Who may ask. On loopback that is this machine's own pages; anywhere else it takes a token."""

import hashlib
import ipaddress
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from stylestream.errors import UserError
from stylestream.images import MAX_FILE_BYTES
from stylestream.serving import bearer_of, is_token
from stylestream.settings import Settings
from stylestream.web.rendering import render

_COOKIE = "stylestream"
_SHORTEST_TOKEN = 16
_MAX_FORM_BYTES = 2**14
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    return False


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._token = settings.dashboard_token.get_secret_value()
        self._pass = hashlib.sha256(f"cookie:{self._token}".encode()).hexdigest()
        if (self._token or not is_loopback(settings.dashboard_host)) and len(
            self._token
        ) < _SHORTEST_TOKEN:
            raise UserError(
                f"set STYLESTREAM_DASHBOARD_TOKEN to {_SHORTEST_TOKEN} characters or more: "
                "any address but loopback needs one"
            )

    async def __call__(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or await self._login(request) or await answer(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        host, origin = headers.get("Host", ""), headers.get("Origin")
        # Another site's name can be made to lead to loopback. It cannot get our cookie.
        if not self._token and not is_loopback(_name_in(host)):
            return _error(403, "open the dashboard as localhost, or set a dashboard_token")
        foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        followed_link = request.method == "GET" and headers.get("Sec-Fetch-Mode") == "navigate"
        if (origin and origin.partition("://")[2] != host) or (foreign and not followed_link):
            return _error(403, "another site may not ask the dashboard")
        most = MAX_FILE_BYTES if request.url.path.endswith("/search") else _MAX_FORM_BYTES
        if "Transfer-Encoding" in headers or int(headers.get("Content-Length", 0)) > most:
            return _error(413, f"a body must state its length, of {most:,} bytes at most")
        return None

    async def _login(self, request: Request) -> Response | None:
        """None if the request may go on."""
        bearer, cookie = (
            bearer_of(request.headers.get("Authorization", "")),
            request.cookies.get(_COOKIE, ""),
        )
        path = request.scope["path"]
        if (
            not self._token
            or is_token(bearer, self._token)
            or is_token(cookie, self._pass)
            or path.startswith("/static/")
        ):
            return None
        is_page = "text/html" in request.headers.get("Accept", "")
        if not is_page:
            return _error(401, "send the header Authorization: Bearer TOKEN")
        tried = (
            request.method == "POST"
            and int(request.headers.get("Content-Length", 0)) <= _MAX_FORM_BYTES
        )
        form = parse_qs((await request.body()).decode(errors="replace")) if tried else {}
        if not is_token(form.get("token", [""])[0].strip(), self._token):
            return HTMLResponse(render("login.html", wrong=tried), 401)
        here = "/" + path.lstrip("/\\") + f"?{request.url.query}".removesuffix("?")
        welcome = RedirectResponse(here, 303)
        secure = request.headers.get("Origin", "").startswith("https:")
        welcome.set_cookie(_COOKIE, self._pass, httponly=True, samesite="lax", secure=secure)
        return welcome


def _name_in(host: str) -> str | None:
    with suppress(ValueError):
        return None if "@" in host else urlsplit(f"//{host}").hostname
    return None


def _error(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
