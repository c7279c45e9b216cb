"""Who may call the server, and with how much: Host, Origin, token and body size."""

import asyncio
import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hyperbole_engine import InputError

MAX_BODY = 256 * 1024  # Room for the longest text with every character escaped.
BODY_SECONDS = 30
_PROTECTED = ("/v1/", "/metrics")
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    token: str | None = None
    hosts: frozenset[str] = frozenset()  # Names beside the loopback ones.
    origins: frozenset[str] = frozenset()
    any_host: bool = False

    @classmethod
    def for_address(cls, host: str, token: str | None, hosts: Sequence[str], origins: Sequence[str]) -> "Access":
        token = (token or "").strip()  # HTTP drops the space around a header, so such a token could never match.
        if not token and not _is_loopback(host):
            raise InputError(f"other computers could reach {host}, so it needs a token: set HYPERBOLE_TOKEN")
        for origin in origins:
            if "*" in origin:
                raise InputError(f"{origin!r} has a wildcard; give --allow-origin once for each site")
            if "://" not in origin or urlsplit(origin).path not in ("", "/"):
                raise InputError(f"{origin!r} is not an origin, such as https://chat.example.com")
        if wildcard := next((name for name in hosts if "*" in name), None):
            raise InputError(f"{wildcard!r} has a wildcard; give --allow-host once for each name")
        # Elsewhere its names are unknown unless given, and the token is what stops a rebound DNS name.
        any_host = not _is_loopback(host) and not hosts
        return cls(
            token or None,
            frozenset(map(str.lower, hosts)),
            frozenset(o.rstrip("/").lower() for o in origins),
            any_host,
        )

    def refusal(self, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not (self.any_host or _is_loopback(name) or name in self.hosts):
            return 403, "this Host is not allowed; see --allow-host"
        if origin is not None and origin.lower() not in {*self.origins, f"http://{host}", f"https://{host}"}:
            return 403, "this Origin is not allowed; see --allow-origin"
        return None


class Gate:
    """The outermost layer: a web page must not be able to use a writer's local server."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        # A load balancer's probe calls a replica by its address.
        checked = scope["type"] == "http" and scope["path"] not in ("/healthz", "/readyz")
        refusal = self._access.refusal(Headers(scope=scope)) if checked else None
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_hardened)


class Limits:
    """The token and the body's size. It lies inside the CORS layer, so that an allowed page can read its answers."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def refuse(status: int, detail: str, **headers: str) -> None:
            await JSONResponse({"detail": detail}, status, headers)(scope, receive, send)

        headers = Headers(scope=scope)
        if self._token and scope["path"].startswith(_PROTECTED):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode("latin-1"), self._token.encode()):
                return await refuse(
                    401, "send the token as: Authorization: Bearer TOKEN", **{"WWW-Authenticate": "Bearer"}
                )
        body, more = b"", True
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while more:
                    if int(headers.get("content-length", 0)) <= MAX_BODY:
                        message = await receive()
                        if message["type"] == "http.disconnect":
                            return None
                        body, more = body + message.get("body", b""), message.get("more_body", False)
                    if max(len(body), int(headers.get("content-length", 0))) > MAX_BODY:
                        return await refuse(413, f"the body is over the limit of {MAX_BODY:,} bytes")
        except TimeoutError:
            return await refuse(408, f"the body did not arrive within {BODY_SECONDS} seconds")
        waiting: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        await self._app(scope, replay, send)
