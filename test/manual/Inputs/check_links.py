"""check_links.py ROOT: each link of the manual leads somewhere, and the README lists each page."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1]).resolve()
manual = sorted(root.glob("docs/*.md"))


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


problems, listed = [], set()
for page in [*root.glob("*.md"), *manual]:
    for link in re.findall(r"\]\((?!https:)(.*?)\)", re.sub("`.*?`", "", prose_of(page))):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            problems.append(f"{page.name}: {link} leads nowhere")
        if page.name == "README.md":
            listed.add(target)
problems += [f"README.md does not list {page.name}" for page in manual if page not in listed]
sys.exit("\n".join(problems) or None)
