"""%run: runs a program in a configuration, and proves whose plugin ran it and that all came back.

Offload falls back silently, so the program's own result proves neither.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from configurations import BY_NAME, DEVICES

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--build", type=Path, required=True)
parser.add_argument("--configuration", choices=BY_NAME, required=True)
parser.add_argument("--status", type=int, default=0, help="the exit status to expect")
parser.add_argument("--leftovers", action="store_true", help="the program leaves things behind")
parser.add_argument("command", nargs=argparse.REMAINDER)
arguments = parser.parse_args()
configuration = BY_NAME[arguments.configuration]
_, plugin, driver = DEVICES[configuration.device]


def require(condition, complaint):
    if not condition:
        sys.exit(f"run_checked: {complaint}")


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def check_ours(reports, audits):
    require(any(r["plugin"] == plugin and r["launches"] > 0 for r in reports),
            f"our {plugin} plugin launched nothing: {reports}")
    for report in reports:
        require(report["live"] == 0, f"resources are live: {report}")
        require(arguments.leftovers or not report["left_by_program"], f"leftovers: {report}")
    require(audits, "the exit audit did not run")
    for audit in audits:
        require(not any(audit.values()), f"/proc contradicts the ledger: {audit}")


def check_software_gpu(reports):
    require(any(r["driver"] == driver and r["kernels"] > 0 for r in reports),
            f"the software GPU ran nothing: {reports}")
    # LLVM's plugins are here to judge the software GPU, not the other way round.
    for report in reports if configuration.mode != "stock" else []:
        require(not report["violations"], f"violations: {report['violations']}")
        require(not any(report["live"].values()), f"live handles: {report['live']}")


def check_for_false_errors(findings):
    run = subprocess.run(
        [arguments.build / "bin/tenure", "check", *configuration.launch_options,
         "--findings", findings, "--", *arguments.command],
        capture_output=True, text=True, errors="replace", timeout=300)
    errors = [one["message"] for one in lines_of(findings) if one["severity"] == "error"]
    require(not errors and run.returncode == arguments.status,
            f"under tenure check the exit status is {run.returncode}: {errors}\n{run.stderr}")


with tempfile.TemporaryDirectory() as folder:
    report, sim_report, audit = (Path(folder, name) for name in ("report", "sim", "audit"))
    preloads = [os.environ.get("TENURE_SANITIZER_RUNTIME", ""),
                str(arguments.build / "test/lit/libexit_audit.so")]
    status = subprocess.run(
        [arguments.build / "bin/tenure", "run", *configuration.launch_options,
         "--report", report, "--sim-report", sim_report, "--", *arguments.command],
        env={**os.environ, "EXIT_AUDIT": str(audit), "LD_PRELOAD": ":".join(preloads)},
        timeout=300).returncode
    require(status == arguments.status, f"the exit status is {status}, not {arguments.status}")

    if configuration.mode == "stock":
        require(not lines_of(report), "our plugin ran in place of LLVM's")
    else:
        check_ours(lines_of(report), lines_of(audit))
    if driver:
        check_software_gpu(lines_of(sim_report))
    if configuration.is_checked and "TENURE_SANITIZER_RUNTIME" not in os.environ:
        check_for_false_errors(Path(folder, "findings"))
