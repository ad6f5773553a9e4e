"""scripts/offload-cc with a cache, since several configurations run the same programs.

The key covers the arguments, each file that they name, and the headers in Inputs folders.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from configurations import CACHE

ROOT = Path(__file__).resolve().parents[2]
COMPILER = ROOT / "scripts/offload-cc"

arguments = sys.argv[1:]
output = Path(arguments.pop(arguments.index("-o") + 1))

key = hashlib.sha256(repr(arguments).encode())
key.update(str((CACHE / f"llvm-{arguments[0]}/ready").stat().st_mtime).encode())
key.update(os.environ.get("TENURE_DEVICE_RUNTIME", "").encode())
for path in [COMPILER, *map(Path, arguments), *sorted(ROOT.glob("tools/cc/*")),
             *sorted(ROOT.glob("devicertl/**/*")), *sorted(ROOT.glob("test/*/Inputs/*.h"))]:
    if os.path.isfile(path):
        key.update(path.read_bytes())
cached = CACHE / "programs" / key.hexdigest()

output.unlink(missing_ok=True)
cached.parent.mkdir(exist_ok=True)
# A configuration that wants a program which another is building waits for it.
with open(f"{cached}.lock", "w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    if cached.exists():
        shutil.copy(cached, output)
    elif subprocess.run([COMPILER, *sys.argv[1:]]).returncode == 0:
        os.replace(shutil.copy(output, f"{cached}.{os.getpid()}"), cached)
    else:
        sys.exit(1)
