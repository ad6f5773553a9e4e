"""Runs the commands in a page's console blocks, and compares their output with the page's.

Lines may come in another order, since standard output is buffered. `...` stands for any text.
"""

import re
import subprocess
import sys
from pathlib import Path

blocks = re.findall(r"^```console\n(.*?)^```", Path(sys.argv[1]).read_text(), re.M | re.S)
assert blocks
for step in re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]:
    command, *shown = step.splitlines()
    output = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            text=True, check=False).stdout
    patterns = [".*".join(map(re.escape, line.split("..."))) for line in shown]
    missing = [line for line, pattern in zip(shown, patterns)
               if not re.search(f"^{pattern}$", output, re.M)]
    extra = [line for line in output.splitlines()
             if not any(re.fullmatch(pattern, line) for pattern in patterns)]
    if missing or extra:
        sys.exit(f"$ {command}\n{output}\nmissing: {missing}\nnot shown: {extra}")
