"""Calls offloading libraries in turn, and checks that LLVM's libomptarget never came in."""

import ctypes
import sys
from pathlib import Path

libraries = [ctypes.CDLL(path) for path in sys.argv[1:]]
for turn in 1, 2, 3:
    for library in libraries:
        calls = ctypes.c_int()
        assert library.lib_increment(41, ctypes.byref(calls)) == 42
        assert calls.value == turn

mapped = Path("/proc/self/maps").read_text()
assert "libtenure_runtime.so" in mapped
assert "libomptarget.so" not in mapped and "libLLVM" not in mapped
