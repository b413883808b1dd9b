"""One of the processes of `latticetag worker --processes N`. It is given a socket to serve on."""

import socket
import sys

from latticetag.streams.kafka.settings import Settings
from latticetag.streams.worker.launch import launch

if __name__ == "__main__":
    launch(Settings.load(), socket.socket(fileno=int(sys.argv[1])), is_child=True)
