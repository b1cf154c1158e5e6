"""Who may use the page: no other site, and away from loopback only whoever has the token."""

import json
import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse

MAX_UPLOAD_MB = 20
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def refusal(status: int, cause: str) -> Response:
    return JSONResponse({"error": cause}, status)


class Guard:
    def __init__(self, host: str, port: int) -> None:
        self._token = "" if host in _LOOPBACK_NAMES else secrets.token_urlsafe(18)
        self._cookie = f"uq_perception_{port}"  # a browser shares cookies between ports

    @property
    def query(self) -> str:
        """What the link must end with."""
        return f"?token={self._token}" if self._token else ""

    async def __call__(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request)
        if response and not request.url.path.startswith("/api/"):  # a person reads it
            cause = json.loads(bytes(response.body))["error"]
            response = PlainTextResponse(f"To use this page, {cause}.", response.status_code)
        response = response or self._welcome(request) or await answer(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers, is_reading = request.headers, request.method in ("GET", "HEAD")
        # A site can point a name of its own at this machine, and so pass for the same origin.
        if not self._token and request.url.hostname not in _LOOPBACK_NAMES:
            return refusal(403, "open it as localhost, or start `ui` with --host")
        is_foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        is_foreign |= headers.get("origin", "").partition("://")[2] not in ("", request.url.netloc)
        is_foreign |= headers.get("origin") == "null"
        if is_foreign and not (is_reading and request.url.path == "/"):  # a link may lead here
            return refusal(403, "open it by its own link, and not from another site")
        given = request.query_params.get("token") or request.cookies.get(self._cookie, "")
        if self._token and not secrets.compare_digest(given.encode(), self._token.encode()):
            return refusal(401, "open the link that `ui` printed, with its token")
        if is_reading:
            return None
        if "transfer-encoding" in headers:
            return refusal(411, "give the request's Content-Length")
        if int(headers.get("content-length", 0)) > MAX_UPLOAD_MB * 10**6:
            return refusal(413, f"a photo may have {MAX_UPLOAD_MB} MB at most; scale it down")
        return None

    def _welcome(self, request: Request) -> Response | None:
        """The token moves into a cookie, and so out of the address bar."""
        if not (self._token and request.url.path == "/" and "token" in request.query_params):
            return None
        response = RedirectResponse("/", 303)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return response
