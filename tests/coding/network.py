"""A network with nothing in it but loopback, and on that only the ports that a test lets through."""

import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.support import needs

# Runs in the new namespace, and keeps it alive. A socket stays in its namespace when it is handed to another process.
_HOLDER = """
import fcntl, socket, struct, sys
channel = socket.socket(fileno=0)
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
listeners = [socket.create_server(("127.0.0.1", int(port))) for port in sys.argv[1:]]
socket.send_fds(channel, [b"ready"], [listener.detach() for listener in listeners])
channel.recv(1)
"""


@contextmanager
def loopback_only(*ports):
    """Gives the words that start a program there."""
    unshare = [needs.program("unshare"), "--user", "--map-root-user", "--net"]
    ours, theirs = socket.socketpair()
    with theirs:
        holder = subprocess.Popen([*unshare, sys.executable, "-IS", "-c", _HOLDER, *map(str, ports)], stdin=theirs)
    with holder, ours, ExitStack() as stack:
        ready, descriptors, _, _ = socket.recv_fds(ours, 16, len(ports))
        if not ready:
            pytest.skip("needs permission to make user and network namespaces")
        for port, descriptor in zip(ports, descriptors, strict=True):
            listener = stack.enter_context(socket.socket(fileno=descriptor))
            stack.callback(listener.shutdown, socket.SHUT_RDWR)
            threading.Thread(target=_let_through, args=(listener, port), daemon=True).start()
        yield [needs.program("nsenter"), f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]


def _let_through(listener, port):
    with suppress(OSError):
        while True:
            threading.Thread(target=_relay, args=(listener.accept()[0], port), daemon=True).start()


def _relay(inside, port):
    with suppress(OSError), inside, socket.create_connection(("127.0.0.1", port)) as outside:
        back = threading.Thread(target=_copy, args=(outside, inside), daemon=True)
        back.start()
        _copy(inside, outside)
        back.join()


def _copy(source, target):
    with suppress(OSError):
        while chunk := source.recv(65536):
            target.sendall(chunk)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
