"""Compares the gfx9 decoder with llvm-objdump.

Given programs, it compares every instruction of their code objects: size, mnemonic, operands and
modifiers. Given none, it compares the mnemonic of every opcode in the decoder's tables.
"""

import argparse
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("listing", help="the gfx9_listing program")
parser.add_argument("processor", choices=["gfx906", "gfx90a", "gfx942"])
parser.add_argument("programs", nargs="*", type=Path)
arguments = parser.parse_args()
LLVM = 22 if arguments.processor == "gfx942" else 16

# The first word of each encoding, where its opcode goes, how many there are, and the other words.
ENCODINGS = [
    (0x80000000, 23, 96, []), (0xb0000000, 23, 29, []), (0xbe800000, 8, 256, []),
    (0xbf000000, 16, 128, []), (0xbf800000, 16, 128, []), (0xc0000000, 18, 256, [0]),
    (0x00000100, 25, 62, []), (0x7e000100, 9, 256, []), (0x7c000100, 17, 256, []),
    (0xd3800000, 16, 128, [0x18000100]), (0xd8000000, 17, 256, [0]), (0xdc000000, 18, 128, [0]),
    (0xdc004000, 18, 128, [0x7f0000]), (0xdc008000, 18, 128, [0x7f0000]),
    (0xe0000000, 18, 128, [0]), (0xd1c00000, 16, 448, [0x100]),
]
NOP = 0xbf800000
SPECIAL_REGISTERS = {"flat_scratch": 102, "vcc": 106, "m0": 124, "exec": 126}
APERTURES = {"src_shared_base": 1 << 48, "src_private_base": 2 << 48}
SELECTS = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"]
UNUSED = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"]
SCALES = {"mul:2": 1, "mul:4": 2, "div:2": 3}


def output(*command, stdin=b""):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def disassemble(path):
    """LLVM's instructions as (offset, words, mnemonic, the rest), and the code itself."""
    text = output(f"llvm-objdump-{LLVM}", "-dz", f"--mcpu={arguments.processor}", path).decode()
    code, instructions = b"", []
    for name, rest, words in re.findall(r"^\t(\S+) ?(.*?) *// \w+:((?: \w{8}\b)+)", text, re.M):
        words = [int(word, 16) for word in words.split()]
        instructions.append((len(code), words, re.sub("_(e32|e64|sdwa|dpp)$", "", name), rest))
        code += struct.pack(f"<{len(words)}I", *words)
    return instructions, code


def decode(code):
    lines = output(arguments.listing, arguments.processor, stdin=code).decode().splitlines()
    return {int(line.split()[0]): line.split()[1:] for line in lines}


def spellings(operand):
    """The ways in which the listing may write one of LLVM's operands."""
    for pattern, prefix in [(r"-(?![\d.])(.*)", "-"), (r"neg\((.*)\)", "-"), (r"\|(.*)\|", "|"),
                            (r"sext\((.*)\)", "^"), (r"lit\((.*)\)", "")]:
        if match := re.fullmatch(pattern, operand):
            return {prefix + inner for inner in spellings(match[1])}
    if match := re.fullmatch(r"([sva])\[?(\d+)(:\d+\])?", operand):
        return {f"v{int(match[2]) + 256}" if match[1] == "a" else match[1] + match[2]}
    if (pair := re.sub("_(lo|hi)$", "", operand)) in SPECIAL_REGISTERS:
        return {f"s{SPECIAL_REGISTERS[pair] + operand.endswith('_hi')}"}
    if operand in APERTURES:
        return {str(APERTURES[operand])}
    if "." in operand:
        return {str(int.from_bytes(struct.pack(f, float(operand)), "little")) for f in "efd"}
    value = int(operand, 0)
    signed = value - 2**16 if 2**15 <= value < 2**16 else value
    return {str(number % 2**bits) for number in (value, signed, value << 32) for bits in (32, 64)
            if number % 2**bits or not value}


