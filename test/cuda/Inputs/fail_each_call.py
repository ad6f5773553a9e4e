"""Runs a program once for each driver call that it makes, with that call failing.

The program exits with 2 if it is told of an error, and has printed its result if it exits with 0.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# A failure of one of these may go unreported, and leave something behind.
RELEASES = ("cuCtxPushCurrent", "cuCtxPopCurrent", "cuModuleUnload", "cuDevicePrimaryCtxRelease")


def run(failing_call):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        result = subprocess.run(
            ["tenure", "run", "--sim", "nvidia", "--sim-report", report, "--", *sys.argv[1:]],
            capture_output=True, text=True, timeout=120,
            env={**os.environ, "TENURE_SIM_FAIL_CALL": str(failing_call)})
        return result, json.loads(report.read_text()) if report.exists() else None


whole, audit = run(0)
assert whole.returncode == 0 and whole.stdout and not any(audit["live"].values()), (whole, audit)
refusals = 0
for call in range(1, sum(audit["calls"].values()) + 1):
    result, report = run(call)
    context = f"call {call}: {result}\n{report}"
    assert (result.returncode == 2
            or (result.returncode, result.stdout) == (0, whole.stdout)), context
    refusals += result.returncode == 2
    if report is not None:
        assert not report["violations"], context
        assert (not any(report["live"].values())
                or any(name in result.stderr for name in RELEASES)), context
assert refusals > 10
