"""%sweep: runs each command once for every driver call that it makes, and fails that call.

On the host device the plugin's system calls take the place of a driver's.
"""

import argparse
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "test/lit"))
from configurations import BY_NAME, DEVICES  # noqa: E402

# Each release call, and what it leaves live when it fails: in our ledger, and in the driver's.
RELEASES = {
    "close": ("descriptor", ""),
    "dlclose": ("module library", ""),
    "munmap": ("mapping", ""),
    "cuCtxDisablePeerAccess": ("mapping", ""),
    "cuDevicePrimaryCtxRelease": ("context", "context"),
    "cuEventDestroy": ("event", "event"),
    "cuMemFree": ("allocation", "allocation"),
    "cuMemFreeHost": ("allocation", "pinned"),
    "cuMemHostUnregister": ("pin", "pinned"),
    "cuModuleUnload": ("module", "module function"),
    "cuStreamDestroy": ("stream", "stream"),
    "hsa_amd_memory_pool_free": ("allocation", "allocation pinned"),
    "hsa_amd_memory_unlock": ("pin", "pinned"),
    "hsa_code_object_reader_destroy": ("code_reader", "code_object_reader"),
    "hsa_executable_destroy": ("module", "executable"),
    # A queue has a ring and a doorbell.
    "hsa_queue_destroy": ("queue", "queue pinned signal"),
    "hsa_shut_down": ("driver", "runtime"),
    "hsa_signal_destroy": ("signal", "signal"),
}
# A CUDA release first makes its context current, and cannot be made if that fails.
RELEASES["cuCtxPushCurrent"] = ("allocation event mapping module pin stream",
                                "allocation event function module pinned stream")

# What all of a plugin's devices share.
OF_NO_DEVICE = "releasing the (driver|library|signal):"

# Only a kernel's fault leads to the first (teardown_after_a_trap.test). The software GPU does not
# count the others, which every message uses.
UNSEEN = {"hsa_queue_inactivate", "cuGetErrorName", "cuGetErrorString",
          "hsa_queue_load_read_index_scacquire"}  # needs a full queue, and cannot fail
# These need another library's memory, or a kernel that is still running. The unit tests have both.
UNSEEN |= {"cuMemcpyAsync", "cuPointerGetAttributes", "hsa_amd_svm_attributes_set",
           "hsa_amd_signal_async_handler"}
PROFILE_TABLE = re.compile(r"^(tenure: profile.*| +(count|nothing|\d+) .*)\n", re.MULTILINE)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--build", type=Path, required=True)
parser.add_argument("--configuration", choices=BY_NAME, required=True)
parser.add_argument("--complete", action="store_true",
                    help="the commands must reach every function that the plugin can call")
parser.add_argument("commands", nargs="+", type=shlex.split)
arguments = parser.parse_args()
configuration = BY_NAME[arguments.configuration]
_, plugin, driver = DEVICES[configuration.device]


