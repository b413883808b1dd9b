"""Loopback ports for the servers that tests start."""

import socket
import subprocess
import time

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


def is_open(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0


def wait_for_port(port: int, server: subprocess.Popen[bytes], timeout: float = 120) -> bool:
    """False if the server ended, or the time ran out, before it listened."""
    deadline = time.monotonic() + timeout
    while server.poll() is None and time.monotonic() < deadline:
        if is_open(port):
            return True
        time.sleep(0.05)
    return False
