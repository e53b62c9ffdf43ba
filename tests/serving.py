"""A texsom server of the test's own, on loopback."""

import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

from studies.quick import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Server:
    port: int
    printed: str = ""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    @property
    def tokens(self):
        """The owner's and the reviewers', as they were printed."""
        return re.findall(r"token=(\S+)", self.printed)

    def get(self, path, method="GET", **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        with connection.getresponse() as response:
            response.body = b"" if response.status == 101 else response.read()
        connection.close()
        return response

    def socket_status(self, **headers):
        upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec_WebSocket_Version": "13"}
        return self.get("/_stcore/stream", Sec_WebSocket_Key="dGV4c29tIHRlc3Qga2V5IQ==", **upgrade, **headers).status

    def answers(self):
        try:
            return self.get("/_stcore/health").status == 200
        except OSError:
            return False


@contextmanager
def serving(workspace, *options, port=None, command=(sys.executable, "-m", "texsom"), cwd=None):
    server = Server(port or free_port())
    log = workspace.parent / f"server-{server.port}.log"
    arguments = [*command, "--no-browser", "--port", str(server.port), "--workspace", str(workspace), *options]
    with log.open("w") as output, subprocess.Popen(arguments, stdout=output, stderr=output, cwd=cwd) as process:
        try:
            wait_for(lambda: server.answers() or process.poll() is not None)
            server.printed = log.read_text()
            assert process.poll() is None, server.printed
            yield server
        finally:
            process.kill()
    assert "Traceback" not in log.read_text()
