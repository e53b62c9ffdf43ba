"""Starting the dashboard's server."""

import asyncio
import errno
import os
import socket
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from ..core.access import tokens
from ..core.errors import InputError
from ..core.workspace import Session
from .guard import Guard, is_loopback

HERE = Path(__file__).parent
GUARDED = "TEXSOM_GUARDED"
"""Set to `token` or `open` in the process of a server that has the guard in front of it."""


def serve(
    ws: Session, host: str, port: int, *, token: bool, hosts: Sequence[str], browser: bool, say: Callable[[str], None]
) -> None:
    """Serve until interrupted. Any address but loopback, and any further host name, brings the token with it."""
    _check_free(host, port)
    import streamlit as st
    from starlette.middleware import Middleware

    token = token or bool(hosts) or not is_loopback(host)
    os.environ.update({"TEXSOM_WORKSPACE": str(ws.files.root), GUARDED: "token" if token else "open"})
    shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
    link = f"http://{shown}:{port}/"
    lines = [f"Workspace: {ws.files.root}", f"texsom is at {link}"]
    if token:
        secret = tokens(ws)
        lines[1:] = [f"Your link (keep it to yourself): {link}?token={secret.owner}"]
        lines.append(f"Link for reviewers:              {link}?token={secret.reviewer}")
        if hosts or shown == "localhost":
            lines.append(f"From elsewhere, put {'your proxy' if hosts else socket.gethostname()} in place of {shown}.")
        link += f"?token={secret.owner}"

    @asynccontextmanager
    async def announce(_app: object) -> AsyncIterator[None]:
        say("\n".join([*lines, "Press Ctrl-C to stop. Studies carry on without the dashboard."]))
        if browser:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, link)
        yield

    allowed = [*hosts, host] if hosts and not is_loopback(host) else hosts if is_loopback(host) else None
    guard = Middleware(Guard, files=ws.files, token=token, hosts=allowed)
    config = dict(_flattened(tomllib.loads((HERE / ".streamlit" / "config.toml").read_text("utf-8"))))
    # The guard checks the host on every route, where Streamlit's own list covers only the websocket.
    config |= {"server.address": host, "server.port": port, "server.allowedHosts": ["*"]}
    st.App(HERE / "app.py", middleware=[guard], lifespan=announce).run(config=config)


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by a texsom that is already running. Open http://localhost:{port}/ to "
                f"see, or choose another port: texsom --port {port % 65_535 + 1}"
            ) from None
        raise InputError(
            f"texsom cannot listen on {host}:{port} ({error.strerror}). Check --host and --port."
        ) from None


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
