"""Prints PTX whose kernel `k` keeps 100 values alive at once: registers.py TARGET VERSION"""

import sys

VALUES = range(100)
print(f".version {sys.argv[2]}\n.target {sys.argv[1]}\n.address_size 64")
print(".visible .entry k(.param .u64 p) { .reg .b64 %a; .reg .b32 %r<100>; ld.param.u64 %a, [p];")
print(*(f"ld.volatile.u32 %r{i}, [%a+{4 * i}];" for i in VALUES), sep="\n")
print(*(f"st.volatile.u32 [%a+{4 * i}], %r{99 - i};" for i in VALUES), sep="\n")
print("}")
