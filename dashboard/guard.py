"""The check in front of every route of the server, the websocket and images included."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.access import role_of
from ..core.packing import digest
from ..store.files import Files

ROLE_HEADER = "x-texsom-role"
HEALTH_PATH = "/_stcore/health"
COOKIE_DAYS = 90


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """ASGI middleware. It tells the pages who is asking through a header, which it never takes from the client.

    `hosts` are the names besides loopback's under which the server may be addressed; None allows any.
    """

    def __init__(self, app: ASGIApp, files: Files, token: bool, hosts: Collection[str] | None) -> None:
        self.app, self.files, self.token = app, files, token
        self.hosts = None if hosts is None else {host.lower() for host in hosts}
        # Cookies ignore ports, so two workspaces on one machine need two names.
        self.cookie = f"texsom-{digest(str(files.root))[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        held = request.cookies.get(self.cookie)
        role = role_of(self.files, held) if self.token else "owner"
        if (answer := self._answer(request, role)) is not None:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await answer(scope, receive, send)

        async def receive_while_valid() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive" and self.token and role_of(self.files, held) != role:
                await send({"type": "websocket.close", "code": 1008})
                return {"type": "websocket.disconnect", "code": 1008}
            return message

        headers = MutableHeaders(scope=scope)
        headers[ROLE_HEADER] = role or ""
        if scope["type"] == "websocket":
            # It has been checked. Behind a proxy, Streamlit's own check would look up this machine's public address.
            del headers["origin"]
        return await self.app(scope, receive_while_valid, send)

    def _answer(self, request: HTTPConnection, role: str | None) -> Response | None:
        """What to say in place of the application, if anything."""
        host = request.headers.get("host", "")
        if self.hosts is not None and not (is_loopback(name := _name(f"//{host}")) or name in self.hosts):
            return PlainTextResponse("This host name is not allowed. Start texsom with --allowed-host for it.", 400)
        origin = request.headers.get("origin")
        if request.scope["type"] == "websocket" and origin and not self._is_own(origin, host):
            return PlainTextResponse("A page from another site may not connect.", 403)
        if not self.token or (request.scope["type"] == "http" and request.scope["path"] == HEALTH_PATH):
            return None
        if (offered := request.query_params.get("token")) is not None:
            if role_of(self.files, offered):
                return self._exchange(request, offered)
        elif role:
            return None
        return PlainTextResponse("This texsom needs a current link with a token. Ask whoever started it.", 401)

    def _is_own(self, origin: str, host: str) -> bool:
        """A page on another port of this machine is another site too."""
        return origin.partition("://")[2].lower() == host.lower() or _name(origin) in (self.hosts or ())

    def _exchange(self, request: HTTPConnection, token: str) -> Response:
        """Swap the token for a cookie that scripts cannot read, so that a link copied later carries no rights."""
        query = request.url.remove_query_params("token").query
        response = RedirectResponse("/" + request.scope["path"].lstrip("/\\") + (f"?{query}" if query else ""), 303)
        secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(self.cookie, token, max_age=COOKIE_DAYS * 86_400, httponly=True, secure=secure)
        response.headers["cache-control"] = "no-store"
        return response


def _name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
