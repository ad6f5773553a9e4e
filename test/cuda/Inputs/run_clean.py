"""%clean: runs a correct CUDA program, plainly and then checked.

The software GPU must have run its kernels and got everything back, and there must be no finding.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    report = Path(folder, "report")
    subprocess.run(
        ["tenure", "run", "--sim", "nvidia", "--sim-report", report, "--", *sys.argv[1:]],
        check=True, timeout=300)
    audit = json.loads(report.read_text())
assert audit["kernels"] > 0 and not audit["violations"] and not any(audit["live"].values()), audit

checked = subprocess.run(["tenure", "check", "--", *sys.argv[1:]], capture_output=True, text=True,
                         timeout=300)
assert checked.returncode == 0, checked.stderr
assert checked.stderr.endswith(": no errors, no warnings\n"), checked.stderr
