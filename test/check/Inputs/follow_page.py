"""follow_page.py PAGE...: does in the current folder what a reader of each page would do.

- A listing whose first line is a comment with a file's name is saved under that name.
- The commands of a `console` block are run, and must print the lines that it shows and no others.
  Their order is free, since standard output is buffered. `...` stands for any text, and so do
  addresses, the numbers of threads, and counts that depend on the compiler.
- A `diff` block is applied to the source file that a command has named last. `@@` parts its hunks.
"""

import re
import subprocess
import sys
from pathlib import Path

SOURCE_NAME = r"[\w-]+\.(?:c|cpp|cu|f90)\b"


def run(command):
    return subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, check=False)


def pattern_for(line):
    pieces = re.split(r"\.\.\.|0x[0-9a-f]{8,}|(?<=team )\d+|(?<=thread )\d+|(?<=block )\d+"
                      r"|[\d,]+(?= times| registers| instructions|% are)", line)
    return ".*".join(map(re.escape, pieces))


def compare(command, shown):
    output = run(command).stdout
    patterns = list(map(pattern_for, shown))
    missing = [line for line, pattern in zip(shown, patterns)
               if line.strip() != "..." and not re.search(f"^{pattern}$", output, re.M)]
    extra = [line for line in output.splitlines()
             if not any(re.fullmatch(pattern, line) for pattern in patterns)]
    if missing or extra:
        sys.exit(f"$ {command}\n{output}\nmissing: {missing}\nnot shown: {extra}")


def patch(path, diff):
    text = "\n" + path.read_text()
    for hunk in diff.split("@@\n"):
        old, new = ("\n" + "".join(line[1:] for line in hunk.splitlines(True) if line[0] != other)
                    for other in "+-")
        assert text.count(old) == 1, f"{path} must have these lines once:{old}"
        text = text.replace(old, new)
    path.write_text(text[1:])


def follow(text):
    """Gives the commands that were run."""
    commands = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```$", text, re.M | re.S):
        if language == "console":
            for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, *shown = step.splitlines()
                commands.append(command)
                compare(command, shown)
        elif language == "diff":
            patch(Path(re.findall(SOURCE_NAME, " ".join(commands))[-1]), block)
        elif name := re.match(rf"(?://|!) ({SOURCE_NAME})\n", block):
            Path(name[1]).write_text(block)
    assert commands
    return commands


if __name__ == "__main__":
    for page in sys.argv[1:]:
        follow(Path(page).read_text())