def expected_fields(name, words, modifiers):
    """The listing's fields that LLVM's text decides."""
    def bits(key):
        return sum(int(bit) << i for i, bit in enumerate(given.get(key, "[0]")[1:-1].split(",")))

    given = dict((modifier + ":1").split(":")[:2] for modifier in modifiers)
    fields = {key: int(given.get(key, 0)) for key in ("offen", "idxen", "clamp")}
    fields["scale"] = sum(SCALES.get(modifier, 0) for modifier in modifiers)
    if re.match("(ds|flat|global|scratch|buffer)_", name) and "swizzle" not in name:
        fields["offset"] = sum(int(given.get(key, 0)) * weight for key, weight in
                               [("offset", 1), ("offset0", 1), ("offset1", 256)])
    if "_atomic_" in name or name.startswith("ds_") and "_rtn_" in name:
        fields["glc"] = int("glc" in given or "sc0" in given or "_rtn_" in name)
    if re.match("(flat|global|scratch|buffer)_load", name):
        fields["coherent"] = int(bool({"glc", "sc0", "sc1"} & given.keys()))
    fields |= {key: SELECTS.index(value) for key, value in given.items() if value in SELECTS}
    fields |= {key: UNUSED.index(value) for key, value in given.items() if value in UNUSED}
    if words[0] >> 23 == 0x1a7:
        fields |= {key: bits(key) for key in ("op_sel", "neg_lo", "neg_hi")}
    return fields


def disagreement(words, name, rest, ours):
    size, our_name, operands = int(ours[0]), ours[1], ours[2:8]
    fields = {key: int(value) for key, value in (field.split(":") for field in ours[8:])}
    if (size, our_name) != (4 * len(words), name):
        return "the size or the mnemonic"
    if words[0] >> 23 == 0x17f or re.match("s_[gs]etreg|s_set_gpr|buffer_(inv|wb)", name):
        is_branch = "branch" in name
        return "the target" if is_branch and int(rest) != fields["offset"] % 2**16 else None

    tokens = [token.rstrip(",") for token in rest.split()]
    count = rest.count(", ") + 1 if rest else 0
    theirs = [token for token in tokens[:count] if token != "off"]
    if name.startswith("s_load") and not theirs[-1].startswith("s"):
        if int(theirs.pop(), 0) != fields["offset"]:
            return "the offset"
    # LLVM's operands come in our order, but for a scalar offset, which it puts last.
    remaining = iter([*operands, operands[4]])
    for operand in theirs:
        if not any(candidate in spellings(operand) for candidate in remaining):
            return f"the operand {operand}"
    expected = expected_fields(name, words, tokens[count:])
    if name.startswith("scratch_"):
        expected["offen"] = int(tokens[name.startswith("scratch_load")] != "off")
    return next((key for key, value in expected.items() if fields[key] != value), None)


def compare_program(program, folder):
    contents = program.read_bytes()
    image = folder / "image"
    image.write_bytes(contents[contents.index(b"\x7fELF\x02\x01\x01\x40"):])
    instructions, code = disassemble(image)
    ours = decode(code)
    for offset, words, name, rest in instructions:
        what = disagreement(words, name, rest, ours[offset]) if offset in ours else "its start"
        yield name, what and f"{program.name}: {name} {rest}: {what} differs: {ours.get(offset)}"


def compare_tables(folder):
    # Each candidate has four words, so that a literal or a refusal does not disturb the next.
    words = [word for first, shift, count, others in ENCODINGS for number in range(count)
             for word in [first + (number << shift), *others, NOP, NOP, NOP][:4]]
    ours = decode(struct.pack(f"<{len(words)}I", *words))
    output(f"llvm-mc-{LLVM}", "-triple=amdgcn-amd-amdhsa", f"-mcpu={arguments.processor}",
           "-filetype=obj", "-o", folder / "all",
           stdin="".join(f".long {word}\n" for word in words).encode())
    theirs = {offset: (len(words) * 4, name)
              for offset, words, name, _ in disassemble(folder / "all")[0]}
    for offset in range(0, 4 * len(words), 16):
        size, name = int(ours[offset][0]), ours[offset][1]
        if name != "(unknown)":
            agrees = theirs.get(offset) == (size, name)
            yield name, None if agrees else f"{name} is {theirs.get(offset)} to LLVM"


with tempfile.TemporaryDirectory() as temporary:
    results = [result for program in arguments.programs
               for result in compare_program(program, Path(temporary))]
    if not arguments.programs:
        results = list(compare_tables(Path(temporary)))
complaints = [complaint for _, complaint in results if complaint]
print(*complaints[:20], sep="\n")
print(f"{len(results)} instructions, {len({name for name, _ in results})} mnemonics, "
      f"{len(complaints)} disagreements")
sys.exit(1 if complaints or not results else 0)
