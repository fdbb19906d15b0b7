"""Runs a command with a StatsD server of its own, and prints the last datagram that it got."""

import os
import socket
import subprocess
import sys

with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as server:
    server.bind(("127.0.0.1", 0))
    port = str(server.getsockname()[1])
    variables = {**os.environ, "AFL_STATSD": "1", "AFL_STATSD_PORT": port}
    subprocess.run(sys.argv[1:], env=variables, stdout=sys.stderr, check=True)
    server.setblocking(False)
    last = b""
    try:
        while True:
            last = server.recv(4096)
    except BlockingIOError:
        sys.stdout.buffer.write(last)
