"""Takes one thing at a time out of correct programs, and counts what `tenure check` then finds.

  mutants.py SOURCE FOLDER COMPILER [FLAG...]

It fails if an original gets a finding, or if under 95% of the mutants get the right kind.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r"^int case_(\w+)\(void\) \{\n.*?^\}\n", re.MULTILINE | re.DOTALL)

# What to take out, what to leave, and the kinds of finding that would be right.
MUTATIONS = [
    (r" reduction\([^)]*\)", "", "race"),
    (r"#pragma omp atomic.*", "", "race"),
    (r"#pragma omp barrier", "", "race"),
    (r"#pragma omp target update to.*", "", "stale,uninitialized"),
    (r"#pragma omp target update from.*", "", "lost"),
    (r"map\(tofrom", "map(to", "lost"),
    (r"map\(tofrom", "map(from", "uninitialized"),
    (r"map\(to :", "map(alloc :", "uninitialized"),
    (r"(?<!release : x\) )map\(from :", "map(alloc :", "lost"),
    (r"(?<=release : x\) )map\(from :", "map(release :", "lost"),
]


def variants(body):
    """Each is a description, the kinds that would be right, and a function."""
    yield "the original", None, body
    for pattern, replacement, kinds in MUTATIONS:
        for number, match in enumerate(re.finditer(pattern, body), 1):
            yield (f"'{match.group(0).strip()}' #{number} to '{replacement}'", kinds.split(","),
                   body[:match.start()] + replacement + body[match.end():])


def program(prelude, functions):
    """One for each case: a compiler takes far longer over all of them at once."""
    names = [f"variant_{index}" for index in range(len(functions))]
    return "".join([
        prelude, "#include <stdlib.h>\n",
        *(re.sub(r"case_\w+", name, body, count=1) for name, body in zip(names, functions)),
        f"int (*const variants[])(void) = {{{', '.join(names)}}};\n",
        "int main(int argc, char** argv) { prepare(); return !variants[atoi(argv[1])](); }\n"])


def check(binary, index):
    file = binary.with_suffix(".jsonl")
    run = subprocess.run(["tenure", "check", "--findings", file, "--", binary, str(index)],
                         capture_output=True, text=True, check=False, timeout=120)
    return run, [json.loads(line) for line in file.read_text().splitlines()]


def main(source, folder, compiler):
    folder.mkdir(exist_ok=True)
    mutants = found = alarms = 0
    for case in CASE.finditer(source):
        every = list(variants(case.group(0)))
        binary = folder / case.group(1)
        binary.with_suffix(".c").write_text(
            program(CASE.sub("", source), [body for _, _, body in every]))
        subprocess.run([*compiler, binary.with_suffix(".c"), "-o", binary], check=True)
        for index, (name, kinds, _) in enumerate(every):
            run, findings = check(binary, index)
            if kinds is None:
                if run.returncode != 0 or findings or "checked no kernels" in run.stderr:
                    alarms += 1
                    print(f"{binary.name} exits with {run.returncode}:\n{run.stderr}", flush=True)
                continue
            mutants += 1
            if any(one["kind"] in kinds and (one["kind"], one["severity"]) != ("race", "warning")
                   for one in findings):
                found += 1
            else:
                print(f"missed {binary.name} {index}, {name}", flush=True)
    print(f"found {found} of {mutants} mutants, with {alarms} false alarms")
    return alarms == 0 and mutants >= 100 and found >= 0.95 * mutants


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]).read_text(), Path(sys.argv[2]), sys.argv[3:]) else 1)
