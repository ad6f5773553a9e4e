"""try_findings.py PAGE [--all]: follows the sections of the page of findings.

Each program must get its report, and pass once it is mended. SARIF and the HTML page must have the
sections' text. Without --all, only the programs of the commonest kinds are run.
"""

import html
import json
import os
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "check/Inputs"))
from follow_page import follow, run  # noqa: E402


def words_of(markdown):
    return re.sub(r"```\w*|`|\s", "", markdown)


_, *parts = re.split(r"^## (.*)\n", Path(sys.argv[1]).read_text(), flags=re.M)
sections = dict(zip(parts[::2], map(str.strip, parts[1::2])))
runs_all = "--all" in sys.argv
os.environ.update(TENURE_SARIF="found.sarif", TENURE_HTML="found.html")

for kind, section in sections.items():
    prose = re.sub(r"^```.*?^```$|`[^`\n]+`", "CODE", section, flags=re.M | re.S)
    assert not re.search(r"[][*|<`]|^(#|- )", prose, re.M), f"the page cannot show {kind}'s markup"
    if kind not in ("race", "uninitialized", "stale", "lost", "invalid-call") and not runs_all:
        continue
    [command] = follow(section)

    [log] = json.loads(Path("found.sarif").read_text())["runs"]
    assert log["results"][0]["ruleId"] == kind, kind
    rules = {rule["id"]: rule for rule in log["tool"]["driver"]["rules"]}
    assert rules.keys() == sections.keys(), rules.keys() ^ sections.keys()
    assert rules[kind]["shortDescription"]["text"] == section.split("\n\n")[0], kind
    assert rules[kind]["help"]["markdown"] == section, kind
    assert words_of(rules[kind]["help"]["text"]) == words_of(section), kind
    page = html.unescape(re.sub("<.*?>", "", Path("found.html").read_text()))
    assert words_of(section) in words_of(page), kind

    mended = run("TENURE_STRICT=1 " + command)
    assert mended.returncode == 0, f"{kind}, once mended:\n{mended.stdout}"
