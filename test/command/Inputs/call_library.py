import ctypes
import sys

calls = ctypes.c_int()
assert ctypes.CDLL(sys.argv[1]).lib_increment(41, ctypes.byref(calls)) == 42
assert calls.value == 1
