"""Runs a command on a terminal, and prints its output with control characters spelled out."""

import os
import pty
import sys

written = bytearray()


def keep(descriptor):
    written.extend(chunk := os.read(descriptor, 4096))
    return b" " if chunk else b""


pty.spawn(sys.argv[1:], keep)
print(bytes(written))
