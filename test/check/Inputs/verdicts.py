"""Builds verdicts.c, deletes its source, and compares each case's verdict with the right one.

  verdicts.py FOLDER COMPILER [FLAG...]

A checking build must get every verdict. A plain build may have an excuse in its place, and is not
asked what only a checking build is told.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r"^// (none|(\w+) (\S+?))(, if told)?(?:; (.*))?\nstatic void (\w+)",
                  re.MULTILINE)

folder, *compiler = sys.argv[1:]
is_checking = "--check" in compiler
source = Path(__file__).with_suffix(".c").read_text()
cases = [case for case in CASE.findall(source)
         if is_checking or not (case[3] or "critical" in case[5])]

# The folder has the name of a device runtime's, and is not ASCII.
copy = Path(folder, "é", "libgomp", "verdicts.c")
copy.parent.mkdir(parents=True, exist_ok=True)
copy.write_text(source)
program, findings_file = Path(folder, "verdicts"), Path(folder, "findings.jsonl")
subprocess.run([*compiler, copy, "-o", program, *([] if is_checking else ["-DLACKS_CRITICAL"]),
                "-DCASES=" + " ".join(f"CASE({case[-1]})" for case in cases)], check=True)
copy.unlink()

wrong = 0
for _, kind, variable, _, advice, name in cases:
    run = subprocess.run(["tenure", "check", "--show-excused", "--findings", findings_file,
                          "--only", "race,barrier,uninitialized", "--", program, name],
                         capture_output=True, text=True, timeout=120, check=False)
    found = [json.loads(line) for line in findings_file.read_text().splitlines()]
    excuses = re.findall(r"the rule `(\S+)` excuses it", run.stderr)
    if not kind:
        is_right = run.returncode == 0 and not found and not (is_checking and excuses)
    elif found or is_checking:
        is_right = run.returncode == 1 and len(found) == 1 and all(
            (one["kind"], one["severity"]) == (kind, "error")
            and (variable == "-" or one["variable"] == variable)
            and (not is_checking or advice in one["message"]) for one in found)
    else:
        is_right = run.returncode == 0 and excuses
    is_right = is_right and "may have been missed" not in run.stderr
    print(f"{name}: {'right' if is_right else 'WRONG'}",
          *(f"({rule})" for rule in sorted(set(excuses))), flush=True)
    if not is_right:
        wrong += 1
        print(run.stderr, flush=True)
print(f"{len(cases) - wrong} of {len(cases)} verdicts are right")
sys.exit(wrong != 0 or len(cases) < 15)