class Run:
    def __init__(self, command, call):
        shim = "" if driver else arguments.build / "test/guarantees/libfailing_system.so"
        environment = {"TENURE_SIM_FAIL_CALL": str(call), "FAIL_SYSTEM_CALL": str(call),
                       "LD_PRELOAD": f"{shim}:{os.environ.get('TENURE_SANITIZER_RUNTIME', '')}"}
        with tempfile.NamedTemporaryFile("r") as reports:
            ended = subprocess.run(
                [arguments.build / "bin/tenure", "run", *configuration.launch_options,
                 "--report", reports.name, "--sim-report", reports.name, "--", *command],
                env=os.environ | environment, capture_output=True, text=True, timeout=120)
            self.reports = [json.loads(line) for line in reports]
        self.status, self.output = ended.returncode, re.sub(PROFILE_TABLE, "", ended.stderr)
        failed = re.search(r"failing call \d+, (\w+?)(_v2)?,", self.output)
        self.failed_function = failed and failed[1]
        if self.failed_function == "hsa_queue_destroy":
            self.output = re.sub(r".*queue \d+ has not been destroyed\n", "", self.output, count=1)
        self.messages = re.findall(r"^(?:refused|tenure: error|tenure: warning): (.*)",
                                   self.output.replace("\n  ", " "), re.MULTILINE)

    def complaints(self):
        is_aborted = self.status in (-signal.SIGABRT, 1) and re.search(
            r"fatal error|tenure: error", self.output)
        if self.status not in (0, 2) and not is_aborted or "terminate called" in self.output:
            yield f"it ended with {self.status}"
        if re.search(r"^(wrong:|line \d+:)|violation|Sanitizer|runtime error", self.output, re.M):
            yield "a result was wrong, or the driver was misused"
        if self.status != 0 or self.messages:
            yield from self.check_message()
        if not is_aborted:
            yield from self.check_nothing_is_live()

    def check_message(self):
        if len(self.messages) != 1:
            yield f"there are {len(self.messages)} messages"
        elif (self.failed_function, self.messages[0]) == ("aligned_alloc", "out of memory"):
            pass  # The call was operator new's, and more words would need memory.
        elif not re.search(f"{self.failed_function} failed: .", self.messages[0]):
            yield "the message does not give the call and the driver's error"
        elif self.reports_of("plugin") and not re.match(r"\w+ing ", self.messages[0]):
            yield "the message does not give the operation"
        elif self.reports_of("plugin") and \
                not re.search(rf"{plugin} device \d|{OF_NO_DEVICE}", self.messages[0]):
            yield "the message does not give the device"

    def reports_of(self, kind):
        return [report for report in self.reports if kind in report]

    def check_nothing_is_live(self):
        ours, drivers = map(str.split, RELEASES.get(self.failed_function, ("", "")))
        for report in self.reports_of("plugin"):
            live = {kind for kind, tally in report["resources"].items()
                    if tally["acquired"] != tally["released"]}
            if report["live"] > 1 or live - set(ours):
                yield f"the ledger shows {report['live']} live: {live}"
        for report in self.reports_of("driver"):
            # A module has any number of functions.
            if live := {kind: count for kind, count in report["live"].items()
                        if count > (kind in drivers) and not (kind == "function" in drivers)}:
                yield f"the driver shows these live: {live}"

    def functions_called(self):
        return {name.removesuffix("_v2") for report in self.reports_of("driver")
                for name in report["calls"]} | {self.failed_function}


def functions_of_plugin():
    if not driver:
        shim = Path(__file__).with_name("failing_system.c").read_text()
        return set(re.findall(r"^FALLIBLE\([^,]+, (\w+)", shim, re.MULTILINE))
    symbols = (ROOT / f"dynamic_{driver}/symbols.def").read_text()
    names = re.findall(r"^TENURE\w+\(\w+, (\w+)", symbols, re.MULTILINE)
    return set(names) - UNSEEN


outcomes, reached, faults = Counter(), set(), 0
for command in arguments.commands:
    call = 0
    while (run := Run(command, call := call + 1)).failed_function:
        reached |= run.functions_called()
        outcomes["a message" if run.messages else "a right result"] += 1
        if complaints := list(run.complaints()):
            faults += 1
            print(f"FAULT {command[-1]}, call {call}: {'; '.join(complaints)}\n{run.output}")
    # The last run outlasted its calls, so nothing was failed.
    if call == 1 or run.status != 0 or run.output or list(run.check_nothing_is_live()):
        sys.exit(f"{command} makes no call, or fails unprovoked: {run.reports}\n{run.output}")

print(f"{outcomes.total()} runs reached {len(reached)} functions: {dict(outcomes)}")
if arguments.complete and (missed := functions_of_plugin() - reached):
    sys.exit(f"never reached: {sorted(missed)}")
sys.exit(f"{faults} runs broke the promise" if faults else 0)
