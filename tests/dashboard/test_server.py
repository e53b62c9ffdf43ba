import socket
import subprocess
import sys

import psutil
import pytest
from serving import serving

from texsom.core.access import tokens
from texsom.core.workspace import open_workspace

ROUTES = [
    "/",
    "/compare",
    "/media/any.jpg",
    "/_stcore/host-config",
    "/_stcore/metrics",
    "/favicon.png",
    "/_stcore/health/../metrics",
]


def cookie(server, token):
    return server.get(f"/?token={token}").getheader("set-cookie").split(";")[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "ws"


@pytest.fixture(scope="module")
def guarded(folder):
    with serving(folder, "--allowed-host", "texsom.test") as server:
        yield server


def test_by_default_only_loopback_is_served_and_only_under_its_own_name(tmp_path):
    with serving(tmp_path / "ws") as server:
        listening = {
            c.laddr.ip
            for child in psutil.Process().children()
            for c in child.net_connections()
            if c.laddr.port == server.port
        }
        assert listening == {"127.0.0.1"}
        assert (server.get("/").status, server.get("/", Host=f"localhost:{server.port}").status) == (200, 200)
        assert server.get("/", Origin="http://elsewhere.test").getheader("access-control-allow-origin") is None
        assert {server.get(route, Host="elsewhere.test").status for route in ROUTES} == {400}
        assert server.socket_status(Origin=server.url[:-1]) == 101
        assert server.socket_status(Host="elsewhere.test") == server.socket_status(Origin="http://127.0.0.1:1") == 403


def test_no_token_gets_no_data(guarded):
    stranger = cookie(guarded, guarded.tokens[0]).split("=")[0] + "=wrong"
    for headers in ({}, {"Cookie": stranger}, {"X_Texsom_Role": "owner"}):
        assert {guarded.get(route, **headers).status for route in ROUTES} == {401}
        assert guarded.get("/_stcore/upload_file/a/b", "PUT", **headers).status == 401
        assert guarded.socket_status(**headers) == 403
    assert guarded.get("/?token=").status == guarded.get("/?token=%C3%A9").status == 401


def test_a_token_becomes_a_cookie_and_leaves_the_url(guarded):
    response = guarded.get(f"/compare?study=1&token={guarded.tokens[1]}")
    assert (response.status, response.getheader("location")) == (303, "/compare?study=1")
    assert "HttpOnly" in response.getheader("set-cookie")
    held = cookie(guarded, guarded.tokens[1])
    assert (guarded.get("/", Cookie=held).status, guarded.socket_status(Cookie=held)) == (200, 101)


def test_behind_a_proxy(guarded):
    through = {"Host": "texsom.test", "X_Forwarded_Proto": "https"}
    assert "Secure" in guarded.get(f"/?token={guarded.tokens[0]}", **through).getheader("set-cookie")
    held = cookie(guarded, guarded.tokens[0])
    assert guarded.socket_status(Cookie=held, Origin="https://texsom.test", **through) == 101
    assert guarded.socket_status(Cookie=held, Origin="https://texsom.test") == 101
    assert guarded.get("/", Cookie=held, Host="elsewhere.test").status == 400


def test_tokens_survive_a_restart_and_can_be_replaced(guarded, folder):
    with serving(folder, "--token") as restarted:
        assert restarted.tokens == guarded.tokens
    held = cookie(guarded, guarded.tokens[0])
    fresh = tokens(open_workspace(folder), replace=True)
    assert guarded.get("/", Cookie=held).status == guarded.get(f"/?token={guarded.tokens[1]}").status == 401
    assert guarded.get(f"/?token={fresh.reviewer}").status == 303


def test_any_address_but_loopback_brings_the_token(tmp_path, monkeypatch):
    import streamlit as st

    from texsom.dashboard import server

    guards = []
    monkeypatch.setattr(server, "_check_free", lambda host, port: None)
    monkeypatch.setattr(server.os, "environ", {})
    monkeypatch.setattr(
        st, "App", lambda *_, middleware, **__: guards.extend(middleware) or type("Idle", (), {"run": dict})()
    )
    for host in ("0.0.0.0", "::", "lab-computer", "localhost", "::1"):
        server.serve(open_workspace(tmp_path), host, 8501, token=False, hosts=[], browser=False, say=print)
    assert [guard.kwargs["token"] for guard in guards] == [True, True, True, False, False]


def test_a_port_in_use_says_what_to_do(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [sys.executable, "-m", "texsom", "--port", str(port), "--no-browser", "--workspace", tmp_path]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert f"Port {port} is in use" in done.stderr
    assert "texsom --port" in done.stderr
