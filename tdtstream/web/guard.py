"""Who may ask what: tokens, and the defences against other sites' pages."""

import hashlib
import hmac
from base64 import b64decode
from contextlib import suppress
from enum import IntEnum
from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import SecretStr
from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tdtstream.settings.http import HttpSettings

MAX_BODY_BYTES = 4 * 1024 * 1024

_SAFE_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
#: A proxy on this machine connects from loopback, on behalf of a client that may be anywhere.
_PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
)


class Access(IntEnum):
    NONE = 0
    READ = 1
    EDIT = 2


class Guard:
    """Checks each request before its body is read, and leaves its `Access` in the request's state.

    Under ``/api/`` everything is closed unless opened here, so a new route cannot be forgotten.
    """

    def __init__(self, app: ASGIApp, settings: HttpSettings, on_loopback: bool) -> None:
        self._app = app
        self._settings = settings
        self._anonymous = anonymous_access(settings, on_loopback)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SAFE_HEADERS)
                # Static files are revalidated. Anything else may hold text that is taken down.
                headers["cache-control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        headers = Headers(scope=scope)
        access = self._access(headers, _is_feed(scope))
        scope.setdefault("state", {})["access"] = access
        refusal = self._refuse(scope, headers, access)
        await (refusal or self._app)(scope, receive, send_safely)

    def _access(self, headers: Headers, is_feed: bool) -> Access:
        is_proxied = any(name in headers for name in _PROXY_HEADERS)
        anonymous = Access.NONE if is_proxied else self._anonymous
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        if is_feed and scheme.lower() == "basic":
            offered = _password_in(offered)
        elif scheme.lower() != "bearer":
            return anonymous
        edits = _matches(offered, self._settings.edit_token)
        reads = _matches(offered, self._settings.read_token)
        return Access.EDIT if edits else Access.READ if reads else anonymous

    def _refuse(self, scope: Scope, headers: Headers, access: Access) -> Response | None:
        method, path = scope["method"], scope["path"]
        if self._anonymous and not self._is_own_name(headers.get("host", "")):
            return _refusal(403, "this host name is served only once http.read_token is set")
        if not path.startswith("/api/"):
            return None
        if _is_cross_site(headers):
            return _refusal(403, "requests from other sites' pages are refused")
        if access is Access.NONE and _is_feed(scope):
            return _refusal(401, "send http.read_token as the password", 'Basic realm="tdtstream"')
        if access is Access.NONE:
            return _refusal(401, "send http.read_token or http.edit_token as a bearer token")
        if method in ("GET", "HEAD"):
            return None
        if path != "/api/dry-run" and access is not Access.EDIT:
            return _refusal(403, "commands need http.edit_token as a bearer token")
        # No form can send a DELETE, and its body is never read.
        return None if method == "DELETE" else _refuse_body(headers)

    def _is_own_name(self, host: str) -> bool:
        """False for a name that its owner could point at this machine (DNS rebinding)."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._settings.host) or bool(ip_address(name))
        except ValueError:
            return False


def anonymous_access(settings: HttpSettings, on_loopback: bool) -> Access:
    if not on_loopback or settings.read_token:
        return Access.NONE
    return Access.READ if settings.edit_token else Access.EDIT


def _matches(offered: str, token: SecretStr | None) -> bool:
    # Comparing digests hides the token's length too.
    return token is not None and hmac.compare_digest(
        hashlib.sha256(offered.encode()).digest(),
        hashlib.sha256(token.get_secret_value().encode()).digest(),
    )


def _is_feed(scope: Scope) -> bool:
    """Whether this asks for an Atom feed, for which the token may come as a password.

    Feed readers cannot send a bearer token. Nothing else takes a password, because a browser
    would send it again by itself.
    """
    if scope["method"] not in ("GET", "HEAD"):
        return False
    if scope["path"] == "/api/digest":
        return QueryParams(scope["query_string"]).get("format") == "atom"
    return bool(scope["path"] == "/api/matches/feed.atom")


def _password_in(credentials: str) -> str:
    with suppress(ValueError):
        return b64decode(credentials).decode().partition(":")[2]
    return ""


def _is_cross_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _refuse_body(headers: Headers) -> Response | None:
    is_empty = headers.get("content-length", "0") == "0" and "transfer-encoding" not in headers
    if is_empty and "content-type" not in headers and "origin" not in headers:
        return None  # Not from a browser: those send an Origin with every POST.
    # No HTML form can send this type, and a script elsewhere would need a CORS grant.
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return _refusal(415, "the body must be application/json")
    if "content-length" not in headers or "transfer-encoding" in headers:
        return _refusal(411, "the request needs a Content-Length")
    if int(headers["content-length"]) > MAX_BODY_BYTES:
        return _refusal(413, f"the body is over the limit of {MAX_BODY_BYTES} bytes")
    return None


def _refusal(status: int, detail: str, challenge: str = "Bearer") -> Response:
    headers = {"www-authenticate": challenge} if status == 401 else None
    return JSONResponse({"detail": detail}, status, headers)
