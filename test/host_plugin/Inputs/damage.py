"""damage.py PROGRAM HOW OUTPUT: a copy of the program whose x86-64 image is damaged."""

import re
import shutil
import struct
import sys

program, how, output = sys.argv[1:]
data = bytearray(open(program, "rb").read())
start = data.index(b"\x7fELF\x02\x01", 1)
section_table, = struct.unpack_from("<Q", data, start + 0x28)
size = section_table + 64 * struct.unpack_from("<H", data, start + 0x3c)[0]

if how == "machine":
    struct.pack_into("<H", data, start + 0x12, 183)
elif how == "sections":
    struct.pack_into("<Q", data, start + 0x28, 1 << 40)
elif how == "kernel":
    data[start:start + size] = re.sub(rb"_main_l(?=\d)", b"_gone_l", data[start:start + size])
elif how == "truncated":
    wrapper = data.rfind(b"\x10\xff\x10\xad", 0, start)
    if wrapper >= 0:  # the size stands in the offload binary's entry
        at = data.index(struct.pack("<Q", size), wrapper + 32, start)
        struct.pack_into("<Q", data, at, size // 2)
    else:  # clang 14 has a pointer to the end, in a relocation; file offsets are addresses here
        end = struct.pack("<QQ", 8, start + size)
        data = data.replace(end, struct.pack("<QQ", 8, start + size // 2))

shutil.copy(program, output)
open(output, "wb").write(data)
