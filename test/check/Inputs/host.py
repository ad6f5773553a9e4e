"""Checks each case of host.c, and then the same case with the finding's advice followed.

  host.py FOLDER COMPILER [FLAG...]

A case's comment has its kind, its variable and some words of its advice, or else "none". The
finding must be the only one, and be at the line that is marked `here`.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r"^// (?:none|([\w-]+) (\S+): ([^\n]*))\nstatic int (\w+)\(.*?^\}\n",
                  re.MULTILINE | re.DOTALL)

folder, *compiler = sys.argv[1:]
file = Path(__file__).with_suffix(".c")
source = file.read_text()
cases = list(CASE.finditer(source))
Path(folder).mkdir(parents=True, exist_ok=True)
program, findings_file = Path(folder, "host"), Path(folder, "findings.jsonl")
subprocess.run([*compiler, file, "-o", program,
                "-DCASES=" + " ".join(f"CASE({case[4]})" for case in cases)], check=True)


def check(*arguments):
    run = subprocess.run(
        ["tenure", "check", "--strict", "--findings", findings_file, "--", program, *arguments],
        capture_output=True, text=True, timeout=120, check=False)
    return run, [json.loads(line) for line in findings_file.read_text().splitlines()]


def is_right(case, found):
    kind, variable, advice, _ = case.groups()
    line = source.count("\n", 0, source.index("// here", case.start(), case.end())) + 1
    return (len(found) == 1 and found[0]["kind"] == kind
            and (found[0]["variable"] or "-") == variable and advice in found[0]["advice"]
            and f"host.c:{line}:" in found[0]["location"])


wrong = 0
for case in cases:
    name = case[4]
    run, found = check(name, "mended")
    failures = [run] * (run.returncode != 0 or bool(found) or "been missed" in run.stderr)
    if case[1]:
        run, found = check(name)
        failures += [run] * (run.returncode == 0 or not is_right(case, found))
    print(f"{name}: {'WRONG' if failures else 'right'}", *(each.stderr for each in failures))
    wrong += bool(failures)
sys.exit(wrong != 0 or len(cases) < 25)
