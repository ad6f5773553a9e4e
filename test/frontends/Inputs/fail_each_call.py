"""Runs `tenure load` once for each driver call that it makes, with that call failing."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

RETURNED_BY_PROGRAM = 1
COULD_NOT_RUN = 2


def run(failing_call):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        result = subprocess.run(
            sys.argv[1:], capture_output=True, text=True, timeout=120,
            env={**os.environ, "TENURE_SIM_FAIL_CALL": str(failing_call),
                 "TENURE_SIM_DEVICES": "1", "TENURE_SIM_REPORT": str(report)})
        return result, json.loads(report.read_text()) if report.exists() else None


_, whole = run(0)
refusals = 0
for call in range(1, sum(whole["calls"].values()) + 1):
    result, report = run(call)
    context = f"call {call}: status {result.returncode}\n{result.stderr}{report}"
    assert result.returncode in (RETURNED_BY_PROGRAM, COULD_NOT_RUN), context
    released_all = report is None or not any(report["live"].values())
    if result.returncode == COULD_NOT_RUN:
        assert released_all and "tenure: error: " in result.stderr, context
        refusals += 1
    else:
        # The program has run. A handle stays only if its release failed, and that is said.
        assert released_all or "tenure: error: " in result.stderr, context
assert refusals > 10
